"""The talk: each sentence uses k of the attention heads, and EM learns which."""

from dataclasses import replace
from itertools import product
from typing import Any, get_args

from pydantic import PositiveInt, model_validator

from goodlearner.config.corpora import Parallel
from goodlearner.config.section import Bounds, Grid, Section, Seeds
from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.models import Decoding, Evaluation, Model, Recipe
from goodlearner.core.descriptions.routing import HeadSubsets, Stacks
from goodlearner.core.descriptions.steps import Step
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.metrics.significance import bleu_p_value
from goodlearner.report.views import Lines, Table
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

SPLITS = ("valid", "test")
CHOICES = {"controller": None, "fixed": "fixed", "oracle": "oracle"}


class Settings(Section):
    corpus: Parallel
    subwords: Subwords
    recipe: Recipe
    subset_sizes: Bounds
    stacks: Grid[Stacks] = list(get_args(Stacks))
    e_step_every: Bounds
    seeds: Seeds | None = None  # in place of the general ones
    valid_size: PositiveInt | None = None
    test_size: PositiveInt | None = None
    decoding: Decoding

    @model_validator(mode="after")
    def subsets_fit(self) -> "Settings":
        if self.subset_sizes[-1] > self.recipe.heads:
            raise ValueError(f"`subset_sizes` cannot exceed the recipe's {self.recipe.heads} heads")
        return self

    def on_both_stacks(self, size: int) -> HeadSubsets:
        return HeadSubsets(size, "both", self.e_step_every[0])


def evaluation(
    settings: Settings, routing: HeadSubsets | None, seed: int, subset: str | int | None = None
) -> Evaluation:
    ids = Encoded.alone(settings.corpus, settings.subwords)
    model = Model(
        (DatasetView.of(ids, "train"),),
        (DatasetView.of(ids, "valid", settings.valid_size),),
        settings.recipe,
        seed,
    )
    tests = tuple((split, DatasetView.of(ids, split, settings.test_size)) for split in SPLITS)
    return Evaluation(replace(model, routing=routing), tests, settings.decoding, ("bleu",), subset=subset)


def compared(summary: dict, baseline: dict, split: str) -> dict[str, float]:
    scored = Scored.of(summary, split)
    if summary is baseline:
        return estimates(scored, ["bleu"])
    return estimates(scored, ["bleu"]) | {"p_value": bleu_p_value(scored, Scored.of(baseline, split))}


def grid(settings: Settings, seed: int) -> Steps:
    routings = (
        HeadSubsets(*each) for each in product(settings.subset_sizes, settings.stacks, settings.e_step_every)
    )
    return {routing: evaluation(settings, routing, seed) for routing in [None, *routings]}


def quality(settings: Settings, summaries: Summaries) -> Rows:
    for split, (routing, summary) in product(SPLITS, summaries.items()):
        keys: dict[str, Any] = {"heads": "all", "stacks": "baseline", "e_step_every": ""}
        if routing:
            keys = {"heads": routing.size, "stacks": routing.stacks, "e_step_every": routing.e_step_every}
        yield {"split": split} | keys, compared(summary, summaries[None], split)


def choices(settings: Settings, seed: int) -> Steps:
    sizes = dict.fromkeys([settings.subset_sizes[0], settings.subset_sizes[-1]])
    return {
        (size, choice): evaluation(settings, settings.on_both_stacks(size), seed, subset)
        for size, (choice, subset) in product(sizes, CHOICES.items())
    }


def quality_by_choice(settings: Settings, summaries: Summaries) -> Rows:
    for split, ((size, choice), summary) in product(SPLITS, summaries.items()):
        keys = {"split": split, "heads": size, "choice": choice}
        yield keys, compared(summary, summaries[size, "controller"], split)


def single_heads(settings: Settings, seed: int) -> Steps:
    alone = [
        evaluation(settings, settings.on_both_stacks(1), seed, head) for head in range(settings.recipe.heads)
    ]
    steps: dict[Any, Step] = {head: replace(each, tests=each.tests[:1]) for head, each in enumerate(alone)}
    return steps | {"model": alone[0].model}


def use_and_quality(settings: Settings, summaries: Summaries) -> Rows:
    for head, seen in enumerate(summaries["model"]["subsets"]["seen"]):
        yield (
            {"head": head + 1},
            {"examples_seen": seen} | Scored.of(summaries[head], "valid").scores(["bleu"]),
        )


STUDY = Study(
    Settings,
    [
        Target(
            "slides_heads",
            "BLEU by masked stacks and updates between E steps; † differs from the baseline",
            grid,
            quality,
            Table(("split", "heads"), ("stacks", "e_step_every"), ("bleu",)),
        ),
        Target(
            "slides_oracle",
            "BLEU by what chooses the heads; † differs from the controller",
            choices,
            quality_by_choice,
            Table(("split", "heads"), ("choice",), ("bleu",)),
        ),
        Target(
            "slides_collapse",
            "how much each head was trained, and its validation BLEU alone",
            single_heads,
            use_and_quality,
            Lines(x="examples_seen", x_metric=True, metrics=("bleu",), hue=("head",), joined=False),
        ),
    ],
)
