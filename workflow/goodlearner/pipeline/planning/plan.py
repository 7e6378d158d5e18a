"""The steps of a config, how each one's job runs, and which of them a request needs. It writes nothing."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.descriptions.routing import HeadSubsets
from goodlearner.core.descriptions.sources import File, Strings
from goodlearner.core.descriptions.steps import Step, last_data_steps, lineage
from goodlearner.core.download import download_obstacle
from goodlearner.core.errors import UserError
from goodlearner.core.files import short_hash
from goodlearner.core.store.origins import current_commit
from goodlearner.core.store.records import Records
from goodlearner.core.workspace import ACTIVATED, Workspace, check_format
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.planning.costs import Costs
from goodlearner.pipeline.planning.prediction import PredictedJob, Prediction
from goodlearner.pipeline.saved import saved_runs
from goodlearner.pipeline.swept import SweptTarget
from goodlearner.pipeline.targets import (
    all_steps,
    check_step_count,
    configured_targets,
    groups,
    named_targets,
)
from goodlearner.runtime.gpus import resolved_device
from goodlearner.studies.loading import Config

SMALL_WIDTH = 128  # models up to this may share a GPU
SAVES_A_JOB = 4  # at least, within a cluster's time limit


@dataclass(frozen=True)
class Request:
    targets: Sequence[str]
    forced: bool = False  # every step
    on_cluster: bool = False
    in_allocation: bool = False  # this Snakemake runs one job on a compute node
    forced_outputs: frozenset[str] = frozenset()  # a path, or a summary's name for all steps of that kind
    touches: bool = False
    uses_conda: bool = False  # Snakemake activates each rule's environment


def model_of(step: Step) -> Model:
    """Return the model that one of the engine's steps trains or uses."""
    return step if isinstance(step, Model) else next(step.parts(Model))


def is_small(step: Step) -> bool:
    return model_of(step).recipe.width <= SMALL_WIDTH


def workspace_of(config: Config, on_cluster: bool = False) -> Workspace:
    general = config.general
    device = resolved_device(general.device, on_cluster)
    return Workspace(
        str(config.results),
        device,
        precision=general.training_precision,
        scheduled=on_cluster,
        save_seconds=min(Workspace.save_seconds, 60 * general.cluster.max_minutes // SAVES_A_JOB),
        environments={str(name): str(path.absolute()) for name, path in general.environments.items()},
        engine=general.engine,
        compiles=general.gpu.compile and device == "cuda",
        shares_steps=True,
        graphs=general.gpu.graphs and device == "cuda",
        commit=current_commit(),
    )


class Plan:
    def __init__(self, config: Config, request: Callable[[], Request]) -> None:
        """Describe the config's targets.

        `request` is a function, since Snakemake knows it only after the Snakefile.
        """
        self.config, self.read_request = config, request
        self.results = str(self.config.results)
        self.configured_targets = configured_targets(self.config)
        self.groups = groups(self.configured_targets)
        check_format(config.results)

    @property
    def of_first_seeds(self) -> Iterator[Step]:
        return (
            step
            for each in self.configured_targets.values()
            for step in each.steps_for(each.seeds[0]).values()
        )

    @cached_property
    def data_outline(self) -> dict[str, Step]:
        """The data steps of the `outline`. Every run needs them, and they are quick to hash."""
        steps = lineage(last_data_steps(self.of_first_seeds))
        known = {*self.config.general.corpora, *self.config.library.described}  # with the rest of a family
        unused = known - self.named_corpora(steps.values()).keys()
        return steps | lineage(map(self.own_corpus, sorted(unused)))

    @cached_property
    def outline(self) -> dict[str, Step]:
        """Every target's steps for its first seed, and the config's corpora that no target uses."""
        return self.data_outline | lineage(self.of_first_seeds)

    @cached_property
    def corpora(self) -> dict[str, Cleaned]:
        return self.named_corpora(self.data_outline.values())

    @cached_property
    def every_step(self) -> dict[str, Step]:
        surveys = (each for found in self.config.awaited_surveys.values() for each in found)
        return self.outline | all_steps(self.configured_targets.values()) | lineage(surveys)

    @cached_property
    def steps(self) -> dict[str, Step]:
        """The steps that the request needs, by their folders."""
        return lineage(self.wanted)

    def own_corpus(self, name: str) -> Cleaned:
        try:
            return self.config.library.corpus(name)
        except ValueError as error:
            raise UserError(str(error)) from None

    @staticmethod
    def named_corpora(steps: Iterable[Step]) -> dict[str, Cleaned]:
        cleaned = (step for step in steps if isinstance(step, Cleaned))
        return {corpus.name: corpus for corpus in cleaned if not any(corpus.parts(Strings))}

    @cached_property
    def workspace(self) -> Workspace:
        return workspace_of(self.config, self.request.on_cluster)

    def workspace_for(self, step: Step) -> Workspace:
        workspace, settings = self.workspace, self.config.general.gpu
        if self.request.uses_conda and step.environment:
            name = workspace.environment_key(step.environment)
            workspace = replace(workspace, environments={name: ACTIVATED} | workspace.environments)
        if workspace.device == "cpu" or step.environment != "fairseq":
            return workspace
        if is_small(step):
            return replace(workspace, gpu_share=settings.small_models)
        # EM keeps a state for each example, which its processes would have to exchange.
        is_split = isinstance(step, Model) and not isinstance(step.routing, HeadSubsets)
        return replace(workspace, gpus=settings.per_model if is_split else 1)

    # What was asked for

    @cached_property
    def request(self) -> Request:
        return self.read_request()

    def checked_request(self) -> list[ConfiguredTarget]:
        """Return the requested targets, and refuse an unknown one as Snakemake would."""
        named_targets(self.configured_targets, self.request.targets)  # which refuses an unknown one
        return self.requested

    @cached_property
    def requested(self) -> list[ConfiguredTarget]:
        targets = [target.removeprefix("draw_") for target in self.request.targets]
        return named_targets(self.configured_targets, targets, strict=False)

    @cached_property
    def requested_folders(self) -> set[str]:
        """The folders, inside the results folder, of the files that were asked for by their paths."""
        folders = (str(Path(target).parent) for target in self.request.targets)
        return {
            each.removeprefix(f"{self.results}/") for each in folders if each.startswith(f"{self.results}/")
        }

    @cached_property
    def requested_corpora(self) -> list[str]:
        asked = (
            re.fullmatch("(?:corpora/|show_corpus_)(.+)", each)
            for each in [*self.requested_folders, *self.request.targets]
        )
        return sorted({found[1] for found in asked if found and found[1] in self.corpora})

    @cached_property
    def wanted(self) -> list[Step]:
        check_step_count(self.requested)
        folders = sorted(each for each in self.requested_folders if each.startswith(("data/", "models/")))
        by_path = (self.every_step[folder] for folder in folders if folder in self.every_step)
        corpora = (self.corpora[name] for name in self.requested_corpora)
        return [
            *(step for configured in self.requested for step in configured.steps.values()),
            *by_path,
            *corpora,
        ]

    def is_forced(self, step: Step) -> bool:
        paths = {step.summary, str(self.workspace.summary_path(step))}
        return step.is_volatile or self.request.forced or not paths.isdisjoint(self.request.forced_outputs)

    # What a run is expected to do

    @cached_property
    def records(self) -> Records:
        return Records(self.workspace)

    @cached_property
    def tasks(self) -> dict[str, PredictedJob]:
        if self.request.in_allocation:
            return {}
        earlier = {short_hash(run.revisions): run.revisions for run in saved_runs(self.config.results)}
        older = [revisions for revisions in earlier.values() if revisions != REVISIONS]
        return Prediction(self.records, self.is_forced, older).tasks(self.wanted)

    @cached_property
    def pending(self) -> list[Step]:
        """The steps that the requested targets need and that must really be made."""
        return [task.step for task in self.tasks.values() if task.is_work]

    def is_finished(self, step: Step) -> bool:
        return step.folder not in self.tasks and self.records.is_finished(step)

    @cached_property
    def costs(self) -> Costs:
        others = self.outline if Path(self.results, "models").exists() else {}  # whose speed may be known
        models = (step for step in (self.steps | others).values() if isinstance(step, Model))
        return Costs(filter(self.is_finished, models), self.workspace)

    def task(self, folder: str) -> PredictedJob:
        step = self.step(folder)
        return self.tasks.get(folder) or PredictedJob(step, "check" if self.is_finished(step) else "make")

    def step(self, folder: str) -> Step:
        if not (step := self.steps.get(folder) or self.outline.get(folder) or self.every_step.get(folder)):
            raise UserError(f"no target of this config needs {self.results}/{folder}")
        return step

    @cached_property
    def swept_settings(self) -> dict[str, str]:
        shown = (
            self.requested or self.configured_targets.values()
        )  # a cluster's job asks only for its own step
        swept = (each for each in shown if isinstance(each, SweptTarget))
        return {folder: setting for each in swept for folder, setting in each.settings_by_step.items()}

    def job(self, folder: str) -> str:
        """Return the description of a step's job, as JSON."""
        step = self.step(folder)
        return replace(self.workspace_for(step), setting=self.swept_settings.get(folder, "")).job_json(step)

    def threads(self, folder: str) -> int:
        return self.config.general.threads * self.workspace_for(self.step(folder)).gpus

    @property
    def obstacles(self) -> list[str]:
        """The logins and files that the user must still supply."""
        return sorted(
            filter(None, {download_obstacle(file) for step in self.pending for file in step.parts(File)})
        )
