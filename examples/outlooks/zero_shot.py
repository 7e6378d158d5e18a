"""Do modules help to combine what was learned apart?

    ./run zero_shot --config 'plugins=[examples/outlooks/zero_shot.py]'

A plain and a modular model learn German and French, each from and into English, with a tag that names the
target language (Johnson et al., 2017). They are then asked for German into French and back, which they never
saw. Beside that stand the same models in two steps through English, and from English, which they did learn.
"""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

import py3langid
from pydantic import PositiveInt, model_validator

from goodlearner.registry import Registry
from goodlearner.studies.toolkit import (
    Bridged,
    Controllers,
    DatasetView,
    Decoding,
    Encoded,
    Evaluation,
    Gating,
    Model,
    Parallel,
    Points,
    Pooling,
    Recipe,
    Rows,
    Scored,
    Section,
    Share,
    Steps,
    Study,
    Subwords,
    Summaries,
    Target,
    Vocabulary,
    change,
    estimates,
    share_of,
)

DEFAULTS: dict[str, Any] = {
    "corpora": ["multi30k-de", "multi30k-fr"],
    "subwords": {"method": "lossless", "size": 3000},
    "recipe": {
        "width": 96,
        "ffn_width": 256,
        "heads": 4,
        "layers": 2,
        "pre_norm": False,
        "dropout": 0.1,
        "label_smoothing": 0,
        "optimizer": "muon",
        "schedule": "linear",
        "learning_rate": 0.01,
        "warmup": 50,
        "batch_tokens": 1024,
        "updates": 1600,
        "validate_every": 1600,
    },
    "gating": {"budget_weight": 10, "anneal_rate": 1.4e-4},
    "controller": "tok",
    "budget": 0.75,
    "decoding": {"beam": 4, "length_penalty": 1.2},
    "split": "test",
    "test_size": 500,
}
SMOKE = {
    "corpora": ["django-de", "django"],
    "subwords": {"method": "lossless", "size": 500},
    "recipe": DEFAULTS["recipe"] | {"width": 16, "warmup": 2, "updates": 4, "validate_every": 4},
    "decoding": {"beam": 1, "max_length": 8},
    "test_size": 20,
}


class Settings(Section):
    corpora: tuple[Parallel, Parallel]  # whose held-out splits translate the same English sentences
    subwords: Subwords
    recipe: Recipe
    gating: Gating
    controller: Pooling
    budget: Share
    decoding: Decoding
    split: Literal["valid", "test"]
    test_size: PositiveInt

    @model_validator(mode="after")
    def corpora_have_a_common_language(self) -> "Settings":
        Bridged.of(*self.corpora)
        return self

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(sorted({language for corpus in self.corpora for language in corpus.languages}))


def evaluations(settings: Settings, seed: int) -> Steps:
    bridged = Bridged.of(*settings.corpora)
    vocabulary = Vocabulary.of(*settings.corpora, subwords=settings.subwords, tags=settings.languages)

    def both_ways(corpora: tuple, split: str, limit: int | None = None) -> tuple[DatasetView, ...]:
        texts = [
            replace(DatasetView.of(Encoded.of(each, vocabulary), split, limit), tagged=True)
            for each in corpora
        ]
        return (*texts, *(text.reversed() for text in texts))

    def tests(corpora: tuple) -> tuple[tuple[str, DatasetView], ...]:
        """Return the test sets into the two other languages, each under the name of its target."""
        texts = both_ways(corpora, settings.split, settings.test_size)
        return tuple((text.target, text) for text in texts if text.target != bridged.common)

    plain = Model(
        both_ways(settings.corpora, "train"), both_ways(settings.corpora, "valid", 50), settings.recipe, seed
    )
    routing = Controllers("full", settings.controller, "hard", settings.budget, settings.gating)
    steps = {}
    for kind, model in {"plain": plain, "modular": replace(plain, routing=routing)}.items():
        direct = Evaluation(model, tests((bridged,)), settings.decoding, ("bleu", "chrf"))
        steps[kind, "zero-shot"] = direct
        steps[kind, "through English"] = replace(direct, pivot=bridged.common)
        steps[kind, "from English"] = replace(direct, tests=tests(settings.corpora))
    return steps


def are_in(language: str, candidates: tuple[str, ...], scored: Scored) -> list[bool]:
    """Tell for each output whether `language` is the likeliest for it, among those that the model knows."""

    def likeliest(output: str) -> str:
        return str(next(code for code, _ in py3langid.rank(output) if code in candidates))

    return [bool(output) and likeliest(output) == language for output in scored["output"]]


def scores(settings: Settings, summary: dict, language: str) -> dict[str, float]:
    scored = Scored.of(summary, language)
    hits = scored.derived("is_in_language", partial(are_in, language, settings.languages, scored))
    return estimates(scored, ["bleu", "chrf"]) | {"language_accuracy": share_of(hits)}


def rows(settings: Settings, summaries: Summaries) -> Rows:
    for (kind, route), summary in summaries.items():
        for language in summary["checkpoints"]["chosen"]:
            values = scores(settings, summary, language)
            if kind == "modular":
                plain = scores(settings, summaries["plain", route], language)
                values |= {f"{metric}_change": change(values[metric], plain[metric]) for metric in plain}
            yield {"into": language, "route": route, "model": kind}, values


METRICS = ("bleu", "chrf", "language_accuracy")
VIEW = Points(
    x="route",
    metrics=("bleu", "language_accuracy"),
    hue=("model",),
    columns="into",
    labels={"language_accuracy": "Outputs in the right language (%)"},
)
TARGET = Target(
    "zero_shot",
    "translation between two languages that were only learned beside English",
    evaluations,
    rows,
    VIEW,
    intervals=(*METRICS, *(f"{metric}_change" for metric in METRICS)),
)


def register(registry: Registry) -> None:
    def defaults(preset: str) -> dict:
        return DEFAULTS | SMOKE if preset == "smoke" else DEFAULTS

    registry.add_study("zero_shot", lambda: Study(Settings, [TARGET], defaults=defaults))
