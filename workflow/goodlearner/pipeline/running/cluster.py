"""What each job asks of a cluster."""

import re
from collections.abc import Callable
from math import ceil
from typing import Any

from goodlearner.core.descriptions.corpora import Cleaned, Tokenized, Vocabulary
from goodlearner.core.descriptions.data import Entities
from goodlearner.core.descriptions.models import BackTranslated, Model
from goodlearner.core.descriptions.sources import Aligned
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.descriptions.systems import Probing
from goodlearner.pipeline.planning.costs import assumed_cost, parameters
from goodlearner.pipeline.planning.plan import Plan
from goodlearner.pipeline.planning.sizes import pairs_of, pairs_read, shards

LEAST_MINUTES, MARGIN = 15, 2
MOST_MEMORY_GROWTH = 3
RESOURCES = (
    *("runtime", "mem_mb", "slurm_account", "slurm_partition"),
    *("gpu", "gpu_model", "nodes", "constraint", "slurm_extra"),
)


def both_constraints(*constraints: str) -> str:
    return "&".join(f"({each})" if "|" in each and each[0] not in "([" else each for each in constraints)


# Where a job needs both the user's default and our value. Elsewhere ours wins.
JOINED: dict[str, Callable[[str, str], str]] = {"constraint": both_constraints, "slurm_extra": "{} {}".format}


def expected_seconds(step: Step, device: str, is_shard: bool) -> float:
    if isinstance(step, Model):
        return assumed_cost(step, device).seconds
    if isinstance(step, BackTranslated):
        return pairs_of(step.text) * parameters(step.model) * 1e-10
    if isinstance(step, Probing):
        return 1800
    if step.takes_gpu:  # test sets are of a few thousand sentences
        return max(parameters(each) for each in step.ancestors.values() if isinstance(each, Model)) * 3e-5
    if isinstance(step, Entities):
        return 1800
    if isinstance(step, Cleaned) and any(source.layout == "wikipedia" for source in step.parts(Aligned)):
        return pairs_read(step) * 2e-3
    if is_shard:
        return pairs_read(step) / shards(step) * 5e-4
    return pairs_read(step) * 1e-4


def expected_mb(step: Step, is_shard: bool) -> float:
    millions = pairs_read(step) / 1e6
    if step.environment == "comet" or isinstance(step, Probing):
        return 12_000
    if step.takes_gpu:
        largest = max(
            parameters(each) for each in [step, *step.ancestors.values()] if isinstance(each, Model)
        )
        return 3000 + largest * 1e-4 + 100 * millions
    if isinstance(step, Entities):
        return 3000
    if isinstance(step, Vocabulary | Tokenized) and not is_shard:  # distinct words grow as a root of the text
        return 2000 + 1500 * millions**0.6
    return 2000 + (0 if is_shard else 50 * millions)


def gpu_request(gpus: int, model: str | None) -> dict[str, Any]:
    """The plug-in's `gpu_model` refuses a name such as v100-32, which SLURM itself takes."""
    if model and not re.fullmatch(r"[A-Za-z0-9_.]+", model):
        return {"slurm_extra": f"--gpus-per-node={model}:{gpus}"}
    return {"gpu": gpus, "gpu_model": model}


class Cluster:
    def __init__(self, plan: Plan, default: Callable[..., Any]) -> None:
        """`default(name, wildcards, **job)` is the user's default for a resource, if there is one."""
        self.plan, self.settings, self.default = plan, plan.config.general.cluster, default

    @property
    def large_steps(self) -> list[str]:
        """Patterns for the folders of the corpus steps that are too large for a login node.

        They are needed before the request is known, so they leave open what a seed or a bin would change.
        """
        steps = (step for step in self.plan.data_outline.values() if not step.environment)
        large = (
            step.folder.rpartition("-")[0] for step in steps if pairs_read(step) > self.settings.local_pairs
        )
        return sorted({re.sub(r"\d+", r"\\d+", re.escape(name)) + "-[0-9a-f]+" for name in large})

    def seconds_of(self, step: Step, is_shard: bool) -> float:
        """With the steps that follow it in its job."""
        steps = [step, *self.plan.followers(step.folder)]
        return sum(expected_seconds(each, self.plan.workspace.device, is_shard) for each in steps)

    def request(self, wildcards: Any, attempt: int) -> dict[str, Any]:
        plan, settings, is_shard = self.plan, self.settings, hasattr(wildcards, "shards")
        steps = (
            plan.members(wildcards.bundle) if hasattr(wildcards, "bundle") else [plan.step(wildcards.step)]
        )
        first, at_once = steps[0], min(plan.seats, len(steps))
        workspace, seconds = plan.workspace_for(first), [self.seconds_of(step, is_shard) for step in steps]
        minutes = LEAST_MINUTES + MARGIN * max(*seconds, sum(seconds) / at_once) / 60
        memory = max(expected_mb(step, is_shard) for step in steps) * workspace.gpus * at_once
        request = {
            "runtime": min(settings.max_minutes, ceil(minutes) * 2 ** (attempt - 1)),
            "mem_mb": min(settings.max_memory_mb, ceil(memory * min(MOST_MEMORY_GROWTH, (attempt + 1) / 2))),
            "slurm_account": settings.account,
            "slurm_partition": settings.partition,
        }
        if plan.task(first.folder).kind == "reuse":
            return request | {"runtime": min(settings.max_minutes, LEAST_MINUTES), "mem_mb": 2000}
        if workspace.device == "cuda" and first.takes_gpu:
            request |= gpu_request(workspace.gpus, settings.gpu_model)
            request |= {"nodes": 1, "constraint": settings.gpu_constraint}
            request["slurm_partition"] = settings.gpu_partition or settings.partition
        return request

    def resource(self, name: str) -> Callable[..., Any]:
        """A rule's resource hides the user's default even where it is None, so it has to include it."""

        def value(wildcards: Any, input: Any, attempt: int, threads: int, rulename: str) -> Any:
            ours = self.request(wildcards, attempt).get(name)
            if ours is not None and name not in JOINED:
                return ours
            default = self.default(
                name, wildcards, input=input, attempt=attempt, threads=threads, rulename=rulename
            )
            return JOINED[name](default, ours) if default and ours else default or ours

        return value

    @property
    def resources(self) -> dict[str, Callable[..., Any]]:
        return {name: self.resource(name) for name in RESOURCES}
