"""The runs and benchmarks of docs/published.yaml, and what docs/gallery/ holds of them."""

import csv
import gzip
import json
import shlex
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean

import yaml

from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, read_json, short_hash, write_json
from goodlearner.core.workspace import Workspace
from goodlearner.core.yaml_files import from_file, overlaid
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.targets import configured_targets, named_targets
from goodlearner.publication.statistics import PublishedStatistics
from goodlearner.report.views import Examples
from goodlearner.studies.loading import load_config

FIRST_SEED = 101
INDEX, CLAIMS = "entries.json", "claims.csv"


@dataclass
class PublishedRun:
    targets: list[str]
    seeds: int
    config: Json = field(default_factory=dict)
    file: Path | None = None  # a further config file, from the root of the repository
    prefix: str = ""  # of its entries' names, for targets that another run has too

    @property
    def seed_list(self) -> list[int]:
        return list(range(FIRST_SEED, FIRST_SEED + self.seeds))

    def arguments(self, seeds: list[int], *files: str) -> list[str]:
        entries = (
            f"{key}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
            for key, value in (self.config | {"seeds": seeds}).items()
        )
        return [*(["--configfile", *files] if files else []), "--config", *entries]

    def command(self, *targets: str) -> str:
        files = [str(self.file)] if self.file else []
        return shlex.join(["./run", *targets, *self.arguments(self.seed_list, *files)])


@dataclass(frozen=True)
class GalleryEntry:
    """A table or a figure of the gallery, whose target reads the published statistics."""

    name: str
    run: PublishedRun
    configured: ConfiguredTarget

    @property
    def has_scores(self) -> bool:
        """Whether it has scores, and so statistics. A table of examples has none."""
        return not isinstance(self.configured.view, Examples)

    @property
    def steps_hash(self) -> str:
        """A hash that changes with any setting, seed or revision behind the entry."""
        return short_hash(sorted(self.configured.steps))

    def reading(self, workspace: Workspace, seeds: list[int]) -> ConfiguredTarget:
        """Return its target for some of its seeds, with the summaries of another workspace."""
        config = self.configured.config
        general = config.general.model_copy(update={"seeds": seeds})
        return replace(self.configured, config=replace(config, general=general, summaries_from=workspace))


@dataclass
class Benchmark:
    command: str
    revisions: list[str]
    environment: str | None = None  # of envs/
    page: str | None = None  # that it writes, to be kept too

    @property
    def origin(self) -> Json:
        return {"command": self.command, "revisions": {name: REVISIONS[name] for name in self.revisions}}


class Gallery:
    def __init__(self, docs: Path) -> None:
        self.docs, self.folder = docs, docs / "gallery"
        published = yaml.safe_load((docs / "published.yaml").read_bytes())
        self.runs = [PublishedRun(**run) for run in published["runs"]]
        self.benchmarks = {name: Benchmark(**each) for name, each in published["benchmarks"].items()}
        self.second_corpus_decides: list[str] = published.get("second_corpus_decides", [])
        self.statistics = PublishedStatistics(str(docs / "statistics"))
        # What made each entry and benchmark that is published, and the names of its files.
        self.index: Json = read_json(self.folder / INDEX) if (self.folder / INDEX).exists() else {}
        self.quoted: dict[str, list[Json]] = {}  # a page takes many numbers from one file

    @cached_property
    def entries(self) -> dict[str, GalleryEntry]:
        """Every entry that the runs ask for, whether or not it is published yet, in the thesis's order."""
        found: dict[str, GalleryEntry] = {}
        for run in self.runs:
            stated = from_file(self.docs.parent / run.file) if run.file else {}
            given = overlaid(stated, run.config | {"seeds": run.seed_list})
            plugins = [str(self.docs.parent / path) for path in given.get("plugins", [])]
            config = load_config(given | {"plugins": plugins})
            everything = configured_targets(replace(config, summaries_from=self.statistics))
            for configured in named_targets(everything, run.targets):
                name = f"{run.prefix}-{configured.target.name}" if run.prefix else configured.target.name
                found.setdefault(name, GalleryEntry(name, run, configured))
        ordered = sorted(
            found.values(), key=lambda each: (each.configured.target.reading_order, each.run.prefix)
        )
        return {each.name: each for each in ordered}

    @property
    def names(self) -> list[str]:
        return [*self.entries, *self.benchmarks]

    def is_current(self, name: str) -> bool:
        if name not in self.index:
            return False
        if name in self.benchmarks:
            return self.benchmarks[name].origin.items() <= self.index[name].items()
        return name in self.entries and self.index[name]["steps"] == self.entries[name].steps_hash

    def save_index(self) -> None:
        write_json(self.folder / INDEX, dict(sorted(self.index.items())))

    def rows(self, file: str) -> list[Json]:
        path = self.folder / file
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as text:
            return list(csv.DictReader(text))

    def quoted_rows(self, name: str) -> list[Json]:
        """Return the rows of an entry or a benchmark for a page, which may quote only what is current."""
        if name not in self.quoted:
            if not self.is_current(name):
                raise UserError(f"a page quotes `{name}`, which is out of date. Run docs/publish.py {name}")
            self.quoted[name] = self.rows(self.index[name]["csv"])
        return self.quoted[name]

    def column(self, entry: str, column: str, **keys: object) -> list[float]:
        wanted = {key: str(each) for key, each in keys.items()}
        return [float(row[column]) for row in self.quoted_rows(entry) if wanted.items() <= row.items()]

    def mean(self, entry: str, metric: str, **keys: object) -> float:
        """Return the mean over the seeds, and over any key that is not given."""
        return fmean(self.column(entry, "value", metric=metric, **keys))
