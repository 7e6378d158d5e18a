"""The keys of the config that belong to no study, and the presets."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
)

from goodlearner.config.corpora import QUICK_YAML, CorpusEntry, manifest
from goodlearner.config.section import Name, Section, Seeds
from goodlearner.config.sweeps import checked_sweep
from goodlearner.core.descriptions.models import Precision
from goodlearner.core.errors import UserError, nearest
from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT
from goodlearner.core.yaml_files import overlaid

PRESETS = ROOT / "workflow/presets"
Word = Annotated[str, Field(pattern=r"^\w[\w.,+@-]*$")]


def existing(path: Path) -> Path:
    if not path.expanduser().exists():
        raise ValueError(f"there is no {path}")
    return path.expanduser()


Existing = Annotated[Path, AfterValidator(existing)]


class GpuSettings(Section):
    per_model: PositiveInt = 1
    small_models: PositiveInt = 4  # on one GPU of a workstation
    bf16: bool = True
    graphs: bool = True
    compile: bool = True


class ClusterSettings(Section):
    account: Word | None = None
    partition: Word | None = None
    gpu_partition: Word | None = None
    gpu_model: Word | None = None
    gpu_constraint: Annotated[str, Field(pattern=r"^[\w.,+&|*()\[\]-]+$")] | None = None
    max_minutes: PositiveInt = 24 * 60
    max_memory_mb: PositiveInt = 64_000
    local_pairs: NonNegativeInt = 100_000


class General(Section):
    preset: str
    name: Name
    caveat: str | None = ""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    engine: Literal["fairseq", "torch"] = "fairseq"
    precision: Precision = "auto"
    plugins: list[str] = []
    threads: PositiveInt = 1
    gpu: GpuSettings = GpuSettings()
    cluster: ClusterSettings = ClusterSettings()
    seeds: Seeds = [1]
    sweep: Annotated[dict[str, list[Any]], AfterValidator(checked_sweep)] = {}
    style: Literal["default", "acl", "acl-wide"] = "default"
    labels: dict[str, str] = {}
    order: dict[str, list[str]] = {}
    text_edition: Annotated[int, Field(ge=1, le=2)] = 2
    group_near_duplicates: bool = True
    corpora: dict[Name, CorpusEntry] = {}
    downloads: dict[str, str] = {}
    environments: dict[Literal["fairseq", "torch", "kenlm", "tagger", "comet", "transformers"], Existing] = {}

    @property
    def training_precision(self) -> Precision:
        return self.precision if self.gpu.bf16 else "fp32"

    @field_validator("downloads")
    @classmethod
    def known_downloads(cls, replacements: dict[str, str]) -> dict[str, str]:
        for name, replacement in replacements.items():
            entries = manifest()["downloads"]
            if name not in (
                known := {*entries, *(each.get("collection", "") for each in entries.values())} - {""}
            ):
                raise ValueError(f"there is no download `{name}`. {nearest(name, known)}")
            if re.match("https?://[^/]*@", replacement):
                raise ValueError(
                    f"the address for `{name}` holds a login, which would be logged. Use ~/.netrc."
                )
        return replacements


@cache
def preset(name: str) -> Json:
    names = sorted(path.stem for path in PRESETS.glob("*.yaml"))
    if name not in names:
        raise UserError(f"config key `preset`: there is no preset `{name}`. {nearest(name, names)}")
    values: Json = yaml.load((PRESETS / f"{name}.yaml").read_bytes(), QUICK_YAML)
    base = preset(values.pop("based_on")) if "based_on" in values else {}
    merged: Json = overlaid(base, values)
    return merged | {"preset": name, "name": name}
