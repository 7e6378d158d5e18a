"""Section 4.2: does quality depend on the training pairs that are most like the test domain?"""

from dataclasses import replace
from itertools import product
from typing import Literal, get_args

from pydantic import PositiveInt

from goodlearner.config.corpora import Parallel
from goodlearner.config.section import Bounds, Grid, Section
from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.descriptions.data import (
    SIDES,
    CorpusStatistics,
    DatasetView,
    LeastSimilar,
    RandomControl,
    Ranking,
    Side,
)
from goodlearner.core.descriptions.models import Decoding, Evaluation, Model, Recipe
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.metrics.unigrams import top_k_divergence
from goodlearner.report.views import Lines
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

Method = Literal["random", "lm", "lm_per_token", "tfidf"]
CONTROL = "_control"
Filter = tuple[str, Side, int]  # method, side, pairs removed
METRICS = ("bleu", "chrf", "length_ratio")
TOP_SUBWORDS = (100, 1000, 10_000)
LENGTHS_SHOWN = 0.99  # of the test set


class Settings(Section):
    corpus: Parallel
    subwords: Subwords
    methods: Grid[Method]
    removed: Bounds
    controls: list[Method] = []
    recipe: Recipe
    valid_size: PositiveInt | None = None
    decoding: Decoding

    @property
    def ids(self) -> Encoded:
        return Encoded.alone(self.corpus, self.subwords)


def filtered(settings: Settings, seed: int = 0) -> dict[Filter, DatasetView]:
    """Return the training set of each filter.

    Both sides share the random order, and all methods the whole corpus.
    """
    whole = DatasetView.of(settings.ids, "train")
    texts: dict[Filter, DatasetView] = {}
    for method, side, removed in product(settings.methods, SIDES, [0, *settings.removed]):
        ranking = Ranking(settings.ids, method, whole.language(side))
        if method == "random":  # configs from before the controls have one order for all seeds
            ranking = replace(ranking, language=None, seed=seed if settings.controls else 0)
        texts[method, side, removed] = whole.only(LeastSimilar(ranking, removed)) if removed else whole
    return texts


def controls(settings: Settings, seed: int) -> dict[Filter, DatasetView]:
    """Return each method's control, which removes random pairs of the same lengths on the ranked side."""
    return {
        (method + CONTROL, side, removed): (
            text.only(RandomControl(text.keep, side, seed)) if isinstance(text.keep, LeastSimilar) else text
        )
        for (method, side, removed), text in filtered(settings, seed).items()
        if method in settings.controls
    }


def counted(settings: Settings, seed: int) -> dict[str, CorpusStatistics]:
    texts = {text.slug: text for text in filtered(settings, seed).values()} | {
        "test": DatasetView.of(settings.ids, "test")
    }
    return {"census": CorpusStatistics(tuple(texts.items()), unigrams=True, setting="similarity.removed")}


def trained(settings: Settings, seed: int) -> Steps:
    valid, test = (
        DatasetView.of(settings.ids, "valid", settings.valid_size),
        DatasetView.of(settings.ids, "test"),
    )
    evaluations = {
        key: Evaluation(Model((text,), (valid,), settings.recipe, seed), (("test", test),), settings.decoding)
        for key, text in (filtered(settings, seed) | controls(settings, seed)).items()
    }
    return {**evaluations, **counted(settings, seed)}


def keys_of(key: Filter) -> Json:
    return dict(zip(("method", "side", "removed"), key, strict=True))


def quality(settings: Settings, summaries: Summaries) -> Rows:
    for key in (key for key in summaries if key != "census"):
        yield keys_of(key), estimates(Scored.of(summaries[key]), METRICS)


def censuses(settings: Settings, summaries: Summaries) -> list[tuple[Filter, Json]]:
    return [(key, summaries["census"]["texts"][text.slug]) for key, text in filtered(settings).items()]


def lengths(settings: Settings, summaries: Summaries) -> Rows:
    """Yield the length histogram of each filtered corpus, and the test set's scaled up to the same size."""
    test = summaries["census"]["texts"]["test"]
    in_test = test["target"]["lengths"]
    longest = next(
        at for at in range(len(in_test)) if sum(in_test[: at + 1]) >= LENGTHS_SHOWN * test["pairs"]
    )
    curves = {}
    for (method, side, removed), text in censuses(settings, summaries):
        if removed:
            curves[method, side, removed] = text["target"]["lengths"] + [0] * longest
            curves["test", side, removed] = [count * text["pairs"] / test["pairs"] for count in in_test]
    for key, counts in curves.items():
        for length in range(1, longest + 1):
            yield keys_of(key) | {"length": length}, {"pairs": counts[length]}


def vocabulary_sizes(settings: Settings, summaries: Summaries) -> Rows:
    for (key, text), side in product(censuses(settings, summaries), SIDES):
        language = DatasetView.of(settings.ids, "train").language(side)
        size = sum(count > 0 for count in text[side]["unigrams"])
        yield keys_of(key) | {"language": language}, {"vocabulary_size": size}


def divergences(settings: Settings, summaries: Summaries) -> Rows:
    test = summaries["census"]["texts"]["test"]
    for (key, text), side, top in product(censuses(settings, summaries), SIDES, TOP_SUBWORDS):
        language = DatasetView.of(settings.ids, "train").language(side)
        divergence = top_k_divergence(test[side]["unigrams"], text[side]["unigrams"], top)
        yield keys_of(key) | {"language": language, "top": top}, {"kl": divergence}


BY_REMOVED = Lines(
    x="removed",
    metrics=("bleu",),
    hue=("method",),
    columns="side",
    colours={method + kind: place for kind in ("", CONTROL) for place, method in enumerate(get_args(Method))},
    labels={"side": "Ranked by", "length": "Target subwords", "top": "Most frequent subwords"},
)
STUDY = Study(
    Settings,
    [
        Target(
            "figure_4_12",
            "quality after removing the most similar pairs",
            trained,
            quality,
            BY_REMOVED,
            intervals=METRICS,
        ),
        Target(
            "figure_4_13",
            "target lengths of the filtered corpora",
            counted,
            lengths,
            replace(BY_REMOVED, x="length", metrics=("pairs",), rows="removed", markers=False),
        ),
        Target(
            "figure_4_14",
            "vocabulary sizes of the filtered corpora",
            counted,
            vocabulary_sizes,
            replace(BY_REMOVED, metrics=("vocabulary_size",), rows="side", columns="language"),
        ),
        Target(
            "figure_4_15",
            "divergence of the test set's unigrams from the filtered corpora's",
            counted,
            divergences,
            replace(BY_REMOVED, metrics=("kl",), rows="top", columns="language", dashes="side"),
        ),
    ],
)
