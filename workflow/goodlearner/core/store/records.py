"""Each finished step's `record.json`, by which damaged and stale results are noticed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from goodlearner.core.descriptions.corpora import Cleaned, Corpus
from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.steps import Step, pack
from goodlearner.core.errors import DamagedFile
from goodlearner.core.files import Json, read_json, short_hash, write_json, write_lines
from goodlearner.core.store.contents import DIGITS, content_of, file_digest, own_files
from goodlearner.core.workspace import Workspace

RECORD, STARTED = "record.json", "started.json"
KEYS = ".keys"  # a file for each key, which names the folder that has it
Contents = Mapping[str, str | None]  # by folder


@dataclass(frozen=True)
class Record:
    content: str
    key: str | None
    made_from: dict[str, str | None]  # the content of every ancestor; none for one that was lost
    files: dict[str, str]
    steps: Json = field(default_factory=dict)  # a model's description, so that it translates on its own
    summary: str = ""  # a model's, because Snakemake removes the output of a job that ends badly


@dataclass(frozen=True)
class StepFault:
    kind: Literal["absent", "unfinished", "damaged", "stale", "incomplete"]
    reason: str = ""

    @property
    def spoils(self) -> bool:
        """Whether the folder's results must not be shown. Those of a folder that only lacks files may be."""
        return self.kind in ("unfinished", "damaged", "stale")


def key_of(step: Step, contents: Contents) -> str | None:
    """Return a hash that is equal for steps that must give the same result, or None if an ancestor is lost.

    It is made from the ancestors' `contents`, so it ignores what a corpus is called and where it was read
    from.
    """
    if not all(map(contents.get, step.ancestors)):
        return None
    labels: dict[str, str] = {}

    def nameless(each: Step) -> Json:
        settings = each.settings(lambda needed: labels[needed.folder], hashed_only=True)
        return settings | {"name": None} if isinstance(each, Corpus) else settings

    for folder, ancestor in step.ancestors.items():
        read_as = (
            [ancestor.languages, repr(ancestor.spoken_as)]
            if isinstance(ancestor, Cleaned)
            else nameless(ancestor) | {"revision": 0}
        )
        labels[folder] = short_hash([read_as, contents[folder]], DIGITS)
    return short_hash(nameless(step), DIGITS)


def read_record(folder: Path) -> Record | None:
    if not (folder / RECORD).exists():
        return None
    try:
        return Record(**read_json(folder / RECORD))
    except TypeError:
        raise DamagedFile(folder / RECORD) from None


def file_fault(folder: Path, record: Record) -> StepFault | None:
    lacking = None
    for name, digest in record.files.items():
        if not (folder / name).exists():
            lacking = StepFault("incomplete", f"{folder / name} is missing")
        elif file_digest(folder / name) != digest:
            return StepFault("damaged", f"{folder / name} is cut off or damaged")
    return lacking


class Records:
    """Checks the steps of a results folder against their records.

    It caches its answers, so use it only briefly.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.known_contents: dict[str, str | None] = {}
        self.known_faults: dict[str, StepFault | None] = {}

    def is_finished(self, step: Step) -> bool:
        folder = self.workspace.folder(step)
        return (folder / step.summary).exists() and not (folder / STARTED).exists()

    def content(self, step: Step) -> str | None:
        if step.folder not in self.known_contents:
            folder, content = self.workspace.folder(step), None
            with suppress(DamagedFile):  # `fault` reports it
                if self.is_finished(step):
                    record = read_record(folder)
                    content = record.content if record else content_of(step, folder)
            self.known_contents[step.folder] = content
        return self.known_contents[step.folder]

    def origins(self, step: Step) -> dict[str, str | None]:
        return {folder: self.content(ancestor) for folder, ancestor in step.ancestors.items()}

    def key(self, step: Step) -> str | None:
        return key_of(step, self.origins(step))

    def fault(self, step: Step) -> StepFault | None:
        if step.folder not in self.known_faults:
            try:
                self.known_faults[step.folder] = self.inspect(step)
            except DamagedFile as error:
                self.known_faults[step.folder] = StepFault("damaged", f"{error.path} is cut off or damaged")
        return self.known_faults[step.folder]

    def is_spoiled(self, step: Step) -> bool:
        fault = self.fault(step)
        return bool(fault and fault.spoils)

    def inspect(self, step: Step) -> StepFault | None:
        folder = self.workspace.folder(step)
        if (folder / STARTED).exists():
            return StepFault("unfinished")
        record = read_record(folder)
        if not (folder / step.summary).exists():
            return StepFault("absent", f"{folder / step.summary} is missing" if record else "")
        if not record:  # it is taken as it is, until `migrate` gives it one
            content = self.content(step) or content_of(step, folder)
            return None if content else StepFault("incomplete", f"{folder} has lost its files")
        return self.replaced(step, record) or file_fault(folder, record)

    def replaced(self, step: Step, record: Record) -> StepFault | None:
        for name, ancestor in reversed(step.ancestors.items()):
            if name in record.made_from and self.content(ancestor) not in (None, record.made_from[name]):
                return StepFault("stale", f"{name} has been replaced")
        return None

    def lost_summary(self, step: Step) -> str:
        """Return the recorded text of a model's summary if that is all that its folder lacks, or else
        nothing.
        """
        fault, folder = self.fault(step), self.workspace.folder(step)
        if not (fault and fault.kind == "absent" and (record := read_record(folder))):
            return ""
        rest = replace(
            record, files={name: each for name, each in record.files.items() if name != step.summary}
        )
        return "" if self.replaced(step, record) or file_fault(folder, rest) else record.summary

    def seen(self, step: Step) -> Record | None:
        """Compute a finished step's record from the files that it has now."""
        folder, origins = self.workspace.folder(step), self.origins(step)
        if not (content := content_of(step, folder)):
            return None
        # Lost data comes out the same when it is made again. A lost model may not.
        made_from = {name: each for name, each in origins.items() if each or step.ancestors[name].is_learned}
        files = {name: file_digest(folder / name) for name in own_files(folder)}
        record = Record(content, key_of(step, origins), made_from, files)
        if not isinstance(step, Model):
            return record
        return replace(record, steps=pack(step), summary=(folder / step.summary).read_text(encoding="utf-8"))

    def write(self, step: Step) -> None:
        if not (record := self.seen(step)):
            return
        write_json(self.workspace.folder(step) / RECORD, asdict(record), indent=None)
        self.known_contents[step.folder] = record.content
        if record.key and self.workspace.shares_steps:
            (keys := Path(self.workspace.results, KEYS)).mkdir(exist_ok=True)
            write_lines(keys / record.key, [step.folder])
