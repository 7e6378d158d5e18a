"""The systems that a command line names, ready to translate."""

import math
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from goodlearner.core.descriptions.corpora import edits_strings
from goodlearner.core.descriptions.models import Decoding
from goodlearner.core.descriptions.systems import OurModel, System, is_outside
from goodlearner.core.errors import UserError
from goodlearner.core.secrets import default_labels
from goodlearner.core.translator import Translator
from goodlearner.core.workspace import Workspace
from goodlearner.probes.reading import all_lines_of
from goodlearner.probes.systems.finished import FinishedTranslation
from goodlearner.probes.systems.naming import Options, kind_of, outside_system
from goodlearner.probes.systems.ours import check_usable, described, direction, model_folder, workspace_for
from goodlearner.probes.systems.translators import translator_for
from goodlearner.probes.test_set import TestSet
from goodlearner.runtime.gpus import resolved_device

NO_CAP = 10_000
KINDS = {
    "ours": "our own models",
    "hf": "hf: models",
    "cmd": "commands",
    "files": "files",
    "openai": "openai: servers",
}
# The options that only some kinds of system heed.
HEEDED_BY = {
    **dict.fromkeys(
        ["steering", "whole_names", "length_penalty", "max_length", "checkpoint", "engine"], ("ours",)
    ),
    **dict.fromkeys(["beam", "device", "threads", "environment"], ("ours", "hf")),
    "prompt": ("hf", "cmd", "files", "openai"),
    "trust_remote_code": ("hf",),
    "timeout": ("cmd", "openai"),
    "system_version": ("cmd", "openai"),
    "concurrency": ("openai",),
}


@dataclass(frozen=True)
class Machine:
    """Where a model runs."""

    device: str = "auto"
    threads: int | None = None  # by default all for a Hugging Face model, and one for ours
    engine: str | None = None
    environment: Path | None = None
    directory: Path = Path()  # that holds results/


@dataclass(frozen=True)
class Search:
    """How our own models decode."""

    length_penalty: float = 0.6
    max_length: int = NO_CAP
    checkpoint: str = "chosen"
    steering: float = 0.0
    whole_names: bool = False


def refuse_idle_options(given: Collection[str], systems: Sequence[str]) -> None:
    for option, kinds in HEEDED_BY.items():
        if option in given and not any(kind_of(each) in kinds for each in systems):
            heeding = " and ".join(KINDS[kind] for kind in kinds)
            raise UserError(f"`--{option.replace('_', '-')}` applies only to {heeding}")


def for_each(systems: Sequence[str], values: Sequence[str], option: str) -> list[str]:
    if len(values) > 1 and len(values) != len(systems):
        raise UserError(f"give `--{option}` once, or once for each system")
    return list(values) if len(values) > 1 else ["".join(values)] * len(systems)


def labels_for(systems: Sequence[str], labels: Sequence[str]) -> list[str]:
    if labels and not len(systems) == len(labels) == len({*filter(str.strip, labels)}):
        raise UserError("give `--label` once for each system, and each a name of its own")
    return list(labels or default_labels(systems))


def prompts_for(systems: Sequence[str], prompts: Sequence[str]) -> list[str | None]:
    """Return each system's prompt. A single one is for the models or, without any, for all systems."""
    each = for_each(systems, prompts, "prompt")
    is_model = [kind_of(name) in ("hf", "openai") for name in systems]
    if len(prompts) == 1 and any(is_model):
        each = [prompt if takes_it else "" for takes_it, prompt in zip(is_model, each, strict=True)]
    return [prompt or None for prompt in each]


def our_system(name: str, options: Options, machine: Machine, search: Search) -> tuple[OurModel, Workspace]:
    if not math.isfinite(search.length_penalty + search.steering):
        raise UserError("`--length-penalty` and `--steering` must be finite numbers")
    model = described(folder := model_folder(name, machine.directory))
    decoding = Decoding(
        options.beam or (1 if edits_strings(model) else 4),
        search.length_penalty,
        search.max_length,
        search.steering,
        whole_names=search.whole_names,
    )
    source, target = (code or None for code in options.languages or ("", ""))
    workspace = workspace_for(
        folder.parents[1], resolved_device(machine.device), machine.engine, machine.environment
    )
    check_usable(model, workspace)
    system = OurModel(model, direction(model, source, target), decoding, search.checkpoint)
    return system, replace(workspace, threads=machine.threads or 1)


def system_named(name: str, options: Options, machine: Machine, search: Search) -> tuple[System, Workspace]:
    if not is_outside(name):
        return our_system(name, options, machine, search)
    if kind_of(name) == "openai" and not (options.prompt or all(options.languages)):
        raise UserError("a server needs `--languages` or `--prompt`")
    ready = {"transformers": str(machine.environment.absolute())} if machine.environment else {}
    threads = machine.threads or len(os.sched_getaffinity(0))
    device = resolved_device(machine.device) if name.startswith("hf:") else "cpu"
    system = outside_system(name, options if all(options.languages) else replace(options, languages=()))
    return system, Workspace("results", device, threads, environments=ready)


@dataclass(frozen=True)
class Lineup:
    """The systems of a command, and the options that each may have for itself."""

    systems: Sequence[str]
    labels: Sequence[str]
    prompts: Sequence[str]
    versions: Sequence[str]

    def translators(
        self, test_set: TestSet, options: Options, machine: Machine, search: Search, timeout: float
    ) -> list[Translator]:
        found: list[Translator] = []
        for name, label, prompt, version in zip(
            self.systems,
            labels_for(self.systems, self.labels),
            prompts_for(self.systems, self.prompts),
            for_each(self.systems, self.versions, "system-version"),
            strict=True,
        ):
            if kind_of(name) == "output":
                path = Path(name.removeprefix("output:")).expanduser()
                found.append(FinishedTranslation(label, all_lines_of(path), test_set))
                continue
            system, workspace = system_named(
                name, replace(options, prompt=prompt, version=version), machine, search
            )
            found.append(translator_for(label, system, workspace, timeout))
        return found
