"""All that is known of the results folders of earlier releases. Everything else knows only today's format.

| Format | What it lacks, or has differently |
|---|---|
| 1 | No `format.json`; its config is only in `config.yaml`. Each text is one file, not blocks. |
| 1, 2 | No `record.json`. A run does not name its targets, nor a corpus's copy its origin. |
| 3 | A saved config may hold a command's text. Its probes did not check that a system translates at all. |

`migrate` adds what is lacking, once, before a run, and changes no file that is there. Commands that only read
must work on a folder that they cannot write to, so the other functions present an old file in today's form.
"""

import shlex
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from goodlearner.core.descriptions.corpora import Corpus
from goodlearner.core.descriptions.steps import Step, lineage
from goodlearner.core.files import Json
from goodlearner.core.storage import files_in
from goodlearner.core.store.recorded import recorded_steps
from goodlearner.core.store.records import RECORD, Records
from goodlearner.core.workspace import READABLE_CONFIG, Workspace, folder_record

FIRST_WITH_RECORDS = 3
SCRIPT_ENDINGS = (".py", ".sh", ".pl", ".js", ".rb")


def migrate(steps: Iterable[Step], workspace: Workspace) -> None:
    """Write a record for each of `steps` that is finished and has none, and in an old folder for
    all steps.
    """
    records, results = Records(workspace), Path(workspace.results)
    older = recorded_steps(results) if folder_record(results)["format"] < FIRST_WITH_RECORDS else []
    for step in lineage([*steps, *older]).values():
        if not (workspace.folder(step) / RECORD).exists() and not records.fault(step):
            records.write(step)


def runs_in(results: Path) -> list[Json]:
    """Return the runs that a folder remembers, the latest first. `targets` is None if a run did not say."""
    record = folder_record(results)
    if "config" not in record and (results / READABLE_CONFIG).exists():
        from goodlearner.core.yaml_files import from_file  # the training environments have no YAML

        record["config"] = from_file(results / READABLE_CONFIG)
    if "config" not in record:
        return []
    latest = {key: value for key, value in record.items() if key not in ("format", "earlier")}
    return [{"files": {}, "revisions": {}, "targets": None} | latest, *record.get("earlier", [])]


def unblocked_text(folder: Path, name: str) -> list[Path]:
    """Return the one file in which format 1 keeps a text, such as `train.en`, if it is there."""
    return [path for path in (folder / name, folder / f"{name}.gz") if path.exists()]


def is_unmarked_copy(copy: Path, origin: Path) -> bool:
    """Tell by its summary whether a plain copy of a corpus that names no origin was made from `origin`."""
    own, other = copy / Corpus.summary, origin / Corpus.summary
    return own.exists() and other.exists() and own.read_bytes() == other.read_bytes()


def programs_named_by(command: str) -> list[Path]:
    """Return the files whose checksums format 3 put into the name of a command's results."""
    files: list[Path] = []
    with suppress(ValueError):  # an open quote
        for word in filter(None, (word.rpartition("=")[2] for word in shlex.split(command))):
            with suppress(OSError):  # such as a name that is too long for a path
                path = Path(shutil.which(word) or word).expanduser().resolve()
                is_own_folder = path.is_dir() and path not in (Path.cwd(), *Path.cwd().parents)
                files += files_in(path) if is_own_folder else filter(Path.is_file, [path])
    return [
        file
        for file in dict.fromkeys(files)
        if file.stat().st_size and (file.suffix in SCRIPT_ENDINGS or file.stat().st_mode & 0o111)
    ]


def present_probe_summary(summary: Json) -> Json:
    """Return a `probes.json` with every key that is written today."""
    unchecked = ["An earlier release made this, and did not check that it translates at all."]
    findings = [{"fault": "other"} | each for each in summary["findings"]]
    return {"tested": "", "doubts": unchecked, "lines": []} | summary | {"findings": findings}
