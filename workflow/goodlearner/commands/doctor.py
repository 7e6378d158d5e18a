"""`goodlearner doctor`: does training work on this machine, and how fast is it?"""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from goodlearner.config.loading import Config
from goodlearner.descriptions.models import Checkup, Recipe
from goodlearner.environments import cached_prefix
from goodlearner.errors import UserError, named_fault
from goodlearner.files import Json
from goodlearner.locations import JOB
from goodlearner.pipeline.costs import Speed, operations, record_speed
from goodlearner.pipeline.launch import build_for, prefix_of
from goodlearner.pipeline.plan import workspace_of
from goodlearner.workspace import Workspace

LARGEST_ON_A_CPU = {"width": 256, "ffn_width": 1024, "layers": 2, "batch_tokens": 1024}
SMALLEST_ON_A_GPU = {"width": 512, "ffn_width": 2048, "layers": 4, "batch_tokens": 4096}
MOST_SYMBOLS_ON_A_CPU, LEAST_SYMBOLS = 8000, 64
CHECKS = {
    "attention": "Fused attention agrees with the plain formula",
    "bf16": "bf16 gradients agree with 32-bit ones",
    "resume": "A saved and resumed run agrees with an undisturbed one",
}


def checkup_for(config: Config, device: str) -> Checkup:
    """Of the config's translation model. On a CPU, a large one is cut down so that timing it is quick.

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
    return Checkup(recipe, symbols, seconds=4)


def environment_lines(workspace: Workspace) -> Iterator[str]:
    yield f"Engine: {workspace.engine}, in {prefix_of('fairseq', workspace)}"
    for name in ("tagger", "kenlm", "comet", "transformers"):
        ready = workspace.environments.get(name) or cached_prefix(build_for(name, workspace))
        yield f"Environment {name}: {ready or 'not built; the first target that needs it builds it'}"


def doctor(config: Config) -> None:
    workspace = workspace_of(config)
    print(*environment_lines(workspace), sep="\n", flush=True)
    step = checkup_for(config, workspace.device)
    command = [sys.executable, "-P", str(JOB), workspace.job(step), "--call", "check"]
    answer = subprocess.run(
        [*command, "--threads", str(config.general.threads)], capture_output=True, text=True
    )
    if answer.returncode:
        raise UserError(
            named_fault(answer.stderr) or f"the engine failed: {answer.stderr.strip().splitlines()[-1:]}"
        )
    found = json.loads(answer.stdout.splitlines()[-1])
    print(f"Device: {workspace.device}, {found['hardware']}, with {config.general.threads} thread(s)")
    print("Versions:", ", ".join(f"{name} {version}" for name, version in found["versions"].items()))
    failed = [name for name, (error, tolerance) in found["errors"].items() if not error <= tolerance]
    for name, (error, tolerance) in found["errors"].items():
        verdict = "FAILED" if name in failed else "ok"
        print(f"{verdict}: {CHECKS[name]} (differs by {error:.1e}; {tolerance:g} is allowed)")
    shape = f"width {step.recipe.width}, {step.recipe.layers} layer(s) and {step.symbols:,} symbols"
    print(f"Speed: {found['large']['tokens_a_second']:,.0f} target tokens a second, for a model of {shape}")
    if failed:
        raise UserError(
            "do not trust results from this machine." + " Try `gpu: {bf16: false}`." * ("bf16" in failed)
        )
    seconds = found["large"]["seconds"]
    fixed = min(found["small"]["seconds"], seconds / 2)
    rate = operations(step.recipe, step.symbols) / (seconds - fixed)
    record_speed(workspace.device, Speed(fixed, rate, found["hardware"]))
    print(f"`goodlearner plan` now prices {workspace.device} runs with this speed.")
