"""Computes each job's resources on a cluster: its time, memory, GPUs and group."""

import re
from collections.abc import Callable
from math import ceil
from typing import Any

from goodlearner.core.descriptions.corpora import Cleaned, Tokenized, Vocabulary
from goodlearner.core.descriptions.data import CorpusSurvey, Entities
from goodlearner.core.descriptions.models import BackTranslated, Evaluation, Fisher, Model
from goodlearner.core.descriptions.sources import Aligned
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.descriptions.systems import Probing
from goodlearner.pipeline.planning.costs import assumed_cost, parameters
from goodlearner.pipeline.planning.plan import Plan, is_small, model_of
from goodlearner.pipeline.planning.sizes import pairs_of, pairs_read, shards
from goodlearner.pipeline.running.graph import Graph

LEAST_MINUTES, CHECK_MINUTES, MARGIN = 15, 2, 2
MODEL_SLOTS = 4  # in an allocation, as the profile says; a job that shares no GPU takes them all
MOST_TESTS = 8  # of one model, roughly
MOST_MEMORY_GROWTH = 3
RESOURCES = (
    *("runtime", "mem_mb", "slurm_account", "slurm_partition"),
    *("gres", "constraint", "slurm_extra", "model_slots"),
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


def gpu_request(gpus: int, model: str | None) -> dict[str, str]:
    """Return the request as text, because Snakemake adds up the numbers of the jobs in a group."""
    if model and not re.fullmatch(r"[A-Za-z0-9_.]+", model):  # the plug-in refuses a name such as v100-32
        return {"slurm_extra": f"--gpus-per-node={model}:{gpus}"}
    return {"gres": ":".join(filter(None, ["gpu", model, str(gpus)]))}


def generation(model: Model) -> int:
    """Return how many models must be trained, one after another, before this one."""
    return max(
        (generation(each) + 1 for each in model.ancestors.values() if isinstance(each, Model)), default=0
    )


class ClusterResources:
    def __init__(self, graph: Graph, default: Callable[..., Any]) -> None:
        """Set up the resources.

        `default(name, wildcards, **job)` returns the user's default for one, if any.
        """
        self.graph, self.settings, self.default = graph, graph.plan.config.general.cluster, default
        self.latest: tuple[tuple, dict[str, Any]] = (
            (),
            {},
        )  # Snakemake asks for each resource of a job in turn

    @property
    def plan(self) -> Plan:
        return self.graph.plan

    @property
    def large_steps(self) -> list[str]:
        """Patterns for the folders of the corpus steps that are too large for a login node.

        They are needed before the request is known, so they leave open what a seed or a bin would change.
        """
        outline = self.plan.data_outline.values()
        steps = (step for step in outline if not (step.environment or isinstance(step, CorpusSurvey)))
        large = (
            step.folder.rpartition("-")[0] for step in steps if pairs_read(step) > self.settings.local_pairs
        )
        return sorted({re.sub(r"\d+", r"\\d+", re.escape(name)) + "-[0-9a-f]+" for name in large})

    def group(self, wildcards: Any) -> str | None:
        """Return the group of a model's job, or of one that tests it, so that they share an allocation.

        The profile joins several small models of one generation, and likewise the jobs that only check.
        """
        if not self.plan.request.on_cluster:
            return None
        step = self.plan.step(wildcards.step)
        model = model_of(step)
        if not self.plan.task(step.folder).is_work:
            return f"checks_{generation(model)}"
        return f"small_{generation(model)}" if is_small(model) else model.folder

    def minutes(self, step: Step, is_shard: bool, attempt: int) -> int:
        """Return a job's time limit.

        Snakemake adds up those of a group, which must stay under the cluster's limit.
        """
        plan, limit = self.plan, self.settings.max_minutes
        if isinstance(step, Evaluation | Fisher):
            if plan.task(step.model.folder).is_work and not plan.workspace.has_summary(step.model):
                return 0  # the time of the training has room for it
            limit //= MOST_TESTS
        if step.environment == "fairseq" and is_small(step) and plan.workspace.device == "cpu":
            limit //= MODEL_SLOTS  # they take turns
        minutes = LEAST_MINUTES + MARGIN * expected_seconds(step, plan.workspace.device, is_shard) / 60
        return max(1, min(limit, ceil(minutes) * 2 ** (attempt - 1)))

    def request(self, wildcards: Any, attempt: int) -> dict[str, Any]:
        plan, settings, is_shard = self.plan, self.settings, hasattr(wildcards, "shards")
        step = plan.step(wildcards.step)
        request: dict[str, Any] = {"slurm_account": settings.account, "slurm_partition": settings.partition}
        if not (plan.request.in_allocation or plan.task(step.folder).is_work):
            return request | {
                "runtime": min(settings.max_minutes, CHECK_MINUTES),
                "mem_mb": 2000,
                "model_slots": MODEL_SLOTS,
            }
        workspace = plan.workspace_for(step)
        memory = expected_mb(step, is_shard) * workspace.gpus * min(MOST_MEMORY_GROWTH, (attempt + 1) / 2)
        shares_a_gpu = workspace.gpu_share > 1
        request |= {
            "runtime": self.minutes(step, is_shard, attempt),
            "mem_mb": min(settings.max_memory_mb // (MODEL_SLOTS if shares_a_gpu else 1), ceil(memory)),
            "model_slots": max(1, MODEL_SLOTS // workspace.gpu_share),
        }
        if workspace.device == "cuda" and step.takes_gpu:
            # A test runs in the allocation of its model's training, and so has to ask for the same.
            trained = model_of(step) if isinstance(step, Evaluation | Fisher) else step
            gpus = plan.workspace_for(trained).gpus if plan.task(trained.folder).is_work else 1
            request |= gpu_request(gpus, settings.gpu_model)
            request["constraint"] = settings.gpu_constraint
            request["slurm_partition"] = settings.gpu_partition or settings.partition
        return request

    def resource(self, name: str) -> Callable[..., Any]:
        """Return the function for one of a rule's resources.

        A rule's resource hides the user's default even where it is None, so the function has to apply that
        default itself.
        """

        def value(wildcards: Any, input: Any, attempt: int, threads: int, rulename: str) -> Any:
            if (job := (tuple(wildcards), attempt, rulename)) != self.latest[0]:
                self.latest = job, self.request(wildcards, attempt)
            ours = self.latest[1].get(name)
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
