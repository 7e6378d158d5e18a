"""Sections 5.3.1 and 5.3.2: can EWC keep a string edit on a–b while it is learned on c–d?"""

from dataclasses import replace
from itertools import product
from typing import get_args

from pydantic import PositiveFloat, PositiveInt

from goodlearner.config.section import Grid, Letters, Section, with_updates
from goodlearner.core.descriptions.corpora import Encoded
from goodlearner.core.descriptions.data import Bin, DatasetView
from goodlearner.core.descriptions.models import (
    UNSTABLE,
    EwcSpec,
    Fisher,
    InitFrom,
    Normalization,
    Penalty,
    Recipe,
)
from goodlearner.core.descriptions.steps import Step, cached_by_identity
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Examples, Lines
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target
from goodlearner.studies.string_tasks import (
    SplitSizes,
    Task,
    exact_matches,
    model_of,
    string_corpus,
    under_one_vocabulary,
)

OLD, NEW = "ab", "cd"


class Settings(Section):
    lambdas: dict[Task, Grid[PositiveFloat] | None]  # none leaves a task out
    max_length: Letters
    sizes: SplitSizes
    recipe: Recipe
    fine_tuning_updates: PositiveInt | None = None

    @property
    def grids(self) -> dict[str, list[float]]:
        return {task: grid for task, grid in self.lambdas.items() if grid}


@cached_by_identity
def corpora(settings: Settings, task: str) -> dict[str, Encoded]:
    lengths = Bin(0, settings.max_length)
    return under_one_vocabulary(
        {
            letters: string_corpus(
                f"{task}-{letters}", task, settings.sizes, lengths, [lengths], letters, False
            )
            for letters in (OLD, NEW)
        }
    )


def fisher(settings: Settings, task: str, seed: int) -> Fisher:
    first = model_of([corpora(settings, task)[OLD]], settings.recipe, seed)
    return Fisher(first, first.valid)


def fishers(settings: Settings, seed: int) -> Steps:
    return {task: fisher(settings, task, seed) for task in settings.grids}


def largest_values(settings: Settings, summaries: Summaries) -> Rows:
    for task, summary in summaries.items():
        for normalization, scale in [("sent", 1), ("max", summary["largest"][0])]:
            for rank, value in enumerate(summary["largest"], 1):
                yield {"task": task, "normalization": normalization, "rank": rank}, {"fisher": value / scale}


def test_sets(settings: Settings, task: str) -> dict[str, DatasetView]:
    return {letters: DatasetView.of(ids, "test") for letters, ids in corpora(settings, task).items()}


def before_fine_tuning(settings: Settings, seed: int) -> Steps:
    return {
        task: exact_matches(estimate.model, test_sets(settings, task), settings.max_length)
        for task, estimate in ((task, fisher(settings, task, seed)) for task in settings.grids)
    }


def examples(settings: Settings, summaries: Summaries) -> Rows:
    for task, letters in product(settings.grids, (OLD, NEW)):
        scored = Scored.of(summaries[task], letters)
        yield (
            {"task": task, "letters": letters},
            {"input": scored["source"][0], "expected": scored["target"][0]},
        )


def variants(settings: Settings) -> list[tuple[str, Normalization, Penalty, float]]:
    return [
        (task, normalization, penalty, strength)
        for task, grid in settings.grids.items()
        for normalization, penalty, strength in product(
            get_args(Normalization), get_args(Penalty), [0.0, *grid]
        )
    ]


def fine_tuned(settings: Settings, seed: int) -> Steps:
    """Return the fine-tuned models and their tests. λ = 0 is plain fine-tuning, which all four variants
    share.
    """
    steps: dict[object, Step] = {}
    recipe = with_updates(settings.recipe, settings.fine_tuning_updates)
    for variant in variants(settings):
        task, normalization, penalty, strength = variant
        estimate, new = fisher(settings, task, seed), corpora(settings, task)[NEW]
        ewc = EwcSpec(estimate, strength, normalization, penalty) if strength else None
        model = model_of([new], recipe, seed, InitFrom(estimate.model, continues=True, ewc=ewc))
        model = replace(model, valid=estimate.model.valid + model.valid)
        steps[variant, "model"] = model
        steps[variant] = exact_matches(model, test_sets(settings, task), settings.max_length, "last")
    return {**steps, **before_fine_tuning(settings, seed)}


def accuracies(settings: Settings, summaries: Summaries) -> Rows:
    for variant, letters in product(variants(settings), (OLD, NEW)):
        keys = dict(zip(("task", "normalization", "penalty", "lambda"), variant, strict=True))
        if UNSTABLE in summaries[variant]:
            yield keys | {"test_set": letters}, {UNSTABLE: 1}
            continue
        stages = {
            "accuracy": Scored.of(summaries[variant], letters),
            "accuracy_last": Scored.of(summaries[variant], letters, "last"),
            "accuracy_before": Scored.of(summaries[variant[0]], letters),
        }
        yield (
            keys | {"test_set": letters},
            {name: estimates(scored, ["accuracy"])["accuracy"] for name, scored in stages.items()},
        )


def by_checkpoint(rows: list[Json]) -> list[Json]:
    """Turn the scores of the last checkpoint from metrics of their own into the values of a key."""
    return [
        row
        | {
            "checkpoint": "last" if "_last" in row["metric"] else "chosen",
            "metric": row["metric"].replace("_last", ""),
        }
        for row in rows
    ]


STUDY = Study(
    Settings,
    [
        Target(
            "figure_5_4",
            "the largest Fisher values after training on a–b",
            fishers,
            largest_values,
            Lines(x="rank", metrics=("fisher",), hue=("task",), rows="normalization", markers=False),
        ),
        Target("figure_5_5", "examples of both alphabets", before_fine_tuning, examples, Examples()),
        Target(
            "figure_5_6",
            "accuracy on a–b and c–d after fine-tuning on c–d",
            fine_tuned,
            accuracies,
            Lines(
                x="lambda",
                metrics=("accuracy",),
                hue=("test_set",),
                dashes="checkpoint",
                rows="task",
                columns="normalization",
                facets=("penalty",),
                labels={"test_set": "Alphabet"},
                reshaped=by_checkpoint,
                log_x=True,
            ),
            intervals=("accuracy",),
            shows_unstable=True,
        ),
    ],
)
