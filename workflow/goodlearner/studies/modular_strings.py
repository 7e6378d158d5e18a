"""Section 6.2: which modules does a modular Transformer use for four string edits?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from statistics import mean
from typing import get_args

from pydantic import model_validator

from goodlearner.config.section import Grid, Letters, Section, Shares, check_ffn_modules
from goodlearner.core.descriptions.data import Bin, DatasetView
from goodlearner.core.descriptions.models import Evaluation, Recipe
from goodlearner.core.descriptions.routing import Blocks, Controllers, Gating, Pooling, Sampling
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Estimate, Sample, estimates, highest
from goodlearner.metrics.mask_samples import selection_of, task_entropies
from goodlearner.metrics.masks import Module, modules_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Lines
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target
from goodlearner.studies.string_tasks import (
    SplitSizes,
    Task,
    exact_matches,
    model_of,
    string_corpus,
    under_one_vocabulary,
)

TESTED_SOFT = "tested soft"


class Settings(Section):
    tasks: Grid[Task]
    max_length: Letters
    sizes: SplitSizes
    recipe: Recipe
    gating: Gating
    blocks: Grid[Blocks]
    controllers: Grid[Pooling] = list(get_args(Pooling))
    budgets: dict[Sampling, Shares]
    soft_test: bool = False

    @model_validator(mode="after")
    def modules_fit(self) -> "Settings":
        check_ffn_modules(self.recipe, self.gating)
        return self


def grid(settings: Settings, seed: int) -> dict[Controllers, Evaluation]:
    lengths = Bin(0, settings.max_length)
    tasks = under_one_vocabulary(
        {
            task: string_corpus(f"edits-{task}", task, settings.sizes, lengths, [lengths])
            for task in settings.tasks
        }
    )
    plain = model_of([*tasks.values()], settings.recipe, seed)
    tests = {task: DatasetView.of(ids, "test") for task, ids in tasks.items()}
    routings = [
        Controllers(blocks, pooling, sampling, budget, settings.gating)
        for blocks, pooling, sampling in product(settings.blocks, settings.controllers, settings.budgets)
        for budget in settings.budgets[sampling]
    ]
    return {
        each: exact_matches(replace(plain, routing=each), tests, settings.max_length) for each in routings
    }


def with_soft_tests(settings: Settings, seed: int) -> Steps:
    """Add tests with soft masks.

    The thesis tests with hard ones, which a model that trained soft has never met.
    """
    tests = grid(settings, seed)
    soft = (each for each in tests if each.sampling == "soft" and settings.soft_test)
    return {**tests, **{(each, TESTED_SOFT): replace(tests[each], soft_masks=True) for each in soft}}


def models(summaries: Summaries) -> Iterator[tuple[Json, Json, list[Module]]]:
    for routing, summary in summaries.items():
        keys = {"blocks": routing.blocks, "controller": routing.pooling, "sampling": routing.sampling}
        yield (
            keys | {"budget": routing.budget},
            summary,
            list(modules_of(summary["checkpoints"]["chosen"].values())),
        )


def accuracy_and_selection(settings: Settings, summaries: Summaries) -> Rows:
    tested = {key: summary for key, summary in summaries.items() if isinstance(key, Controllers)}
    for routing, (keys, summary, modules) in zip(tested, models(tested), strict=True):
        values = estimates(Scored.joined(summary), ["accuracy"])
        values["selection"] = Estimate(
            mean(each.selection for each in modules), partial(selection_of, summary)
        )
        if soft := summaries.get((routing, TESTED_SOFT)):
            values["soft_test_accuracy"] = Scored.joined(soft).score("accuracy")
        yield keys, values


def selection_by_block_type(settings: Settings, summaries: Summaries) -> Rows:
    for keys, _, modules in models(summaries):
        for block_type in dict.fromkeys(module.block_type for module in modules):
            selection = mean(module.selection for module in modules if module.block_type == block_type)
            yield keys | {"block_type": block_type}, {"selection": selection}


def entropies(settings: Settings, summaries: Summaries) -> Rows:
    for keys, _, modules in models(summaries):
        yield keys, {"entropy": mean(module.entropy for module in modules)}


def most_information(summary: Json) -> Sample:
    return highest(information for _, information in task_entropies(summary))


def most_specialised(settings: Settings, summaries: Summaries) -> Rows:
    """Yield each model's lowest task entropy of any module, and its highest mutual information
    with the task.
    """
    for keys, summary, modules in models(summaries):
        most = Estimate(max(each.mutual_information for each in modules), partial(most_information, summary))
        yield keys, {"task_entropy": min(each.task_entropy for each in modules), "mutual_information": most}


BY_BUDGET = Lines(
    x="budget",
    metrics=("accuracy", "selection"),
    hue=("blocks",),
    dashes="sampling",
    columns="controller",
    colours={blocks: place for place, blocks in enumerate(get_args(Blocks))},
)
STUDY = Study(
    Settings,
    [
        Target(
            "figure_6_3",
            "string edits under a module budget",
            with_soft_tests,
            accuracy_and_selection,
            BY_BUDGET,
            intervals=("accuracy", "selection"),
        ),
        Target(
            "figure_6_4",
            "active modules by block type",
            grid,
            selection_by_block_type,
            replace(BY_BUDGET, metrics=("selection",), hue=("block_type",), rows="blocks", colours={}),
        ),
        Target(
            "figure_6_5", "mean selection entropy", grid, entropies, replace(BY_BUDGET, metrics=("entropy",))
        ),
        Target(
            "figure_6_6",
            "the module that depends most on the task",
            grid,
            most_specialised,
            replace(BY_BUDGET, metrics=("task_entropy", "mutual_information")),
            intervals=("mutual_information",),
        ),
    ],
)
