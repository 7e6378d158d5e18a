"""`goodlearner doctor`: does training work on this machine, and how fast is it?"""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from goodlearner.core.descriptions.models import Model, Recipe
from goodlearner.core.descriptions.workloads import LEAST_SYMBOLS, Checkup, Workload
from goodlearner.core.errors import WARNING, UserError, final_error
from goodlearner.core.files import Json
from goodlearner.core.locations import JOB
from goodlearner.core.workspace import Workspace
from goodlearner.environments import cached_prefix
from goodlearner.pipeline.planning.costs import operations
from goodlearner.pipeline.planning.plan import workspace_of
from goodlearner.pipeline.targets import all_steps, configured_targets
from goodlearner.runtime.gpus import await_turn
from goodlearner.runtime.launch import build_for, prefix_of
from goodlearner.runtime.requirements import check_engine
from goodlearner.runtime.speeds import Speed, record_speed
from goodlearner.studies.loading import Config

LARGEST_ON_A_CPU = {"width": 256, "ffn_width": 1024, "layers": 2, "batch_tokens": 1024}
SMALLEST_ON_A_GPU = {"width": 512, "ffn_width": 2048, "layers": 4, "batch_tokens": 4096}
MOST_SYMBOLS_ON_A_CPU = 8000
CHECKS = {
    "attention": "Fused attention agrees with the plain formula",
    "bf16": "bf16 gradients agree with 32-bit ones",
    "resume": "A saved and resumed run agrees with an undisturbed one",
}


def timed_workload(config: Config, device: str) -> Workload:
    """Return the workload to time: the config's translation model, cut down on a CPU so that it is quick.

    On a GPU, a small one is enlarged: its time is all overhead, and would say nothing of other models.
    """
    settings: Any = config.sections["length"]
    recipe: Recipe = replace(
        settings.recipe, positions="sinusoidal", schedule="inverse_sqrt", regularizers=(), transforms=()
    )
    symbols = max(LEAST_SYMBOLS, settings.subwords.size)
    limit, bounds = (min, LARGEST_ON_A_CPU) if device == "cpu" else (max, SMALLEST_ON_A_GPU)
    shape: Json = {name: limit(bound, getattr(recipe, name)) for name, bound in bounds.items()}
    recipe = replace(recipe, **shape, heads=recipe.heads if shape["width"] == recipe.width else 8)
    if device == "cpu":
        symbols = min(symbols, MOST_SYMBOLS_ON_A_CPU)
    return Workload(recipe, symbols)


def checkup_for(config: Config, device: str) -> Checkup:
    models = (
        step for step in all_steps(configured_targets(config).values()).values() if isinstance(step, Model)
    )
    kinds = {Workload.of(model): model.folder for model in models}
    others = tuple((folder, workload) for workload, folder in kinds.items())
    return Checkup(timed_workload(config, device), seconds=4, others=others)


def environment_lines(workspace: Workspace) -> Iterator[str]:
    yield f"Engine: {workspace.engine}, in {prefix_of('fairseq', workspace)}"
    for name in ("tagger", "kenlm", "comet", "transformers"):
        ready = workspace.environments.get(name) or cached_prefix(build_for(name, workspace.device))
        yield f"Environment {name}: {ready or 'not built; the first target that needs it builds it'}"


def doctor(config: Config) -> None:
    workspace = workspace_of(config)
    check_engine(workspace)
    print(*environment_lines(workspace), sep="\n", flush=True)
    step = checkup_for(config, workspace.device)
    for plugin in config.plugins:  # a job loads them from the results folder
        plugin.store(config.results)
    await_turn(workspace)
    command = [sys.executable, "-P", str(JOB), workspace.job(step), "--call", "check"]
    answer = subprocess.run(
        [*command, "--threads", str(config.general.threads)], capture_output=True, text=True
    )
    if answer.returncode:
        raise UserError(
            final_error(answer.stderr) or f"the engine failed: {answer.stderr.strip().splitlines()[-1:]}"
        )
    found, recipe = json.loads(answer.stdout.splitlines()[-1]), step.timed.recipe
    for line in answer.stderr.splitlines():
        if line.startswith(WARNING):
            print(line)
    print(f"Device: {workspace.device}, {found['hardware']}, with {config.general.threads} thread(s)")
    print("Versions:", ", ".join(f"{name} {version}" for name, version in found["versions"].items()))
    failed = [name for name, (error, tolerance) in found["errors"].items() if not error <= tolerance]
    for name, (error, tolerance) in found["errors"].items():
        verdict = "FAILED" if name in failed else "ok"
        print(f"{verdict}: {CHECKS[name]} (differs by {error:.1e}; {tolerance:g} is allowed)")
    faults = {folder: fault for folder, fault in found["faults"].items() if fault}
    for folder, fault in faults.items():
        print(f"FAILED: {folder}, and the models like it: {fault}")
    if not faults:
        print(f"ok: Each of the config's {len(step.others)} kinds of model takes its first updates")
    shape = f"width {recipe.width}, {recipe.layers} layer(s) and {step.timed.symbols:,} symbols"
    speed = f"{found['large']['tokens_a_second']:,.0f} target tokens a second"
    print(
        f"Speed: {speed} in {found['precision']} and the {found['large']['way']} way, for a model of {shape}"
    )
    if failed:
        advice = " Try `precision: fp32`." if "bf16" in failed else ""
        raise UserError(f"do not trust results from this machine.{advice}")
    seconds = found["large"]["seconds"] / recipe.accumulate
    fixed = min(found["small"]["seconds"], seconds / 2)
    rate = operations(recipe, step.timed.symbols) / (seconds - fixed)
    record_speed(workspace.device, Speed(fixed, rate, found["hardware"]))
    print(f"`goodlearner plan` now prices {workspace.device} runs with this speed.")
    if faults:
        raise UserError("some of the config's models cannot be trained on this machine")
