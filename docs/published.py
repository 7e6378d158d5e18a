"""The runs and benchmarks of published.yaml, and what docs/gallery/ holds of them."""

import csv
import gzip
import json
import shlex
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean

import yaml

from goodlearner.config.reading import from_file, overlaid
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, read_json, short_hash, write_json
from goodlearner.core.locations import ROOT
from goodlearner.pipeline.products import named_products, products
from goodlearner.pipeline.targets import Product
from goodlearner.studies.loading import load_config

FIRST_SEED = 11


@dataclass
class Run:
    targets: list[str]
    seeds: int
    claims: list[str] = field(default_factory=list)  # that it judges
    config: Json = field(default_factory=dict)
    file: str | None = None

    @property
    def keys(self) -> Json:
        return {"seeds": list(range(FIRST_SEED, FIRST_SEED + self.seeds))} | self.config

    def arguments(self, *files: str) -> list[str]:
        entries = (
            f"{key}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
            for key, value in self.keys.items()
        )
        return [*(["--configfile", *files] if files else []), "--config", *entries]

    def command(self, target: str) -> str:
        return shlex.join(["./run", target, *self.arguments(*filter(None, [self.file]))])

    @cached_property
    def products(self) -> dict[str, Product]:
        return products(load_config(overlaid(from_file(ROOT / self.file) if self.file else {}, self.keys)))


@dataclass
class Benchmark:
    command: str
    revisions: list[str]
    environment: str | None = None  # of envs/
    page: str | None = None  # that it writes, to be kept too

    @property
    def origin(self) -> Json:
        return {"command": self.command, "revisions": {name: REVISIONS[name] for name in self.revisions}}


def name_of(product: Product) -> str:
    folder = product.config.results.name
    return product.target.name if folder == "laptop" else f"{folder}-{product.target.name}"


def steps_of(product: Product) -> str:
    """It changes with any setting, seed or revision behind the product."""
    return short_hash(sorted(product.steps))


class Gallery:
    def __init__(self, docs: Path) -> None:
        self.docs, self.folder = docs, docs / "gallery"
        published = yaml.safe_load((docs / "published.yaml").read_bytes())
        self.runs = [Run(**run) for run in published["runs"]]
        self.benchmarks = {name: Benchmark(**each) for name, each in published["benchmarks"].items()}
        self.awaiting_remake: list[str] = published.get("awaiting_remake", [])
        self.index = self.folder / "entries.json"
        self.entries: Json = read_json(self.index) if self.index.exists() else {}
        self.quoted: dict[str, list[Json]] = {}  # a page takes many numbers from one file

    @cached_property
    def listed(self) -> dict[str, tuple[Run, Product]]:
        """Each belongs to the first run that asks for it."""
        found: dict[str, tuple[Run, Product]] = {}
        for run in self.runs:
            for product in named_products(run.products, run.targets):
                found.setdefault(name_of(product), (run, product))
        return dict(sorted(found.items(), key=lambda each: each[1][1].target.reading_order))

    @property
    def names(self) -> list[str]:
        return [*self.listed, *self.benchmarks]

    def is_current(self, name: str) -> bool:
        if name not in self.entries:
            return False
        if name in self.benchmarks:
            return self.benchmarks[name].origin.items() <= self.entries[name].items()
        return self.entries[name]["steps"] == steps_of(self.listed[name][1])

    def save(self) -> None:
        write_json(self.index, dict(sorted(self.entries.items())))

    def rows(self, file: str) -> list[Json]:
        path = self.folder / file
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as text:
            return list(csv.DictReader(text))

    def quoted_rows(self, name: str) -> list[Json]:
        """Return an entry's rows for a page. It must be current, unless the pages say that it is not."""
        if name not in self.quoted:
            if not (self.is_current(name) or name in self.awaiting_remake):
                raise UserError(f"a page quotes `{name}`, which is out of date. Run docs/publish.py {name}")
            self.quoted[name] = self.rows(self.entries[name]["csv"])
        return self.quoted[name]

    def column(self, name: str, column: str, **keys: object) -> list[float]:
        wanted = {key: str(each) for key, each in keys.items()}
        return [float(row[column]) for row in self.quoted_rows(name) if wanted.items() <= row.items()]

    def mean(self, name: str, metric: str, **keys: object) -> float:
        """Over the seeds, and over any key that is not given."""
        return fmean(self.column(name, "value", metric=metric, **keys))

    @property
    def verdicts(self) -> list[Json]:
        return self.rows("claims.csv") if (self.folder / "claims.csv").exists() else []
