"""Beyond the thesis: what makes a model copy names that it has never seen?"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal, get_args

from pydantic import InstanceOf

from goodlearner.config.section import Grid, Section, Share
from goodlearner.core.descriptions.corpora import Encoded
from goodlearner.core.descriptions.data import DatasetView, Substituted
from goodlearner.core.descriptions.models import Evaluation, Model, Recipe
from goodlearner.core.files import read_lines
from goodlearner.core.locations import ROOT
from goodlearner.data.select.copied_names import is_in_a_translation
from goodlearner.engine.methods.builtin import our_methods
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.metrics.scores import sentence_statistics
from goodlearner.report.views import Lines
from goodlearner.studies import entities as names
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

Part = Literal["copying", "made_up_names", "whole_names", "anchored"]  # of the combination
Remedy = Literal["none", "subword_dropout", Part, "combined", "source"]
METRICS = ("bleu", "chrf")
KINDS = ("random", "real")  # of name


class Settings(Section):
    entities: InstanceOf[names.Settings]
    remedies: Grid[Remedy] = list(get_args(Remedy))
    dropout_rate: Share = 0.1
    name_share: Share = 0.5


@cache
def real_names() -> tuple[str, ...]:
    lines = read_lines(ROOT / "resources/names.txt")
    return tuple(name for line in lines if not line.startswith("#") for name in line.split())


def parts_of(remedy: str) -> set[str]:
    name, _, left_out = remedy.partition("_without_")
    return {*get_args(Part)} - {left_out} if name == "combined" else {name}


def recipe_for(parts: set[str], settings: Settings) -> Recipe:
    recipe, transform = settings.entities.recipe, our_methods().transform
    added = []
    if "subword_dropout" in parts:
        added.append(transform("subword_dropout", rate=settings.dropout_rate))
    if "made_up_names" in parts:
        added.append(transform("made_up_names", share=settings.name_share))
    return replace(
        recipe,
        transforms=(*recipe.transforms, *added),
        copying=recipe.copying or "copying" in parts,
        positions="anchored" if "anchored" in parts else recipe.positions,
    )


def test_sets(settings: names.Settings) -> dict[str, Substituted]:
    random = names.substituted(settings)
    return {
        "random": random,
        "real": replace(random, name=f"{settings.corpus.name}-real-names", real_names=real_names()),
    }


def tested(remedies: Iterable[str], settings: Settings, seed: int) -> Steps:
    base = settings.entities
    ids, named = names.training_ids(base), test_sets(base)
    tests = [
        (kind, DatasetView.of(Encoded.of(corpus, *ids.vocabularies), "test"))
        for kind, corpus in named.items()
    ]
    tests.append(("general", names.general_test(base)))
    train, valid = DatasetView.of(ids, "train"), DatasetView.of(ids, "valid", base.valid_size)
    steps: dict[Any, Any] = {
        remedy: Evaluation(
            Model((train,), (valid,), recipe_for(parts_of(remedy), settings), seed),
            tuple(tests),
            replace(base.decoding, whole_names="whole_names" in parts_of(remedy)),
            METRICS,
        )
        for remedy in remedies
    }
    return steps | named


def grid(settings: Settings, seed: int) -> Steps:
    return tested(settings.remedies, settings, seed)


def outputs_of(remedy: str, test: str, settings: Settings, summaries: Summaries) -> Scored:
    """Return a remedy's scores, and on a test of names its hits. The control `source` repeats the source."""
    scored, corpus = Scored.of(summaries[remedy], test), settings.entities.corpus
    answer, columns = "source" if remedy == "source" else "output", {}

    def statistics_of_the_source(metric: str) -> list:
        return sentence_statistics(
            metric, scored["source"], scored["target"], corpus.spoken(corpus.languages[1])
        ).rows

    def hits() -> Iterable[list]:
        cases = zip(summaries[test]["names"], scored[answer], scored["source"], scored["target"], strict=True)
        return ([int(is_in_a_translation(*case)), 1] for case in cases)

    if remedy == "source":
        columns = {
            each: scored.derived(f"source_{each}", partial(statistics_of_the_source, each))
            for each in METRICS
        }
    if test in KINDS:
        columns["accuracy"] = scored.derived(f"{answer}_hits", hits)
        columns["letters"] = list(map(len, summaries[test]["names"]))
    return Scored(scored.columns | columns)


def by_name_length(settings: Settings, summaries: Summaries) -> Rows:
    """Yield each remedy's scores by name length, beside those on the ordinary test set, which show
    its cost.
    """
    for remedy in (key for key in summaries if key not in KINDS):
        outputs = partial(outputs_of, remedy, settings=settings, summaries=summaries)
        general = {f"general_{name}": each for name, each in estimates(outputs("general"), METRICS).items()}
        random, real = map(outputs, KINDS)
        for letters in settings.entities.name_lengths:
            group, real_group = (each.where("letters", letters.__eq__) for each in (random, real))
            values = {"copy_accuracy": estimates(group, ["accuracy"])["accuracy"]} | estimates(group, METRICS)
            if len(real_group):
                values["real_copy_accuracy"] = estimates(real_group, ["accuracy"])["accuracy"]
            yield {"remedy": remedy, "name_length": letters}, values | general | {"sentences": len(group)}


ABLATED = ["combined", *(f"combined_without_{part}" for part in get_args(Part))]
VIEW = Lines(
    x="name_length",
    metrics=("copy_accuracy", "real_copy_accuracy", "general_bleu"),
    hue=("remedy",),
    wrap=3,
    colours={remedy: place for place, remedy in enumerate(get_args(Remedy)[1:])}
    | {remedy: place for place, remedy in enumerate(ABLATED[1:], 1)},
    labels={"name_length": "Letters in the name", "copy_accuracy": "Random names copied (%)"},
)
INTERVALS = ("copy_accuracy", "real_copy_accuracy", *METRICS, "general_bleu", "general_chrf")
STUDY = Study(
    Settings,
    [
        Target(
            "name_remedies",
            "remedies for miscopied names",
            grid,
            by_name_length,
            VIEW,
            intervals=INTERVALS,
            group="remedies",
        ),
        Target(
            "name_ablation",
            "the combined remedy for names without each of its parts",
            partial(tested, ABLATED),
            by_name_length,
            VIEW,
            intervals=INTERVALS,
            group="remedies",
        ),
    ],
    builds_on="entities",
)
