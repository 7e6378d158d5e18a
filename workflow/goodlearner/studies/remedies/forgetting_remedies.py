"""Beyond the thesis: EWC against the other ways to learn a new task without forgetting the old one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import mean
from typing import Any, Literal, get_args

from pydantic import InstanceOf, PositiveFloat, PositiveInt, ValidationInfo, field_validator, model_validator

from goodlearner.config.section import Grid, Section, with_changes, with_updates
from goodlearner.core.descriptions.data import Bin, DatasetView, InBins
from goodlearner.core.descriptions.models import (
    Evaluation,
    EwcSpec,
    Fisher,
    FreezingSpec,
    InitFrom,
    Model,
    ReplaySpec,
)
from goodlearner.core.files import Json
from goodlearner.data.read.string_edits import LABEL_TOKENS
from goodlearner.engine.methods.builtin import our_methods
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Table, TradeOffs
from goodlearner.studies import consolidation as alphabets
from goodlearner.studies import multilingual as languages
from goodlearner.studies import strings as edits
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target, training_seconds
from goodlearner.studies.string_tasks import exact_matches, model_of

Method = Literal["ewc", "l2", "synaptic_intelligence", "distillation", "replay", "ewc_replay", "modules"]
Task = Literal["copy", "reverse", "chain", "translation"]
SHARES: tuple[Method, ...] = ("replay", "modules")  # the methods whose strength is a share
SPLITS = ("valid", "test")


class Settings(Section):
    tasks: Grid[Task] = list(get_args(Task))
    strengths: dict[Method, list[PositiveFloat]]
    task_strengths: dict[Task, dict[Method, list[PositiveFloat]]] = {}
    replay_share: PositiveFloat = 0.01  # beside EWC
    chain_recipe_changes: Json = {}
    chain_updates: dict[str, PositiveInt] = {}  # for an edit that needs more than the recipe's
    joint_weight: PositiveFloat = 1.0  # of the new languages
    valid_size: PositiveInt | None = None
    strings: InstanceOf[edits.Settings]
    consolidation: InstanceOf[alphabets.Settings]
    multilingual: InstanceOf[languages.Settings]

    @field_validator("strings")
    @classmethod
    def with_own_training(cls, shared: edits.Settings, info: ValidationInfo) -> edits.Settings:
        return shared.model_copy(
            update={"recipe": with_changes(shared.recipe, info.data.get("chain_recipe_changes", {}), info)}
        )

    @model_validator(mode="after")
    def shares_fit(self) -> "Settings":
        grids = (self.strengths, *self.task_strengths.values())
        shares = [share for grid in grids for name in SHARES for share in grid.get(name, [])]
        if max([self.replay_share, *shares]) > 1:
            raise ValueError(
                "`replay_share` and the strengths of `replay` and `modules` are shares, of at most 1"
            )
        return self

    @model_validator(mode="after")
    def edits_exist(self) -> "Settings":
        if not set(self.chain_updates) <= set(get_args(edits.Task)):
            raise ValueError(f"`chain_updates` takes the edits {', '.join(get_args(edits.Task))}")
        return self

    def variants(self, task: Task) -> list[tuple[str, float]]:
        grids = self.strengths | self.task_strengths.get(task, {})
        return [
            ("none", 0.0),
            *((method, each) for method, grid in grids.items() for each in sorted(set(grid))),
        ]


@dataclass(frozen=True)
class Curriculum:
    """Tasks that are learned in turn. Each stage is the plain model of one task, without its parent."""

    stages: list[Model]
    tests: list[list[DatasetView]]  # for each stage
    template: Evaluation
    continues: bool  # the optimiser, as in section 5.3
    fisher_texts: list[tuple[DatasetView, ...]]
    joint_weight: float = 1.0  # of the later stages' texts, which a large first one would swamp

    def tested(self, model: Model, splits: Sequence[str], limit: int | None) -> Evaluation:
        tests = tuple(
            (
                f"{split}.{stage}.{at}",
                text if split == "test" else replace(text, split=split, keep=None, limit=limit),
            )
            for split in splits
            for stage, texts in enumerate(self.tests)
            for at, text in enumerate(texts)
        )
        return replace(self.template, model=model, tests=tests, checkpoints=("chosen",))

    def joint(self) -> Model:
        """Return the model that trains on all tasks from the start, with the updates of all stages."""
        first, updates = self.stages[0], [stage.recipe.updates for stage in self.stages]
        train, valid = (
            tuple(dict.fromkeys(text for stage in self.stages for text in getattr(stage, split)))
            for split in ("train", "valid")
        )
        train = tuple(
            text if text in first.train else replace(text, weight=self.joint_weight) for text in train
        )
        recipe = with_updates(first.recipe, sum(filter(None, updates)) if all(updates) else None)
        return replace(
            first,
            train=train,
            valid=valid,
            recipe=replace(recipe, checkpoint="last", validate_every=recipe.updates or recipe.validate_every),
        )


def curriculum(settings: Settings, task: str, seed: int) -> Curriculum:
    if task == "translation":
        direction, own = languages.Direction(settings.multilingual, False, seed), settings.multilingual
        groups = [("high", own.high, own.updates.joint), ("low", own.low, own.updates.fine_tuning)]
        systems = [
            direction.system(direction.arrow(name), corpora, updates) for name, corpora, updates in groups
        ]
        tests = [
            [direction.text(each, "test", False, own.test_size) for each in corpora]
            for _, corpora, _ in groups
        ]
        fisher = tuple(direction.text(each, "valid", False, own.fisher_size) for each in own.high)
        return Curriculum(
            [each.model for each in systems],
            tests,
            direction.evaluation(systems[0]),
            True,
            [fisher],
            settings.joint_weight,
        )
    if task == "chain":
        bin, corpora = edits.train_bin(settings.strings), [*edits.corpora(settings.strings).values()]
        keep, longest = InBins("source", (Bin(bin.low + LABEL_TOKENS, bin.high + LABEL_TOKENS),)), bin.high
        recipe = replace(settings.strings.recipe, checkpoint="last")
        recipes = [with_updates(recipe, settings.chain_updates.get(edit)) for edit in settings.strings.tasks]
    else:
        own_strings = settings.consolidation
        corpora, keep, longest = (
            [*alphabets.corpora(own_strings, task).values()],
            None,
            own_strings.max_length,
        )
        recipes = [own_strings.recipe, with_updates(own_strings.recipe, own_strings.fine_tuning_updates)]
    stages = [model_of([ids], recipe, seed) for ids, recipe in zip(corpora, recipes, strict=True)]
    tests = [[replace(DatasetView.of(ids, "test"), keep=keep)] for ids in corpora]
    return Curriculum(
        stages, tests, exact_matches(stages[0], {}, longest), task != "chain", [each.valid for each in stages]
    )


def with_regularizer(model: Model, name: str, strength: float) -> Model:
    added = our_methods().regularizer(name, strength=strength)
    return replace(model, recipe=replace(model.recipe, regularizers=(*model.recipe.regularizers, added)))


def in_turn(settings: Settings, course: Curriculum, method: str, strength: float) -> list[Model]:
    """Return the model after each stage, under one method.

    The first model is the same for all methods. Synaptic intelligence watches its training, and changes
    nothing.
    """
    models = [with_regularizer(course.stages[0], "synaptic_intelligence", 0.0)]
    for stage in course.stages[1:]:
        fishers = tuple(Fisher(*each) for each in zip(models, course.fisher_texts, strict=False))
        old = tuple(text for each in models for text in each.train)
        parent = InitFrom(
            models[-1],
            continues=course.continues,
            ewc=EwcSpec(fishers[-1], strength, "max", earlier=fishers[:-1]) if "ewc" in method else None,
            replay=ReplaySpec(old, strength if method == "replay" else settings.replay_share)
            if "replay" in method
            else None,
            freezing=FreezingSpec(fishers, strength) if method == "modules" else None,
        )
        recipe = replace(
            stage.recipe,
            checkpoint="last",
            validate_every=stage.recipe.updates or stage.recipe.validate_every,
        )
        child = replace(stage, recipe=recipe, parents=(parent,))
        models.append(
            with_regularizer(child, method, strength) if method in our_methods().regularizers else child
        )
    return models


def chains(settings: Settings, seed: int) -> Iterator[tuple[tuple[str, float, str], Curriculum, list[Model]]]:
    for task in settings.tasks:
        if len((course := curriculum(settings, task, seed)).stages) > 1:
            for method, strength in settings.variants(task):
                yield (method, strength, task), course, in_turn(settings, course, method, strength)
            yield ("joint", 0.0, task), course, [course.joint()]


def final_models(settings: Settings, seed: int) -> Steps:
    return {
        key: course.tested(models[-1], SPLITS, settings.valid_size)
        for key, course, models in chains(settings, seed)
    }


def by_stage(summary: Json, split: str) -> list[list[str]]:
    """Return the names of each stage's test sets in a split."""
    stages: dict[str, list[str]] = {}
    for name in (name for name in summary["checkpoints"]["chosen"] if name.startswith(split)):
        stages.setdefault(name.split(".")[1], []).append(name)
    return list(stages.values())


def old_and_new(summary: Json, split: str) -> dict[str, Scored]:
    *old, new = by_stage(summary, split)
    return {
        "old": Scored.joined(summary, [name for names in old for name in names]),
        "new": Scored.joined(summary, new),
    }


def main_metric(task: str) -> str:
    return "chrf" if task == "translation" else "accuracy"


def trade_offs(settings: Settings, summaries: Summaries) -> Rows:
    for (method, strength, task), summary in summaries.items():
        for test_set, scored in old_and_new(summary, "test").items():
            keys = {"method": method, "strength": strength, "task": task, "test_set": test_set}
            yield keys, estimates(scored, languages.METRICS if task == "translation" else ["accuracy"])


def every_stage(settings: Settings, seed: int) -> Steps:
    steps: dict[Any, Any] = {(*key, "end"): each for key, each in final_models(settings, seed).items()}
    for key, course, models in chains(settings, seed):
        steps |= {(*key, "model", at): model for at, model in enumerate(models)}
        # Each edit just after it was learned, for the backward transfer.
        for at, model in enumerate(models[:-1] if key[2] == "chain" else []):
            steps[(*key, "learned", at)] = replace(course, tests=course.tests[at : at + 1]).tested(
                model, ["test"], None
            )
    return steps


def chosen_strengths(summaries: Summaries) -> dict[tuple[str, str], float]:
    """Choose each method's strength on validation data: the one that is best for the worse task.

    Each task's score is taken as a share of the best that any model got on it.
    """
    scores = {
        key[:3]: [scored.score(main_metric(key[2])) for scored in old_and_new(summary, "valid").values()]
        for key, summary in summaries.items()
        if key[3] == "end"
    }

    def validation_score(key: tuple) -> list[float]:
        best = (max(each[at] for other, each in scores.items() if other[2] == key[2]) for at in range(2))
        return sorted(own / max(top, 1e-9) for own, top in zip(scores[key], best, strict=True))

    pairs = dict.fromkeys((method, task) for method, _, task in scores)
    return {pair: max((key for key in scores if key[::2] == pair), key=validation_score)[1] for pair in pairs}


def costs(settings: Settings, summaries: Summaries) -> Rows:
    for (method, task), strength in chosen_strengths(summaries).items():
        key, metric = (method, strength, task), main_metric(task)
        end, models = (
            summaries[(*key, "end")],
            [each for own, each in summaries.items() if own[:4] == (*key, "model")],
        )
        values = {"strength": strength} | {
            name: each.score(metric) for name, each in old_and_new(end, "test").items()
        }
        values["training_seconds"] = sum(map(training_seconds, models[1:] or models))
        values["memory"] = 100 * models[-1].get("values_kept", 0) / models[-1]["parameters"]
        values["old_data"] = 100 * {"replay": strength, "ewc_replay": settings.replay_share, "joint": 1}.get(
            method, 0
        )
        if task == "chain":
            final = [Scored.joined(end, names).score(metric) for names in by_stage(end, "test")]
            learned = [
                Scored.joined(each).score(metric)
                for own, each in summaries.items()
                if own[:4] == (*key, "learned")
            ]
            values |= {"mean_accuracy": mean(final), "worst_accuracy": min(final)}
            values |= {"backward_transfer": mean(final[: len(learned)]) - mean(learned)} if learned else {}
        yield {"task": task, "method": method}, values


VIEW = TradeOffs(
    x="test_set",
    metrics=("accuracy", "chrf"),
    hue=("method",),
    columns="task",
    wrap=2,
    along="strength",
    colours={method: place for place, method in enumerate(get_args(Method))},
)
STUDY = Study(
    Settings,
    [
        Target(
            "forgetting_remedies",
            "old against new quality, for each method's strengths",
            final_models,
            trade_offs,
            VIEW,
            intervals=("accuracy", *languages.METRICS),
            group="remedies",
        ),
        Target(
            "forgetting_costs",
            "each method at the strength chosen on validation data, and what it costs",
            every_stage,
            costs,
            Table(("task", "method"), ("metric",)),
        ),
    ],
    builds_on=("strings", "consolidation", "multilingual"),
)
