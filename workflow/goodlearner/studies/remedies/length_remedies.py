"""Beyond the thesis: what cures overfitting to lengths, on the string edits and in translation?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal, cast, get_args

from pydantic import InstanceOf, PositiveFloat, PositiveInt, ValidationInfo, field_validator, model_validator

from goodlearner.config.corpora import Parallel
from goodlearner.config.section import (
    MOST_LETTERS,
    Bounds,
    Grid,
    Section,
    bins_up_to,
    with_changes,
    with_updates,
)
from goodlearner.core.descriptions.corpora import Cleaned, Encoded
from goodlearner.core.descriptions.data import Bin, DatasetView
from goodlearner.core.descriptions.models import AnchoredPart, Evaluation
from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.files import Json
from goodlearner.engine.methods.builtin import our_methods
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Lines, Table
from goodlearner.studies import length as translation
from goodlearner.studies import second_opinion
from goodlearner.studies import strings as edits
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target, training_seconds
from goodlearner.studies.string_tasks import Task, exact_matches, model_of

Remedy = Literal["none", "anchored", "joined_and_cut", "steered", "split", "combined"]
TRANSLATION, ALL = "translation", "all"
METRICS = ("bleu", "chrf", "length_ratio")


class Settings(Section):
    remedies: Grid[Remedy] = list(get_args(Remedy))
    ablated: list[AnchoredPart] = list(get_args(AnchoredPart))
    string_recipe_changes: Json = {}
    joint_updates: PositiveInt | None = None
    other_edits: Grid[Task] = ["rotate", "interleave"]
    string_bins: Bounds
    strings_a_length: PositiveInt = 1  # ten times as many of those that are quick to test
    other_corpora: list[Parallel] = []
    steering: PositiveFloat
    strings: InstanceOf[edits.Settings]
    length: InstanceOf[translation.Settings]
    second_opinion: InstanceOf[second_opinion.Settings]

    @field_validator("strings")
    @classmethod
    def with_own_training(cls, shared: edits.Settings, info: ValidationInfo) -> edits.Settings:
        recipe = with_changes(shared.recipe, info.data.get("string_recipe_changes", {}), info)
        updates = info.data.get("joint_updates") or shared.joint_updates
        return shared.model_copy(update={"recipe": recipe, "joint_updates": updates})

    @model_validator(mode="after")
    def strings_fit(self) -> "Settings":
        if self.string_bins[-1] > MOST_LETTERS:
            raise ValueError(f"`string_bins` may end at {MOST_LETTERS} letters at most")
        return self

    @property
    def translations(self) -> dict[str, translation.Settings]:
        others = {
            f"{TRANSLATION} {each.name}": self.length.model_copy(update={"corpus": each})
            for each in self.other_corpora
        }
        return {TRANSLATION: self.length} | others


def remedied(plain: Evaluation, remedy: str, settings: Settings) -> Evaluation:
    """Apply a remedy to a plain model and its test.

    Every remedy has the same updates and the same batches.
    """
    recipe, decoding, (name, _, part) = plain.model.recipe, plain.decoding, remedy.partition("_without_")
    if name in ("anchored", "combined"):
        recipe = replace(recipe, positions="anchored", anchored_without=(part,) if part else ())  # type: ignore[arg-type]
    # Two edited strings, joined, are not the edit of the two. So the combination joins only translations.
    if name == "joined_and_cut" or (name == "combined" and "bleu" in plain.metrics):
        recipe = replace(recipe, transforms=(*recipe.transforms, our_methods().transform("joined_and_cut")))
    if name in ("steered", "combined"):
        decoding = replace(decoding, steering=settings.steering)
    return replace(
        plain, model=replace(plain.model, recipe=recipe), decoding=replace(decoding, split=name == "split")
    )


def at_every_length(ids: Encoded, settings: Settings, seed: int) -> DatasetView:
    """Return a test set with strings of every length.

    Each seed draws its own strings, except in the training bin, which has the study's own test sample.
    """
    corpus, trained, longest = ids.corpus, edits.train_bin(settings.strings), settings.string_bins[-1]
    assert isinstance(corpus, Cleaned)
    sample = cast(Strings, corpus.train[0])
    few, near = settings.strings_a_length, min(2 * trained.high, longest)
    ranges = [
        (1, trained.low, 10 * few),
        (trained.high, near, 10 * few),
        (max(near, trained.high), longest, few),
    ]
    outside = (
        replace(sample, low=low, high=high, sizes=(count,), sample=0, each_length=True, seed=seed)
        for low, high, count in ranges
        if low < high
    )
    test = (replace(sample, sample=0), *outside)
    # Only the test split is read. The validation sample stands in for a training text.
    long = replace(corpus, name=f"{corpus.name}-long", train=corpus.valid, test=test)
    return DatasetView.of(Encoded.of(long, *ids.vocabularies), "test")


def string_systems(settings: Settings, seed: int) -> Iterator[tuple[str, Evaluation]]:
    strings, corpora = settings.strings, edits.corpora(settings.strings)
    for task, own in ({task: {task: ids} for task, ids in corpora.items()} | {ALL: corpora}).items():
        recipe = with_updates(strings.recipe, strings.joint_updates) if task == ALL else strings.recipe
        tests = {name: at_every_length(ids, settings, seed) for name, ids in own.items()}
        tested = exact_matches(model_of([*own.values()], recipe, seed), tests, settings.string_bins[-1])
        # An output that is longer than its string by this much is wrong already.
        longest = max(settings.string_bins[-1], strings.train_bin)
        yield task, replace(tested, decoding=replace(tested.decoding, max_length=longest + 5))


def plain_systems(settings: Settings, seed: int) -> Iterator[tuple[str, Evaluation]]:
    yield from string_systems(settings, seed)
    for task, length in settings.translations.items():
        yield task, translation.evaluation(length, length.text("train", "target", length.middle), seed)


def grid(settings: Settings, seed: int) -> Steps:
    steps: dict[Any, Any] = {
        (remedy, task): remedied(plain, remedy, settings)
        for task, plain in plain_systems(settings, seed)
        for remedy in settings.remedies
    }
    return steps | {
        task: translation.census(each, "target", [each.middle])
        for task, each in settings.translations.items()
    }


def on_second_corpus(settings: Settings) -> Settings:
    return settings.model_copy(update={"length": settings.second_opinion.length, "other_corpora": []})


def second_grid(settings: Settings, seed: int) -> Steps:
    steps = grid(on_second_corpus(settings), seed)
    return {key: step for key, step in steps.items() if TRANSLATION in (key, key[1])}


def ablation(settings: Settings, seed: int) -> Steps:
    remedies = ["anchored", *(f"anchored_without_{part}" for part in settings.ablated)]
    return {
        (remedy, task): remedied(plain, remedy, settings)
        for task, plain in plain_systems(settings, seed)
        for remedy in remedies
        if task in (ALL, TRANSLATION)
    }


def on_other_edits(settings: Settings, seed: int) -> Steps:
    """Try anchored positions on edits that neither anchor aligns. These are harder, so they train longer."""
    recipe = with_updates(settings.strings.recipe, settings.strings.joint_updates)
    strings = settings.strings.model_copy(update={"tasks": settings.other_edits, "recipe": recipe})
    return {
        (remedy, task): remedied(plain, remedy, settings)
        for task, plain in string_systems(settings.model_copy(update={"strings": strings}), seed)
        for remedy in ("none", "anchored")
        if task != ALL
    }


def scores_in(bin: Bin, task: str, summary: Json) -> dict[str, float]:
    if task.startswith(TRANSLATION):
        scored = Scored.of(summary).in_bin("target", bin)
        return estimates(scored, METRICS) | {"sentences": len(scored)}
    scored = edits.in_letter_bin(Scored.joined(summary), bin)
    return estimates(scored, ["accuracy"]) | {"sentences": len(scored)} if len(scored) else {}


def by_test_bin(settings: Settings, summaries: Summaries) -> Rows:
    for remedy, task in (key for key in summaries if isinstance(key, tuple)):
        bounds = settings.length.bins if task.startswith(TRANSLATION) else settings.string_bins
        for high, bin in bins_up_to(bounds).items():
            yield (
                {"remedy": remedy, "task": task, "test_bin": high},
                scores_in(bin, task, summaries[remedy, task]),
            )


def with_models(settings: Settings, seed: int) -> Steps:
    tested = {
        key: step
        for key, step in grid(settings, seed).items()
        if isinstance(step, Evaluation) and key[1] in (ALL, TRANSLATION)
    }
    return {(*key, "test"): step for key, step in tested.items()} | {
        (*key, "model"): step.model for key, step in tested.items()
    }


def costs(settings: Settings, summaries: Summaries) -> Rows:
    for remedy, task, _ in (key for key in summaries if key[2] == "test"):
        tested, bin = (
            summaries[remedy, task, "test"],
            settings.length.middle if task == TRANSLATION else edits.train_bin(settings.strings),
        )
        own = {
            name: value
            for name, value in scores_in(bin, task, tested).items()
            if name in ("accuracy", "chrf")
        }
        times = {"training_seconds": training_seconds(summaries[remedy, task, "model"])}
        times |= {"search_seconds": tested["search_seconds"]} if "search_seconds" in tested else {}
        yield {"remedy": remedy, "task": task}, own | times


def view(wrap: int, settings: Settings) -> Lines:
    letters, subwords = str(settings.strings.train_bin), settings.length.middle.name
    trained = letters if letters == subwords else f"{letters} for strings, {subwords} for translation"
    return Lines(
        x="test_bin",
        metrics=("accuracy", "chrf", "length_ratio"),
        hue=("remedy",),
        columns="task",
        wrap=wrap,
        log_x=True,
        colours={remedy: place for place, remedy in enumerate(get_args(Remedy)[1:])},
        labels={"test_bin": f"Test bin\n(trained on {trained})"},
    )


def second_view(settings: Settings) -> Lines:
    trained = settings.second_opinion.length.middle.name
    return replace(view(2, settings), labels={"test_bin": f"Test bin (trained on {trained})"})


INTERVALS = ("accuracy", *METRICS)
STUDY = Study(
    Settings,
    [
        Target(
            "length_remedies",
            "remedies for overfitting to lengths",
            grid,
            by_test_bin,
            partial(view, 4),
            intervals=INTERVALS,
            group="remedies",
        ),
        Target(
            "length_ablation",
            "anchored positions without each of their parts",
            ablation,
            by_test_bin,
            partial(view, 3),
            intervals=INTERVALS,
        ),
        Target(
            "other_edits",
            "anchored positions on edits that they were not made for",
            on_other_edits,
            by_test_bin,
            partial(view, 2),
            intervals=INTERVALS,
            group="remedies",
        ),
        Target(
            "second_length_remedies",
            "remedies for overfitting to lengths, on a second corpus",
            second_grid,
            lambda settings, summaries: by_test_bin(on_second_corpus(settings), summaries),
            second_view,
            in_groups=False,
            intervals=INTERVALS,
            group=second_opinion.NAME,
            nested_in=second_opinion.NAME,
        ),
        Target(
            "length_costs",
            "what each remedy costs inside the training bin, and in time",
            with_models,
            costs,
            Table(("remedy",), ("task", "metric")),
        ),
    ],
    builds_on=("strings", "length", "second_opinion"),
)
