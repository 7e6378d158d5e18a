"""Section 5.2: can EWC replace the language-model loss when pretrained layers learn to translate?"""

from dataclasses import replace
from itertools import product
from typing import Any, Literal

from pydantic import PositiveFloat, PositiveInt, model_validator

from goodlearner.config.corpora import Monolingual, Parallel
from goodlearner.config.section import Bounds, Grid, Section, with_updates
from goodlearner.core.descriptions.corpora import Cleaned, Encoded, Subwords, Vocabulary
from goodlearner.core.descriptions.data import SIDES, DatasetView, Side
from goodlearner.core.descriptions.models import (
    BackTranslated,
    Decoding,
    Evaluation,
    EwcSpec,
    Fisher,
    InitFrom,
    Model,
    Recipe,
)
from goodlearner.core.descriptions.steps import Step, cached_by_identity
from goodlearner.metrics.bootstrap import change, estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Lines, Table
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

PRETRAINED: dict[str, tuple[Side, ...]] = {"source": ("source",), "target": ("target",), "both": SIDES}
STACKS: dict[Side, Literal["encoder", "decoder"]] = {"source": "encoder", "target": "decoder"}
REGULARIZERS = ("unregularized", "lm", "ewc")
METRICS = ("bleu", "chrf")
# Keys of systems are (name, pretrained sides, depth); a step's key adds its λ and its kind.
BASELINE, BACK_TRANSLATION = ("baseline", "neither", 0), ("back-translation", "neither", 0)


class Settings(Section):
    corpus: Parallel
    source_text: Monolingual
    target_text: Monolingual
    subwords: Subwords
    recipe: Recipe
    language_model_updates: PositiveInt | None = None
    back_translation_updates: PositiveInt | None = None
    back_translation_size: PositiveInt | None = None
    pretrained: Grid[Literal["source", "target", "both"]] = ["source", "target", "both"]
    depth: PositiveInt
    depths: Bounds
    lambdas: Grid[PositiveFloat]
    lm_weights: Grid[PositiveFloat] = [1.0]
    valid_size: PositiveInt | None = None
    decoding: Decoding

    @model_validator(mode="after")
    def parts_fit_together(self) -> "Settings":
        if self.corpus.languages != self.source_text.languages + self.target_text.languages:
            raise ValueError(
                f"`source_text` and `target_text` must be in {' and '.join(self.corpus.languages)}"
            )
        if max(self.depth, *self.depths) > self.recipe.layers:
            raise ValueError(f"`depth` and `depths` cannot exceed the recipe's {self.recipe.layers} layers")
        return self

    @cached_by_identity
    def monolingual(self, side: Side) -> Encoded:
        corpus: Cleaned = self.source_text if side == "source" else self.target_text
        return Encoded.alone(replace(corpus, disjoint_from=self.corpus), self.subwords)

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.monolingual(side).vocabularies[0] for side in SIDES]

    def parallel(self, split: str) -> DatasetView:
        return DatasetView.of(
            Encoded.of(self.corpus, *self.vocabularies), split, self.valid_size if split == "valid" else None
        )


def language_model(settings: Settings, side: Side, depth: int, seed: int) -> Model:
    ids, recipe = settings.monolingual(side), with_updates(settings.recipe, settings.language_model_updates)
    recipe = replace(recipe, layers=depth, select_by="loss", checkpoint="best", keep_best=1)
    return Model(
        (DatasetView.of(ids, "train"),), (DatasetView.of(ids, "valid", settings.valid_size),), recipe, seed
    )


def translator(settings: Settings, seed: int, *parents: InitFrom) -> Model:
    return Model((settings.parallel("train"),), (settings.parallel("valid"),), settings.recipe, seed, parents)


def with_back_translation(settings: Settings, seed: int) -> Model:
    baseline = translator(settings, seed)
    backwards = replace(
        baseline, train=(baseline.train[0].reversed(),), valid=(baseline.valid[0].reversed(),)
    )
    text = DatasetView.of(settings.monolingual("target"), "train", settings.back_translation_size)
    name, languages = f"{settings.target_text.name}-back-translated", settings.corpus.languages
    synthetic = Encoded.of(
        BackTranslated(name, languages, backwards, text, settings.decoding), *settings.vocabularies
    )
    recipe = with_updates(settings.recipe, settings.back_translation_updates)
    return replace(baseline, train=(*baseline.train, DatasetView.of(synthetic, "train")), recipe=recipe)


def pretrained(
    settings: Settings, side: Side, depth: int, regularizer: str, strength: float, seed: int
) -> InitFrom:
    model, valid = language_model(settings, side, depth, seed), settings.parallel("valid")
    fisher = Fisher(model, (DatasetView(valid.ids, "valid", None, valid.language(side)),))
    ewc = EwcSpec(fisher, strength) if regularizer == "ewc" else None
    return InitFrom(model, STACKS[side], ewc=ewc, lm_weight=strength if regularizer == "lm" else 0.0)


def candidates(settings: Settings, system: tuple[str, str, int], seed: int) -> dict[float, Model]:
    """Return a system's models by their λ or their weight of the LM loss, which is 0 if there is none to
    choose.
    """
    name, sides, depth = system
    if system == BACK_TRANSLATION:
        return {0.0: with_back_translation(settings, seed)}
    return {
        strength: translator(
            settings,
            seed,
            *(pretrained(settings, side, depth, name, strength, seed) for side in PRETRAINED.get(sides, ())),
        )
        for strength in {"ewc": settings.lambdas, "lm": settings.lm_weights}.get(name, [0.0])
    }


def steps_for(settings: Settings, systems: list[tuple[str, str, int]], seed: int) -> Steps:
    steps: dict[Any, Step] = {}
    tests = (("test", settings.parallel("test")),)
    for system in systems:
        for strength, model in candidates(settings, system, seed).items():
            steps[system, strength, "model"] = model
            steps[system, strength, "test"] = Evaluation(
                model, tests, settings.decoding, METRICS, ("chosen", "ensemble")
            )
    return steps


def chosen(settings: Settings, summaries: Summaries) -> dict[tuple[str, str, int], float]:
    """Return each system's λ with the best validation score."""
    validated: dict[tuple[str, str, int], dict[float, float]] = {}
    for (system, strength, kind), summary in summaries.items():
        if kind == "model":
            validated.setdefault(system, {})[strength] = settings.recipe.tested_checkpoint_score(
                summary["curve"]
            )
    return {system: max(scores, key=scores.__getitem__) for system, scores in validated.items()}


def all_systems(settings: Settings, seed: int) -> Steps:
    fine_tuned = [(name, sides, settings.depth) for name, sides in product(REGULARIZERS, settings.pretrained)]
    return steps_for(settings, [BASELINE, BACK_TRANSLATION, *fine_tuned], seed)


def quality(settings: Settings, summaries: Summaries) -> Rows:
    for system, strength in chosen(settings, summaries).items():
        for checkpoint, name in [("chosen", "best"), ("ensemble", "ensemble")]:
            values = estimates(Scored.of(summaries[system, strength, "test"], checkpoint=checkpoint), METRICS)
            keys = {"system": system[0], "pretrained": system[1], "checkpoint": name}
            if system[0] == "ewc":
                values["lambda"] = strength
            elif system[0] == "lm" and len(settings.lm_weights) > 1:
                values["lm_weight"] = strength
            yield keys, values


def depth_sweep(settings: Settings, seed: int) -> Steps:
    return steps_for(settings, [BASELINE, *(("ewc", "source", depth) for depth in settings.depths)], seed)


def quality_by_depth(settings: Settings, summaries: Summaries) -> Rows:
    baseline = estimates(Scored.of(summaries[BASELINE, 0.0, "test"]), ["bleu"])["bleu"]
    for system, strength in chosen(settings, summaries).items():
        values = estimates(Scored.of(summaries[system, strength, "test"]), METRICS)
        if system != BASELINE:
            values["bleu_change"] = change(values["bleu"], baseline)
        for depth in settings.depths if system == BASELINE else [system[2]]:
            yield {"system": system[0], "depth": depth}, values | ({"lambda": strength} if strength else {})


def pretrained_decoders(settings: Settings, seed: int) -> Steps:
    steps = steps_for(settings, [(name, "target", settings.depth) for name in REGULARIZERS], seed)
    return {key: step for key, step in steps.items() if isinstance(step, Model)}


def curves(settings: Settings, summaries: Summaries) -> Rows:
    for system, strength in chosen(settings, summaries).items():
        for point in summaries[system, strength, "model"]["curve"]:
            yield (
                {"system": system[0], "update": point["update"]},
                {key: point[key] for key in ("seconds", "perplexity")},
            )


COLOURS = {"unregularized": 3, "lm": 1, "ewc": 0}
STUDY = Study(
    Settings,
    [
        Target(
            "table_5_1",
            "BLEU by the side that was pretrained",
            all_systems,
            quality,
            Table(("system", "checkpoint"), ("pretrained",), ("bleu",)),
            intervals=METRICS,
        ),
        Target(
            "figure_5_2",
            "EWC on a pretrained encoder",
            depth_sweep,
            quality_by_depth,
            Lines(
                x="depth",
                metrics=("bleu", "bleu_change"),
                hue=("system",),
                colours=COLOURS,
                labels={"depth": "Pretrained layers"},
            ),
            intervals=(*METRICS, "bleu_change"),
        ),
        Target(
            "figure_5_3",
            "convergence with a pretrained decoder",
            pretrained_decoders,
            curves,
            Lines(x="seconds", x_metric=True, metrics=("perplexity",), hue=("system",), colours=COLOURS),
        ),
    ],
)
