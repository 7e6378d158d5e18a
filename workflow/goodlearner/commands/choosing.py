"""The systems that a command line names, ready to translate."""

import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

from goodlearner.descriptions.models import Decoding
from goodlearner.descriptions.sources import Strings
from goodlearner.descriptions.systems import Ours, System
from goodlearner.errors import UserError
from goodlearner.pipeline.gpus import resolved_device
from goodlearner.pipeline.translate import check_usable, described, direction, model_folder, workspace_for
from goodlearner.systems.naming import Options, is_outside, outside_system
from goodlearner.workspace import Workspace

NO_CAP = 10_000


@dataclass(frozen=True)
class Machine:
    device: str = "auto"
    threads: int | None = None  # by default all for a Hugging Face model, and one for ours
    engine: str | None = None
    environment: Path | None = None
    directory: Path = Path()  # that holds results/


@dataclass(frozen=True)
class Search:
    """For our own models."""

    length_penalty: float = 0.6
    max_length: int = NO_CAP
    checkpoint: str = "chosen"
    steering: float = 0.0
    whole_names: bool = False


def our_system(name: str, options: Options, machine: Machine, search: Search) -> tuple[Ours, Workspace]:
    if not math.isfinite(search.length_penalty + search.steering):
        raise UserError("`--length-penalty` and `--steering` must be finite numbers")
    model = described(folder := model_folder(name, machine.directory))
    edits_strings = any(any(step.parts(Strings)) for step in model.ancestors.values())
    decoding = Decoding(
        options.beam or (1 if edits_strings else 4),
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
    system = Ours(model, direction(model, source, target), decoding, search.checkpoint)
    return system, replace(workspace, threads=machine.threads or 1)


def system_named(name: str, options: Options, machine: Machine, search: Search) -> tuple[System, Workspace]:
    if not is_outside(name):
        return our_system(name, options, machine, search)
    ready = {"transformers": str(machine.environment.absolute())} if machine.environment else {}
    threads = machine.threads or len(os.sched_getaffinity(0))
    device = resolved_device(machine.device) if name.startswith("hf:") else "cpu"
    system = outside_system(name, replace(options, languages=options.languages * all(options.languages)))
    return system, Workspace("results", device, threads, environments=ready)
