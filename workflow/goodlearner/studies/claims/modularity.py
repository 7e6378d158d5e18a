"""Chapter 6's claims."""

from collections.abc import Iterator
from dataclasses import replace

from goodlearner.core.descriptions.routing import Controllers
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Sample, average, exactly, highest, sample_of
from goodlearner.metrics.mask_samples import selection_of, task_entropies
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.labels import label
from goodlearner.report.published import published_values
from goodlearner.studies import modular_translation as modular
from goodlearner.studies.base import Summaries
from goodlearner.studies.claims.verdicts import (
    MARGIN,
    Baseline,
    Claim,
    Condition,
    Finding,
    Tally,
    percent_of,
    some,
)
from goodlearner.studies.modular_strings import TESTED_SOFT
from goodlearner.studies.modular_translation import ONE_WAY, Variant

BUDGET, MOST_ACTIVE, MOST_INFORMATION = 0.5, 65, 10
TABLES = ("table_6_1", "table_6_2")
FFN_ROWS, ATTENTION_ROWS = (7, 10), (8, 11)  # of the thesis's tables


def active_share(evaluation: Json) -> Sample:
    return 100 * selection_of(evaluation)


def task_information(evaluation: Json) -> Iterator[Sample]:
    """Each module's I(task; mask), in percent of H(task)."""
    return (percent_of(information, task) for task, information in task_entropies(evaluation))


def score(metric: str, summaries: Summaries, variant: Variant, budget: float | None = None) -> Sample:
    return sample_of(Scored.joined(summaries[variant, budget]), metric, variant.setting)


def plain_models(summaries: Summaries) -> Iterator[Baseline]:
    for setting in ONE_WAY:
        yield Baseline(
            f"the plain {setting} model", Scored.joined(summaries[Variant(setting), None]).score("bleu")
        )


def hard_samples_suit_better(_: object, summaries: Summaries) -> Iterator[Condition]:
    accuracy = {key: sample_of(Scored.joined(each), "accuracy") for key, each in summaries.items()}
    soft = [each for each in accuracy if isinstance(each, Controllers) and each.sampling == "soft"]
    for blocks in ("attn", "full"):
        pairs = [(replace(each, sampling="hard"), each) for each in soft if each.blocks == blocks]
        pairs = some(
            (pair for pair in pairs if pair[0] in accuracy), f"hard and soft `{blocks}` models of one budget"
        )
        gap = average(accuracy[hard] - accuracy[own] for hard, own in pairs)
        yield Condition(f"hard minus soft samples for {blocks}, in points", gap, above=0)
        some((own for _, own in pairs if (own, TESTED_SOFT) in accuracy), "`modular_strings.soft_test`")
        gap = average(accuracy[hard] - accuracy[own, TESTED_SOFT] for hard, own in pairs)
        yield Condition("the same, with those tested soft", gap, above=0)


def pruning_is_cheap(_: object, summaries: Summaries, metric: str = "bleu") -> Iterator[Condition | Baseline]:
    """Only under `full` is every module one that can be switched off."""
    pruned = some(
        (variant for variant, budget in summaries if budget == BUDGET and variant.blocks == "full"),
        f"`full` model of budget {BUDGET}",
    )
    yield from plain_models(summaries)
    active = highest(active_share(summaries[variant, BUDGET]) for variant in pruned)
    yield Condition("active modules in the fullest model, in %", active, below=MOST_ACTIVE, is_share=True)
    plain = average(score(metric, summaries, Variant(variant.setting)) for variant in pruned)
    gated = average(score(metric, summaries, variant, BUDGET) for variant in pruned)
    effect = f"modular minus plain, in % of {label(metric)}"
    yield Condition(effect, percent_of(gated - plain, plain), above=-MARGIN)


def no_specialisation(
    _: object, strings: Summaries, settings: modular.Settings, inspected: Summaries
) -> Iterator[Finding]:
    variants = (modular.inspected(settings, setting) for setting in ONE_WAY)
    translation = [inspected["translations", modular.chosen(settings, inspected, each)] for each in variants]
    for setting, each in zip(ONE_WAY, translation, strict=True):
        yield Baseline(f"the modular {setting} model", Scored.joined(each).score("bleu"))
    for name, evaluations in [("string edits", list(strings.values())), ("languages", translation)]:
        modules = [module for each in evaluations for module in task_information(each)]
        effect = f"the most that a module tells of {name}, in % of their entropy"
        yield Condition(effect, highest(modules), below=MOST_INFORMATION, is_share=True)
        telling = sum(module[0] > MOST_INFORMATION for module in modules)
        yield Tally(
            f"{{}} of {{}} modules tell more than {MOST_INFORMATION}% of {name}", telling, len(modules)
        )


def about_equal(attention: Sample, ffn: Sample, metric: str = "bleu") -> Condition:
    effect = percent_of(attention - ffn, (attention + ffn) / 2)
    return Condition(f"attn minus ffn, in % of {label(metric)}", effect, above=-MARGIN, below=MARGIN)


def neither_block_type_wins(
    _: object, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Condition | Baseline]:
    def of(blocks: str) -> Sample:
        return average(
            some(
                (score(metric, summaries, *key) for key in summaries if key[0].blocks == blocks),
                f"`{blocks}` models",
            )
        )

    yield from plain_models(summaries)
    yield about_equal(of("attn"), of("ffn"), metric)


def published_block_types() -> Iterator[Condition]:
    scores = [(row, value) for table in TABLES for (row, _), value in published_values(table).items()]
    attention, ffn = (
        average(exactly(value) for row, value in scores if row in rows) for rows in (ATTENTION_ROWS, FFN_ROWS)
    )
    yield about_equal(attention, ffn)


CLAIMS = [
    Claim(
        "RQ3.1",
        "Hard samples suit better",
        ("figure_6_3",),
        hard_samples_suit_better,
        sentence="Modules that are fully on or off in training do better than modules that are partly on.",
    ),
    Claim(
        "RQ3.2",
        "A budget prunes cheaply",
        ("figure_6_7",),
        pruning_is_cheap,
        sentence="A translation model can switch off half of its modules at almost no cost.",
        has_chrf=True,
    ),
    Claim(
        "RQ3.3",
        "Modules do not specialise in tasks",
        ("figure_6_6", "figure_6_11"),
        no_specialisation,
        sentence="No module specialises in one task or language.",
    ),
    Claim(
        "RQ3.4",
        "Neither block type wins",
        ("figure_6_7",),
        neither_block_type_wins,
        published_block_types,
        "Switching attention heads works as well as switching feed-forward modules.",
        has_chrf=True,
    ),
]
