"""Section 6.3: modular Transformers against chapter 5's multilingual baselines."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from statistics import mean
from typing import Any, NamedTuple, get_args

from pydantic import InstanceOf, ValidationInfo, field_validator, model_validator

from goodlearner.config.section import Grid, Section, Shares, check_ffn_modules, with_changes
from goodlearner.core.descriptions.models import Evaluation
from goodlearner.core.descriptions.routing import Blocks, Controllers, Gating, Pooling
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Estimate, change, estimates
from goodlearner.metrics.mask_samples import selection_of, task_entropies
from goodlearner.metrics.masks import modules_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.metrics.significance import bleu_p_value
from goodlearner.report.views import Heatmaps, Lines, Table
from goodlearner.studies import multilingual as baselines
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

MANY_TO_ONE, ONE_TO_MANY, MANY_TO_MANY = "many-to-one", "one-to-many", "many-to-many"
ONE_WAY = (MANY_TO_ONE, ONE_TO_MANY)


class Settings(Section):
    # Where this chapter's models, the plain ones too, depart from those of `multilingual`.
    recipe_changes: Json = {}
    updates: baselines.Updates = baselines.Updates()
    multilingual: InstanceOf[baselines.Settings]
    gating: Gating
    blocks: Grid[Blocks]
    budgets: dict[Pooling, Shares]  # an empty list leaves a controller out

    @field_validator("multilingual")
    @classmethod
    def with_own_training(cls, shared: baselines.Settings, info: ValidationInfo) -> baselines.Settings:
        own = info.data.get("updates", baselines.Updates()).model_dump(exclude_none=True)
        recipe = with_changes(shared.recipe, info.data.get("recipe_changes", {}), info)
        return shared.model_copy(update={"recipe": recipe, "updates": shared.updates.model_copy(update=own)})

    @model_validator(mode="after")
    def fits_the_baselines(self) -> "Settings":
        check_ffn_modules(self.multilingual.recipe, self.gating)
        if not self.controllers:
            raise ValueError("`budgets` must hold at least one value")
        return self

    @property
    def controllers(self) -> list[Pooling]:
        return [controller for controller, budgets in self.budgets.items() if budgets]

    def direction(self, setting: str, seed: int = 0) -> baselines.Direction:
        return baselines.Direction(self.multilingual, setting == ONE_TO_MANY, seed)


class Variant(NamedTuple):
    """A row of the tables, whose budget is still to be chosen. Without `blocks`, the plain baseline."""

    setting: str
    controller: Pooling | None = None
    blocks: Blocks | None = None


def variants(settings: Settings, setting: str) -> list[Variant]:
    modular = (Variant(setting, *pair) for pair in product(settings.controllers, settings.blocks))
    return [Variant(setting), *modular]


def baseline(settings: Settings, setting: str, seed: int) -> Evaluation:
    if setting != MANY_TO_MANY:
        direction = settings.direction(setting, seed)
        return direction.evaluation(direction.joint())
    into, out_of = (baseline(settings, each, seed) for each in ONE_WAY)
    train, valid = (
        tuple(replace(text, tagged=True) for each in (into, out_of) for text in getattr(each.model, split))
        for split in ("train", "valid")
    )
    tests = tuple((name, replace(text, tagged=True)) for name, text in into.tests + out_of.tests)
    return replace(into, model=replace(into.model, train=train, valid=valid), tests=tests)


def candidates(settings: Settings, wanted: list[Variant], seed: int) -> dict[tuple[Variant, Any], Evaluation]:
    """Return the evaluations to choose from, by variant and budget. A baseline's budget is None."""
    evaluations: dict[tuple[Variant, Any], Evaluation] = {}
    for variant in wanted:
        plain = baseline(settings, variant.setting, seed)
        if not (variant.blocks and variant.controller):
            evaluations[variant, None] = plain
            continue
        for budget in settings.budgets[variant.controller]:
            routing = Controllers(variant.blocks, variant.controller, "hard", budget, settings.gating)
            model = replace(plain.model, routing=routing)
            evaluations[variant, budget] = replace(plain, model=model, checkpoints=("chosen",))
    return evaluations


def for_choosing(evaluations: dict[Any, Evaluation]) -> dict[tuple[str, Any], Step]:
    steps: dict[tuple[str, Any], Step] = {("model", key): each.model for key, each in evaluations.items()}
    return steps | {("translations", key): each for key, each in evaluations.items()}


def chosen(settings: Settings, summaries: Summaries, variant: Variant) -> tuple[Variant, Any]:
    """Return the key of a variant's candidate with the best validation score."""
    recipe = settings.multilingual.recipe
    keys = [key for kind, key in summaries if kind == "model" and key[0] == variant]
    return max(keys, key=lambda key: recipe.tested_checkpoint_score(summaries["model", key]["curve"]))


def one_way_grids(settings: Settings, seed: int) -> Steps:
    wanted = [each for setting in ONE_WAY for each in variants(settings, setting)]
    return for_choosing(candidates(settings, wanted, seed))


def by_budget(settings: Settings, summaries: Summaries) -> Rows:
    """Yield each model's selection and BLEU, which is over the test sets of all languages together."""
    for variant, budget in (key for kind, key in summaries if kind == "translations"):
        summary = summaries["translations", (variant, budget)]
        plain = estimates(
            Scored.joined(summaries["translations", (Variant(variant.setting), None)]), ["bleu"]
        )
        quality = estimates(Scored.joined(summary), ["bleu"])
        if variant.blocks:
            selection = mean(each.selection for each in modules_of(summary["checkpoints"]["chosen"].values()))
            keys = {"setting": variant.setting, "blocks": variant.blocks, "controller": variant.controller}
            quality["bleu_change"] = change(quality["bleu"], plain["bleu"])
            yield (
                keys | {"budget": budget},
                quality | {"selection": Estimate(selection, partial(selection_of, summary))},
            )
            continue
        for controller, each in (
            (name, each) for name, budgets in settings.budgets.items() for each in budgets
        ):
            keys = {
                "setting": variant.setting,
                "blocks": "baseline",
                "controller": controller,
                "budget": each,
            }
            yield keys, quality | {"selection": 1.0}


def table_rows(setting: str, settings: Settings) -> Iterator[tuple[int, Variant]]:
    """Number the multilingual systems of a table. They follow the bilingual ones, as in the thesis."""
    rows = variants(settings, setting) + variants(settings, MANY_TO_MANY)
    return enumerate(rows, len(settings.multilingual.corpora) + 1)


def all_systems(setting: str, settings: Settings, seed: int) -> Steps:
    direction, corpora = settings.direction(setting, seed), settings.multilingual.corpora
    bilingual = {
        number: direction.evaluation(direction.bilingual(each)) for number, each in enumerate(corpora, 1)
    }
    evaluations = candidates(settings, [variant for _, variant in table_rows(setting, settings)], seed)
    return baselines.with_comet(settings.multilingual, {**bilingual, **evaluations}) | for_choosing(
        evaluations
    )


def scores(setting: str, settings: Settings, summaries: Summaries) -> Rows:
    direction = settings.direction(setting)
    tests = [direction.test_name(each) for each in settings.multilingual.corpora]
    for number, test in enumerate(tests, 1):
        yield {"system": number, "direction": test}, baselines.all_scores(summaries, number, test)
    for (number, variant), test in product(table_rows(setting, settings), tests):
        key = chosen(settings, summaries, variant)
        values = baselines.all_scores(summaries, key, test)
        if variant.blocks:
            keys = (key, (Variant(variant.setting), None))
            modular, plain = (Scored.of(summaries["translations", each], test) for each in keys)
            values |= {"budget": key[1], "p_value": bleu_p_value(modular, plain)}
        yield {"system": number, "direction": test}, values


def score_table(setting: str, settings: Settings) -> Table:
    direction = settings.direction(setting)
    names = [direction.bilingual(corpus).name for corpus in settings.multilingual.corpora]
    for _, variant in table_rows(setting, settings):
        languages = "all→all" if variant.setting == MANY_TO_MANY else direction.arrow("all")
        names.append(" ".join(filter(None, [languages, variant.controller, variant.blocks])))
    numbered = {str(number): f"{number}: {name}" for number, name in enumerate(names, 1)}
    return Table(
        ("system",), ("direction", "metric"), ("bleu", "comet", "comet_qe"), numbered, beside="budget"
    )


def inspected(settings: Settings, setting: str) -> Variant:
    """Return the variant whose modules are shown, which is the tables' first modular row."""
    return variants(settings, setting)[1]


def inspected_models(settings: Settings, seed: int) -> Steps:
    return for_choosing(candidates(settings, [inspected(settings, setting) for setting in ONE_WAY], seed))


def each_module(metrics: tuple[str, ...], settings: Settings, summaries: Summaries) -> Rows:
    for setting in reversed(ONE_WAY):
        summary = summaries["translations", chosen(settings, summaries, inspected(settings, setting))]
        modules = modules_of(summary["checkpoints"]["chosen"].values())
        for module, (_, information) in zip(modules, task_entropies(summary), strict=True):
            keys = {
                "setting": setting,
                "block_type": module.block_type,
                "layer": module.layer,
                "module": module.index,
            }
            estimate = {"mutual_information": Estimate(module.mutual_information, information.copy, True)}
            yield keys, {metric: estimate.get(metric, getattr(module, metric)) for metric in metrics}


def systems_table(name: str, setting: str) -> Target:
    title = f"{setting} translation; † differs from the plain model at p < 0.05"
    return Target(
        name, title, partial(all_systems, setting), partial(scores, setting), partial(score_table, setting)
    )


def budget_figure(name: str, title: str, *metrics: str) -> Target:
    colours = {blocks: place for place, blocks in enumerate(get_args(Blocks))}
    view = Lines(
        x="budget",
        metrics=metrics,
        hue=("blocks",),
        dashes="controller",
        columns="setting",
        colours=colours,
    )
    return Target(name, title, one_way_grids, by_budget, view, intervals=("bleu", "bleu_change", "selection"))


def module_figure(name: str, title: str, *metrics: str) -> Target:
    labels = {"module": "The first seed's modules, in increasing order"}
    view = Heatmaps(x="module", y=("block_type", "layer"), metrics=metrics, columns="setting", labels=labels)
    return Target(
        name, title, inspected_models, partial(each_module, metrics), view, intervals=("mutual_information",)
    )


STUDY = Study(
    Settings,
    [
        systems_table("table_6_1", MANY_TO_ONE),
        systems_table("table_6_2", ONE_TO_MANY),
        budget_figure("figure_6_7", "multilingual quality under a module budget", "bleu", "bleu_change"),
        budget_figure("figure_6_8", "active modules under a module budget", "selection"),
        module_figure("figure_6_9", "each module's selection entropy", "entropy"),
        module_figure("figure_6_10", "how often each module is active", "selection"),
        module_figure(
            "figure_6_11", "what each module tells about the language", "task_entropy", "mutual_information"
        ),
    ],
    builds_on="multilingual",
)
