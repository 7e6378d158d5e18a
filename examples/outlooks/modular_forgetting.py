"""Does a modular model forget less?

    ./run modular_forgetting --config 'plugins=[examples/outlooks/modular_forgetting.py]'

A plain and a modular model learn some string edits in turn: without protection, with online EWC, and with
replay. They have the same layers, and the modular one only adds its small controllers. Both try the same
strengths, and each takes the one with the best mean accuracy over all edits on validation data.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import Annotated, Any

from pydantic import Field, PositiveFloat, PositiveInt

from goodlearner.registry import Registry
from goodlearner.studies.toolkit import (
    Bin,
    Controllers,
    DatasetView,
    Decoding,
    Encoded,
    Evaluation,
    EwcSpec,
    Fisher,
    Gating,
    Grid,
    InitFrom,
    Model,
    Points,
    Pooling,
    Recipe,
    ReplaySpec,
    Rows,
    Scored,
    Section,
    Share,
    SplitSizes,
    Steps,
    Study,
    Subwords,
    Summaries,
    Target,
    Task,
    Vocabulary,
    change,
    estimates,
    string_corpus,
)

MODELS = ("plain", "modular")

DEFAULTS: dict[str, Any] = {
    "edits": ["push", "pop", "shift", "unshift"],
    "max_length": 12,
    "sizes": {"train": 6000, "valid": 200, "test": 500},
    "recipe": {
        "width": 64,
        "ffn_width": 64,
        "heads": 8,
        "layers": 1,
        "scale_embedding": False,
        "dropout": 0,
        "label_smoothing": 0,
        "optimizer": "muon",
        "schedule": "linear",
        "learning_rate": 0.01,
        "warmup": 20,
        "batch_tokens": 768,
        "updates": 400,
        "validate_every": 400,
        "select_by": "accuracy",
    },
    # The temperature is constant. One that started high again with each edit would scramble the old masks.
    "gating": {"budget_weight": 10, "anneal_rate": 0, "start_temperature": 1},
    "controller": "seq",
    "budget": 0.5,
    "ewc": [10, 300, 10_000],
    "replay": [0.003],
}
SMOKE = {
    "edits": ["push", "pop"],
    "sizes": {"train": 200, "valid": 20, "test": 20},
    "recipe": DEFAULTS["recipe"] | {"width": 16, "warmup": 2, "updates": 4, "validate_every": 4},
    "ewc": [10],
    "replay": [0.1],
}


class Settings(Section):
    edits: Annotated[Grid[Task], Field(min_length=2)]  # in the order of learning
    max_length: PositiveInt
    sizes: SplitSizes
    recipe: Recipe  # for each edit
    gating: Gating
    controller: Pooling
    budget: Share
    ewc: Grid[PositiveFloat]  # values of λ
    replay: Grid[Share]  # shares of the old pairs that are kept


def encoded_edits(settings: Settings) -> dict[str, Encoded]:
    lengths = Bin(0, settings.max_length)
    corpora = {edit: string_corpus(edit, edit, settings.sizes, lengths, [lengths]) for edit in settings.edits}
    vocabulary = Vocabulary.of(*corpora.values(), subwords=Subwords("words"))
    return {edit: Encoded.of(corpus, vocabulary) for edit, corpus in corpora.items()}


def in_turn(stages: list[Model], method: str, strength: float) -> list[Model]:
    """Return the model after each stage, where each starts from the one before it."""
    models = stages[:1]
    for stage in stages[1:]:
        parent = InitFrom(models[-1])
        if method == "ewc":
            *earlier, last = (Fisher(model, model.valid) for model in models)
            parent = replace(parent, ewc=EwcSpec(last, strength, "max", earlier=tuple(earlier)))
        if method == "replay":
            parent = replace(parent, replay=ReplaySpec(tuple(model.train[0] for model in models), strength))
        models.append(replace(stage, parents=(parent,)))
    return models


def evaluations(settings: Settings, seed: int) -> Steps:
    edits, greedy = encoded_edits(settings), Decoding(beam=1, max_length=2 * settings.max_length)
    texts = {
        (split, edit): DatasetView.of(ids, split)
        for split in ("train", "valid", "test")
        for edit, ids in edits.items()
    }
    tests = tuple((f"{split}.{edit}", text) for (split, edit), text in texts.items() if split != "train")
    methods = [("none", 0.0), *product(["ewc"], settings.ewc), *product(["replay"], settings.replay)]
    modular = Controllers("full", settings.controller, "hard", settings.budget, settings.gating)
    steps: dict[tuple, Model | Evaluation] = {}
    for kind, routing in zip(MODELS, (None, modular), strict=True):
        stages = [
            Model((texts["train", edit],), (texts["valid", edit],), settings.recipe, seed, routing=routing)
            for edit in edits
        ]
        for method, strength in methods:
            models = in_turn(stages, method, strength)
            steps[kind, method, strength, "end"] = Evaluation(models[-1], tests, greedy, ("accuracy",))
            steps |= {
                (kind, method, strength, edit): model for edit, model in zip(edits, models, strict=True)
            }
    return steps


def accuracy(summary: dict, split: str, edits: Sequence[str]) -> float:
    return estimates(Scored.joined(summary, [f"{split}.{edit}" for edit in edits]), ["accuracy"])["accuracy"]


def rows(settings: Settings, summaries: Summaries) -> Rows:
    edits = settings.edits
    for method in ("none", "ewc", "replay"):
        old = {}
        for kind in MODELS:
            ends = {
                key[2]: each
                for key, each in summaries.items()
                if key[:2] == (kind, method) and key[3] == "end"
            }
            validation = {strength: accuracy(end, "valid", edits) for strength, end in ends.items()}
            strength = max(validation, key=validation.__getitem__)
            models = [summaries[kind, method, strength, edit] for edit in edits]
            old[kind] = accuracy(ends[strength], "test", edits[:-1])
            values = {
                "old_accuracy": old[kind],
                "new_accuracy": accuracy(ends[strength], "test", edits[-1:]),
                # On validation data. What was never learned cannot be forgotten.
                "learned_accuracy": fmean(model["curve"][-1]["accuracy"] for model in models[:-1]),
                "strength": strength,
                "parameters": models[-1]["parameters"],
            }
            if kind == "modular":
                values["old_change"] = change(old["modular"], old["plain"])
            yield {"method": method, "model": kind}, values


VIEW = Points(
    x="method",
    metrics=("learned_accuracy", "old_accuracy", "new_accuracy"),
    hue=("model",),
    wrap=3,
    labels={
        "learned_accuracy": "Earlier edits, when learned (%)",
        "old_accuracy": "Earlier edits, at the end (%)",
        "new_accuracy": "Last edit (%)",
    },
)
TARGET = Target(
    "modular_forgetting",
    "plain and modular models that learn string edits in turn",
    evaluations,
    rows,
    VIEW,
    intervals=("old_accuracy", "new_accuracy", "old_change"),
)


def register(registry: Registry) -> None:
    def defaults(preset: str) -> dict:
        return DEFAULTS | SMOKE if preset == "smoke" else DEFAULTS

    registry.add_study("modular_forgetting", lambda: Study(Settings, [TARGET], defaults=defaults))
