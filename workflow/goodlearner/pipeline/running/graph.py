"""The inputs of the rules, from which Snakemake builds its graph and decides what to run."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.sources import File
from goodlearner.core.descriptions.steps import Step, lineage
from goodlearner.core.errors import note, without_traceback
from goodlearner.core.files import short_hash
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.drawing.reportable import Reportable, written_from
from goodlearner.pipeline.planning.costs import planned_updates
from goodlearner.pipeline.planning.plan import Plan
from goodlearner.pipeline.planning.sizes import shards
from goodlearner.pipeline.planning.surveys import awaited_surveys
from goodlearner.pipeline.running.corpus_copies import is_published
from goodlearner.pipeline.running.notices import notice
from goodlearner.pipeline.targets import no_such_target
from goodlearner.studies.loading import with_chosen_bins

REPORT_FILES = ("report.html", "claims.csv", "methods.md", "methods.tex", "references.bib")
Inputs = dict[str, list[str]]


class DataCheck:
    """The job that all training of a request waits for, so that every fault in the data shows first."""

    def __init__(self, plan: Plan) -> None:
        configured_targets = [each for each in plan.requested if not awaited_surveys(each)]
        steps = lineage(step for configured in configured_targets for step in configured.steps.values())
        self.data = [step for step in steps.values() if not step.is_learned]
        self.models = {folder for folder, step in steps.items() if isinstance(step, Model)}
        self.pending = [step.folder for step in plan.pending if step.is_learned and step.folder in steps]
        self.untrained = self.models.intersection(self.pending)
        self.targets = [configured.target.name for configured in configured_targets]
        self.name = short_hash(sorted(steps))

    def precedes(self, model: Step) -> bool:
        """Tell whether a model waits for this check.

        Snakemake reruns all that waits for a new file, so no finished model may wait while others are to be
        trained.
        """
        return model.folder in (self.untrained or self.models)

    @property
    def briefing(self) -> str:
        """The requested targets, and the models and tests that they lack, as JSON."""
        return json.dumps({"targets": self.targets, "pending": self.pending})


class Graph:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.results = plan, plan.results
        self.data_checks: dict[str, DataCheck] = {}  # by name; a run has another once its bins are chosen
        self.latest_check: DataCheck | None = None
        self.has_told_of_bins = False

    def summaries(self, steps: Iterable[Step]) -> list[str]:
        return [f"{self.results}/{step.folder}/{step.summary}" for step in steps]

    # Steps

    def reading(self, **kinds: Any) -> Callable[[Any], Inputs]:
        """Return a step rule's input function. It names the parents of some `kinds`, and adds the rest."""

        def inputs(wildcards: Any) -> Inputs:
            with without_traceback():  # or Snakemake would blame an input function
                step = self.plan.step(wildcards.step)
                parents = {each.folder: each for each in step.parts(Step)}.values()
                named = {
                    name: [each for each in parents if isinstance(each, kind)] for name, kind in kinds.items()
                }
                named["other_steps"] = [
                    each for each in parents if not isinstance(each, tuple(kinds.values()))
                ]
                return {name: self.summaries(each) for name, each in named.items()} | {
                    "files": self.users_files(step),
                    "data_check": self.data_check_before(step),
                    "notice": notice(self.summaries([step])[0], self.unseen_fault(step)),
                }

        return inputs

    def users_files(self, step: Step) -> list[str]:
        """Return the user's files that a step reads.

        Their checksums are in its name, so their times are ignored.
        """
        paths = {file.path for file in step.parts(File) if file.path}
        paths = {path for path in paths if "{" not in path}  # Snakemake would see a wildcard
        if self.plan.request.on_cluster:
            # Snakemake quotes inputs in a job's script with `repr`, so the shell would expand `it's $(this)`.
            paths = {path for path in paths if repr(path) == f"'{path}'"}
        return [ancient(path) for path in sorted(paths)]

    def unseen_fault(self, step: Step) -> str:
        """Return why a step's job must run although Snakemake would take it for done, if it must."""
        plan, records = self.plan, self.plan.records
        if plan.request.in_allocation:
            return ""
        if not plan.workspace.has_summary(step):
            # Snakemake never starts a checkpoint for a figure that exists, even if that has other bins.
            drawn = (each for each in plan.requested if Path(each.files[0]).exists())
            is_awaited = plan.config.awaited_surveys and any(step in awaited_surveys(each) for each in drawn)
            return "the bins are to be chosen" if is_awaited else ""
        if step.is_volatile:
            return "the system may have changed"
        for each in [step, *step.ancestors.values()]:
            if (fault := records.fault(each)) and (fault.spoils or each.folder in plan.tasks):
                return fault.reason or f"{each.folder} is unfinished"
        return ""

    def shards(self, wildcards: Any) -> list[str]:
        count = shards(self.plan.step(wildcards.step))
        return [
            f"{self.results}/{wildcards.step}/shard-{index}-of-{count}" for index in range(count) if count > 1
        ]

    def parents(self, wildcards: Any) -> list[str]:
        return self.summaries(
            {each.folder: each for each in self.plan.step(wildcards.step).parts(Step)}.values()
        )

    def longest_first(self, wildcards: Any) -> float:
        """Return a training's priority, between 0 and 1.

        A long training that started last would leave the other cores idle.
        """
        model = self.plan.step(wildcards.step)
        assert isinstance(model, Model)
        updates = planned_updates(model)
        return updates / (updates + 1)

    def only_on_a_cluster(self, wildcards: Any) -> list[str]:
        """Return an input that cannot be made, unless on a cluster.

        That sends Snakemake on to the next rule.
        """
        return [] if self.plan.request.on_cluster else [f"{self.results}/.never-made"]

    def data_check_before(self, step: Step) -> list[str]:
        if not isinstance(step, Model):
            return []
        if not self.latest_check:
            self.latest_check = DataCheck(self.plan)
            self.data_checks[self.latest_check.name] = self.latest_check
        check = self.latest_check
        return [f"{self.results}/.data-ready-{check.name}"] if check.precedes(step) else []

    def checked_data(self, wildcards: Any) -> list[str]:
        """Return the inputs of the data check.

        It only orders jobs, so a newer input is no reason to run it.
        """
        return [ancient(path) for path in self.summaries(self.data_checks[wildcards.run].data)]

    # The plain copies of corpora

    def corpus_files(self, name: str) -> list[str]:
        corpus = self.plan.corpora[name]
        texts = [f"{split}.{language}" for split in corpus.splits for language in corpus.languages]
        return [f"{self.results}/corpora/{name}/{file}" for file in [corpus.summary, *texts]]

    def corpus_inputs(self, name: str) -> list[str]:
        corpus, copy = self.plan.corpora[name], Path(self.results, "corpora", name)
        is_other = copy.exists() and not is_published(
            copy, self.plan.workspace.folder(corpus), self.plan.records.content(corpus)
        )
        return self.summaries([corpus]) + notice(copy, "it is a copy of other text" if is_other else "")

    def corpora_to_show(self, configured: ConfiguredTarget) -> list[str]:
        """Return the corpora that a target is made from, except one that is gone and is not needed to draw
        it.
        """
        plan = self.plan
        used = {name: plan.corpora[name] for name in plan.named_corpora(configured.lineage.values())}
        return [
            name for name, each in used.items() if each.folder in plan.tasks or not plan.records.fault(each)
        ]

    # Tables, figures and the report

    def with_chosen_bins(self, name: str, survey: Any) -> ConfiguredTarget:
        """Return a configured target.

        Until its bins are known, Snakemake waits for the checkpoint `survey`.
        """
        if not (surveys := awaited_surveys(self.plan.configured_targets[name])):
            return self.plan.configured_targets[name]
        if not self.has_told_of_bins:
            note("the bins follow from the corpus, so the models that need them are planned once it is read.")
            self.has_told_of_bins = True
        for step in surveys:
            survey.get(step=step.folder)
        awaited, config = self.plan.config.awaited_surveys, with_chosen_bins(self.plan.config)
        for path in awaited.keys() - config.awaited_surveys.keys():
            note(f"`{path}.bins` is {config.length_settings(path).bins}, from the corpus's own lengths.")
        self.plan, self.latest_check = Plan(config, self.plan.read_request), None
        return self.plan.configured_targets[name]

    def drawing_inputs(self, name: str, survey: Any) -> list[str]:
        with without_traceback():
            configured = self.with_chosen_bins(name, survey)
            copies = [file for each in self.corpora_to_show(configured) for file in self.corpus_files(each)]
            is_other = any(Path(file).exists() for file in configured.files) and not configured.is_drawn
            reason = "it was drawn from other scores or settings" if is_other else ""
            return [*self.summaries(configured.steps.values()), *copies, *notice(configured.stem, reason)]

    def files(self, group: str) -> list[str]:
        drawn = [
            file for name in self.plan.groups[group] for file in self.plan.configured_targets[name].files
        ]
        return drawn + self.report_files if group == "all" else drawn

    @property
    def report_files(self) -> list[str]:
        return [f"{self.results}/{name}" for name in REPORT_FILES]

    @property
    def requested_files(self) -> list[str]:
        with without_traceback():
            return [file for configured in self.plan.requested for file in configured.files]

    def report_inputs(self) -> list[str]:
        """Return the report's inputs, with a notice if a target that another run made has changed since."""
        config, page = self.plan.config, self.report_files[0]
        with without_traceback():
            is_kept = Path(page).exists() and not self.plan.tasks
            is_other = is_kept and written_from(config.results) != Reportable(config).fingerprint
        return self.requested_files + notice(page, "the results have changed" if is_other else "")

    def refuse(self, target: str) -> None:
        with without_traceback():
            raise no_such_target(target, self.plan.groups)
