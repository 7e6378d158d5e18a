"""Section 4.3: does a model copy names that are longer than the words it was trained on?"""

from dataclasses import replace
from functools import partial
from itertools import product, starmap
from typing import Any, Literal

from pydantic import NonNegativeInt, PositiveInt, model_validator

from goodlearner.config.corpora import Parallel, Pretrained
from goodlearner.config.section import Bounds, Language, Section, Share
from goodlearner.core.descriptions.corpora import Corpus, Encoded, Subwords, Vocabulary
from goodlearner.core.descriptions.data import (
    SIDES,
    CorpusStatistics,
    DatasetView,
    Entities,
    RandomControl,
    ShortWords,
    Substituted,
    WithoutEntities,
)
from goodlearner.core.descriptions.models import Decoding, Evaluation, Model, Recipe
from goodlearner.data.select.copied_names import holds
from goodlearner.engine.methods.builtin import our_methods
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Examples, Lines
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

BASELINE = "baseline"
GENERAL, GENERAL_SENTENCES = "general", 1500
EXAMPLES = 3


class Settings(Section):
    corpus: Parallel
    subwords: Subwords
    tagger: Pretrained
    tagged_language: Language | None = None
    split: Literal["test", "valid"] = "test"
    test_size: PositiveInt | None = None
    held_out: NonNegativeInt = 0
    context_words: tuple[NonNegativeInt, PositiveInt] | None = None
    name_lengths: Bounds
    thresholds: Bounds
    controls: bool = False
    made_up_share: Share = 0
    recipe: Recipe
    valid_size: PositiveInt | None = None
    decoding: Decoding

    @model_validator(mode="after")
    def tagged_language_is_there(self) -> "Settings":
        if self.tagged_language and self.tagged_language not in self.corpus.languages:
            raise ValueError(f"`tagged_language` must be one of {list(self.corpus.languages)}")
        return self


def entities(settings: Settings) -> tuple[Entities, ...]:
    """Return the steps that find names: in the test split, and in any training pairs that are held out."""
    corpus = settings.corpus
    english = (language for language in corpus.languages if corpus.spoken(language).code == "en")
    language = settings.tagged_language or next(english, corpus.languages[0])
    tested = Entities(
        corpus, settings.split, language, settings.tagger, settings.test_size, settings.context_words
    )
    held_out = replace(tested, split="train", limit=settings.held_out)
    return (tested, held_out) if settings.held_out else (tested,)


def training_ids(settings: Settings) -> Encoded:
    corpus: Corpus = settings.corpus
    if settings.held_out:
        corpus = WithoutEntities(f"{corpus.name}-less-names", corpus.languages, entities(settings)[1])
    return Encoded.of(corpus, Vocabulary.of(corpus, subwords=settings.subwords))


def substituted(settings: Settings) -> Substituted:
    corpus, vocabulary = settings.corpus, training_ids(settings).vocabularies[0]
    # Tuning on the validation split must not see the held-out sentences, which belong to the test.
    found = entities(settings)[: 1 if settings.split == "valid" else None]
    return Substituted(
        f"{corpus.name}-names", corpus.languages, found, tuple(settings.name_lengths), vocabulary
    )


def thresholded(settings: Settings) -> dict[tuple[str, int | str], DatasetView]:
    whole = DatasetView.of(training_ids(settings), "train")
    texts: dict[tuple[str, int | str], DatasetView] = {}
    for side, threshold in product(SIDES, [*settings.thresholds, None]):
        texts[side, threshold or BASELINE] = whole.only(ShortWords(side, threshold)) if threshold else whole
    return texts


def control_of(threshold: int | str) -> str:
    return f"{threshold}_control"


def controls(settings: Settings, seed: int) -> dict[tuple[str, int | str], DatasetView]:
    """Return the control for each threshold: as many random pairs as the threshold keeps."""
    return {
        (side, control_of(threshold)): text.only(RandomControl(text.keep, None, seed))
        for (side, threshold), text in thresholded(settings).items()
        if settings.controls and isinstance(text.keep, ShortWords)
    }


def named(settings: Settings, seed: int) -> Steps:
    return {"names": substituted(settings)}


def counted(settings: Settings, seed: int) -> Steps:
    texts = {text.slug: text for text in thresholded(settings).values()}
    return {"census": CorpusStatistics(tuple(texts.items()), setting="entities.thresholds")}


def general_test(settings: Settings) -> DatasetView:
    return DatasetView.of(training_ids(settings), settings.split, GENERAL_SENTENCES)


def recipe_for(text: DatasetView, settings: Settings) -> Recipe:
    """Return the recipe for a training set.

    Made-up names obey its threshold, as the corpus's own words do.
    """
    recipe, share, transform = settings.recipe, settings.made_up_share, our_methods().transform
    if not share:
        return recipe
    if isinstance(text.keep, ShortWords):
        names = transform("short_names", share=share, most_subwords=text.keep.threshold)
    else:
        names = transform("made_up_names", share=share)
    return replace(recipe, transforms=(*recipe.transforms, names))


def trained(settings: Settings, seed: int) -> Steps:
    ids = training_ids(settings)
    valid = DatasetView.of(ids, "valid", settings.valid_size)
    tests = (("test", DatasetView.of(Encoded.of(substituted(settings), *ids.vocabularies), "test")),)
    evaluations: dict[Any, Evaluation] = {
        key: Evaluation(
            Model((text,), (valid,), recipe_for(text, settings), seed), tests, settings.decoding, ("bleu",)
        )
        for key, text in (thresholded(settings) | controls(settings, seed)).items()
    }
    if settings.controls:  # how good the baseline is when no random name is in its way
        evaluations[GENERAL] = replace(
            evaluations[SIDES[0], BASELINE], tests=((GENERAL, general_test(settings)),)
        )
    return {**evaluations, **named(settings, seed), **counted(settings, seed)}


def examples(settings: Settings, summaries: Summaries) -> Rows:
    for number, example in enumerate(summaries["names"]["examples"][:EXAMPLES], 1):
        for side, language in enumerate(settings.corpus.languages):
            yield (
                {"example": number, "language": language},
                {form: pair[side] for form, pair in example.items()},
            )


def copied_names(summaries: Summaries, key: tuple[str, int | str]) -> list[bool]:
    """Return, for each test sentence, whether the model's output holds its name."""
    scored, names = Scored.of(summaries[key]), summaries["names"]["names"]
    return scored.derived("copied", lambda: starmap(holds, zip(scored["output"], names, strict=True)))


def by_name_length(units: tuple[str, ...], settings: Settings, summaries: Summaries) -> Rows:
    names = summaries["names"]["names"]
    lengths = {"characters": [len(name) for name in names], "subwords": summaries["names"]["subwords"]}
    for (side, threshold), unit in product((key for key in summaries if isinstance(key, tuple)), units):
        hits = [[is_copied, 1] for is_copied in copied_names(summaries, (side, threshold))]
        columns = Scored.of(summaries[side, threshold]).columns
        scored = Scored(columns | {"accuracy": hits, "name_length": lengths[unit]})
        for length in sorted(set(lengths[unit])):
            group = scored.where("name_length", length.__eq__)
            copied, bleu = estimates(group, ["accuracy", "bleu"]).values()
            values = {"copy_accuracy": copied, "bleu": bleu, "sentences": len(group)}
            yield {"side": side, "threshold": threshold, "unit": unit, "name_length": length}, values


def sizes(settings: Settings, summaries: Summaries) -> Rows:
    pairs = {
        key: summaries["census"]["texts"][text.slug]["pairs"] for key, text in thresholded(settings).items()
    }
    for side, threshold in product(SIDES, settings.thresholds):
        kept = pairs[side, threshold]
        yield (
            {"side": side, "threshold": threshold},
            {"pairs": kept, "share": 100 * kept / pairs[side, BASELINE]},
        )


LABELS = {
    "side": "Threshold on",
    "unit": "Length in",
    "threshold": "Most subwords a word",
    "share": "Pairs kept (%)",
}
BY_NAME = Lines(x="name_length", metrics=("bleu",), hue=("threshold",), columns="side", labels=LABELS)


def coloured(view: Lines, settings: Settings) -> Lines:
    """Give each control the colour of its threshold."""
    thresholds = enumerate(settings.thresholds)
    colours = {name: at for at, each in thresholds for name in (str(each), control_of(each))}
    added = (
        f"\n(made-up names in {settings.made_up_share:.0%}\nof the training pairs)"
        if settings.made_up_share
        else ""
    )
    return replace(view, colours=colours, labels=view.labels | {"threshold": LABELS["threshold"] + added})


STUDY = Study(
    Settings,
    [
        Target("figure_4_16", "names replaced by random strings", named, examples, Examples()),
        Target(
            "figure_4_17",
            "how often a random name is copied",
            trained,
            partial(by_name_length, ("characters", "subwords")),
            partial(coloured, replace(BY_NAME, metrics=("copy_accuracy",), rows="unit")),
            intervals=("copy_accuracy", "bleu"),
        ),
        Target(
            "figure_4_18",
            "quality by the length of the random name",
            trained,
            partial(by_name_length, ("characters",)),
            partial(coloured, replace(BY_NAME, labels=LABELS | {"name_length": "Name length in characters"})),
        ),
        Target(
            "figure_4_19",
            "training pairs left by each threshold",
            counted,
            sizes,
            Lines(x="threshold", metrics=("pairs", "share"), hue=("side",), labels=LABELS),
        ),
    ],
)
