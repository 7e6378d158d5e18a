"""Chapter 6's claims, about the modular Transformer."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from math import log

from goodlearner.core.descriptions.routing import Controllers
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Sample, average, highest, sample_of
from goodlearner.metrics.mask_samples import selection_entropy_of, selection_of, task_entropies
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.labels import label
from goodlearner.studies import modular_translation as modular
from goodlearner.studies.base import Summaries
from goodlearner.studies.claims.thesis_values import thesis_samples
from goodlearner.studies.claims.verdicts import (
    MARGIN,
    Baseline,
    Claim,
    Condition,
    Measurement,
    Part,
    Tally,
    percent_of,
    some,
)
from goodlearner.studies.modular_strings import TESTED_SOFT
from goodlearner.studies.modular_translation import ONE_WAY, Variant

BUDGET, MOST_ACTIVE, MOST_INFORMATION = 0.5, 65, 10
TABLES = ("table_6_1", "table_6_2")
# Of the thesis's tables:
FFN_ROWS, ATTENTION_ROWS = (7, 10), (8, 11)
PLAIN_ROWS = {6: 5, 9: 5, 13: 12, 16: 12}  # for each row of a `full` model
Key = tuple[Variant, float | None]  # a variant, and its budget


def task_information(evaluation: Json) -> Iterator[Sample]:
    """Yield each module's I(task; mask), in percent of H(task)."""
    return (percent_of(information, task) for task, information in task_entropies(evaluation))


def translated(summaries: Summaries) -> list[Key]:
    return [key for kind, key in summaries if kind == "translations"]


def score(metric: str, summaries: Summaries, key: Key) -> Sample:
    return sample_of(Scored.joined(summaries["translations", key]), metric, key[0].setting)


def plain_models(summaries: Summaries) -> Iterator[Baseline]:
    for setting in ONE_WAY:
        yield Baseline(f"the plain {setting} model", score("bleu", summaries, (Variant(setting), None))[0])


def hard_samples_suit_better(is_tested_soft: bool, _: object, summaries: Summaries) -> Iterator[Condition]:
    accuracy = {key: sample_of(Scored.joined(each), "accuracy") for key, each in summaries.items()}
    soft = [each for each in accuracy if isinstance(each, Controllers) and each.sampling == "soft"]
    for blocks in ("attn", "full"):
        pairs = [(replace(each, sampling="hard"), each) for each in soft if each.blocks == blocks]
        pairs = some(
            (pair for pair in pairs if pair[0] in accuracy), f"hard and soft `{blocks}` models of one budget"
        )
        if is_tested_soft:
            tested = ((hard, (own, TESTED_SOFT)) for hard, own in pairs if (own, TESTED_SOFT) in accuracy)
            pairs = some(tested, "`modular_strings.soft_test`")
        gap = average(accuracy[hard] - accuracy[own] for hard, own in pairs)
        yield Condition(f"hard minus soft samples for {blocks}, in points", gap, above=0)


def modules_do_not_collapse(_: object, summaries: Summaries) -> Iterator[Condition]:
    """Test that modules are not always on or always off.

    The thesis says so of every variant, so each is tested.
    """
    wanted = ("tok", "hard", BUDGET)
    models = (each for each in summaries if (each.pooling, each.sampling, each.budget) == wanted)
    for model in some(models, f"token controller with hard samples and budget {BUDGET}"):
        entropy = 100 * selection_entropy_of(summaries[model]) / log(2)
        yield Condition(
            f"mean selection entropy for {model.blocks}, in % of ln 2", entropy, above=50, is_share=True
        )


def a_budget_prunes(_: object, summaries: Summaries) -> Iterator[Condition | Baseline]:
    pruned = some((key for key in translated(summaries) if key[1] == BUDGET), f"model of budget {BUDGET}")
    active = highest(100 * selection_of(summaries["translations", key]) for key in pruned)
    yield from plain_models(summaries)
    yield Condition("active modules in the fullest model, in %", active, below=MOST_ACTIVE, is_share=True)


def small_loss(gated: Iterable[Sample], plain: Iterable[Sample], metric: str = "bleu") -> Condition:
    whole = average(plain)
    effect = f"modular minus plain, in % of {label(metric)}"
    return Condition(effect, percent_of(average(gated) - whole, whole), above=-MARGIN)


def pruning_is_cheap(
    budget: float | None, settings: modular.Settings, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Condition | Baseline]:
    """Test the `full` models, which can switch off any module, at `budget` or else at their best one."""
    full = [key for key in translated(summaries) if key[0].blocks == "full"]
    if budget is None:
        variants = dict.fromkeys(variant for variant, _ in some(full, "`full` model"))
        keys = [modular.chosen(settings, summaries, variant) for variant in variants]
    else:
        keys = some((key for key in full if key[1] == budget), f"`full` model of budget {budget}")
    plain = (score(metric, summaries, (Variant(variant.setting), None)) for variant, _ in keys)
    yield from plain_models(summaries)
    yield small_loss((score(metric, summaries, key) for key in keys), plain, metric)


def published_pruning() -> Iterator[Condition]:
    cells = [
        (bleu, row, test) for bleu in map(thesis_samples, TABLES) for row, test in bleu if row in PLAIN_ROWS
    ]
    yield small_loss(
        (bleu[row, test] for bleu, row, test in cells),
        (bleu[PLAIN_ROWS[row], test] for bleu, row, test in cells),
    )


def no_module_tells_of(tasks: str, evaluations: Iterable[Json]) -> Iterator[Measurement]:
    modules = [module for each in evaluations for module in task_information(each)]
    effect = f"the most that a module tells of {tasks}, in % of their entropy"
    yield Condition(effect, highest(modules), below=MOST_INFORMATION, is_share=True)
    telling = sum(module[0] > MOST_INFORMATION for module in modules)
    yield Tally(f"{{}} of {{}} modules tell more than {MOST_INFORMATION}% of {tasks}", telling, len(modules))


def no_specialisation_in_edits(_: object, summaries: Summaries) -> Iterator[Measurement]:
    return no_module_tells_of("string edits", summaries.values())


def no_specialisation_in_languages(settings: modular.Settings, summaries: Summaries) -> Iterator[Measurement]:
    keys = {each: modular.chosen(settings, summaries, modular.inspected(settings, each)) for each in ONE_WAY}
    for setting, key in keys.items():
        yield Baseline(f"the modular {setting} model", score("bleu", summaries, key)[0])
    yield from no_module_tells_of("languages", (summaries["translations", key] for key in keys.values()))


def about_equal(attention: Sample, ffn: Sample, metric: str = "bleu") -> Condition:
    effect = percent_of(attention - ffn, (attention + ffn) / 2)
    return Condition(f"attn minus ffn, in % of {label(metric)}", effect, above=-MARGIN, below=MARGIN)


def neither_block_type_wins(
    _: object, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Condition | Baseline]:
    def mean_score(blocks: str) -> Sample:
        keys = some((key for key in translated(summaries) if key[0].blocks == blocks), f"`{blocks}` models")
        return average(score(metric, summaries, key) for key in keys)

    yield from plain_models(summaries)
    yield about_equal(mean_score("attn"), mean_score("ffn"), metric)


def published_block_types() -> Iterator[Condition]:
    scores = [(row, value) for table in TABLES for (row, _), value in thesis_samples(table).items()]
    attention, ffn = (
        average(value for row, value in scores if row in rows) for rows in (ATTENTION_ROWS, FFN_ROWS)
    )
    yield about_equal(attention, ffn)


CLAIMS = [
    Claim(
        "RQ3.1",
        "Hard samples suit better",
        "Modules that are fully on or off do better than ones that are partly on, and stay in use.",
        [
            Part(
                "a", "Hard samples beat soft ones", ("figure_6_3",), partial(hard_samples_suit_better, False)
            ),
            Part(
                "a",
                "They also beat soft samples that are tested as they were trained",
                ("figure_6_3",),
                partial(hard_samples_suit_better, True),
                kind="control",
            ),
            Part(
                "b",
                "Modules do not collapse into being always on or off",
                ("figure_6_5",),
                modules_do_not_collapse,
            ),
        ],
    ),
    Claim(
        "RQ3.2",
        "A budget prunes cheaply",
        "A translation model can switch off many of its modules at almost no cost.",
        [
            Part("a", "A budget prunes", ("figure_6_7",), a_budget_prunes),
            Part(
                "b",
                "That costs little at the best budget",
                ("figure_6_7",),
                partial(pruning_is_cheap, None),
                published_pruning,
                has_chrf=True,
            ),
            Part(
                "b",
                "It costs little even with half of the modules",
                ("figure_6_7",),
                partial(pruning_is_cheap, BUDGET),
                kind="control",
                has_chrf=True,
            ),
        ],
    ),
    Claim(
        "RQ3.3",
        "Modules do not specialise in tasks",
        "No module specialises in one task or language.",
        [
            Part("a", "No module specialises in a string edit", ("figure_6_6",), no_specialisation_in_edits),
            Part(
                "b", "No module specialises in a language", ("figure_6_11",), no_specialisation_in_languages
            ),
        ],
    ),
    Claim(
        "RQ3.4",
        "Neither block type wins",
        "Switching attention heads works as well as switching feed-forward modules.",
        [
            Part(
                "",
                "Modular attention and modular feed-forward blocks are about equal",
                ("figure_6_7",),
                neither_block_type_wins,
                published_block_types,
                has_chrf=True,
            )
        ],
    ),
]
