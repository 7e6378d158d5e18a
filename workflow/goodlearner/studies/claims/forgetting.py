"""Chapter 5's claims, about catastrophic forgetting and elastic weight consolidation (EWC)."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from goodlearner.core.descriptions.models import UNSTABLE
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Sample, average, mean_of, sample_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.labels import label
from goodlearner.studies import consolidation, multilingual, pretraining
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

SOLVED = 95  # percent
NEAR_BILINGUAL = 10  # percent of BLEU
TABLES = ("table_5_3", "table_5_4")
# Of the thesis's tables:
PLAIN_ROWS = {row: 8 + (row - 11) // 4 for row in range(11, 23)}  # for each row of EWC
BILINGUAL_ROWS = (3, 4)  # of the new languages
BEST_EWC_ROW = 14  # of those that learn both new languages


def no_worse(ewc: Sample, lm: Sample, metric: str = "bleu") -> Condition:
    return Condition(
        f"EWC minus the LM loss, in % of {label(metric)}", percent_of(ewc - lm, lm), above=-MARGIN
    )


def time_an_update(model: Json, name: str) -> Sample:
    """Return the sample of an update's seconds: processor time if the model has recorded that, or else wall
    time.
    """
    curve = model["curve"]
    is_on_cpu = model.get("device") != "cuda" and all("processor_seconds" in point for point in curve)
    clock = "processor_seconds" if is_on_cpu else "seconds"
    stretches = pairwise([{"update": 0, clock: 0}, *curve])
    return mean_of([(b[clock] - a[clock]) / (b["update"] - a["update"]) for a, b in stretches], name)


def on_the_edge(best: float, grid: Sequence[float], of: str) -> Tally:
    return Tally(
        f"the best λ {of} lies on the edge of its grid for {{}} of {{}} seeds",
        best in (min(grid), max(grid)),
        1,
    )


def chosen_run(settings: pretraining.Settings, summaries: Summaries, name: str) -> tuple[tuple, float]:
    """Return the key of the system with a pretrained decoder under a regulariser, and its best λ."""
    system = name, "target", settings.depth
    strengths = pretraining.chosen(settings, summaries)
    some(strengths.keys() & {system}, "pretrained decoder")
    return system, strengths[system]


def decoder_score(settings: pretraining.Settings, summaries: Summaries, name: str, metric: str) -> Sample:
    return sample_of(Scored.of(summaries[(*chosen_run(settings, summaries, name), "test")]), metric)


def without_pretraining(summaries: Summaries) -> Baseline:
    bleu = Scored.of(summaries[pretraining.BASELINE, 0.0, "test"]).score("bleu")
    return Baseline("the model without pretraining", bleu)


def ewc_replaces_the_lm_loss(
    settings: pretraining.Settings, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Measurement]:
    runs = {name: chosen_run(settings, summaries, name) for name in ("ewc", "lm")}
    ewc, lm = (decoder_score(settings, summaries, name, metric) for name in runs)
    ewc_time, lm_time = (time_an_update(summaries[(*run, "model")], name) for name, run in runs.items())
    yield without_pretraining(summaries)
    yield no_worse(ewc, lm, metric)
    yield Condition("time an update that EWC saves, in %", percent_of(lm_time - ewc_time, lm_time), above=0)
    yield on_the_edge(runs["ewc"][1], settings.lambdas, "of EWC")
    yield on_the_edge(runs["lm"][1], settings.lm_weights, "of the LM loss")


def published_pretraining() -> Iterator[Condition]:
    bleu = thesis_samples("table_5_1")
    yield no_worse(bleu["ewc", "target", "best"], bleu["lm", "target", "best"])


def a_regulariser_is_needed(
    settings: pretraining.Settings, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Measurement]:
    """Test that the LM loss protects anything. If it does not, then doing as well shows little about EWC."""
    lm, plain = (decoder_score(settings, summaries, name, metric) for name in ("lm", "unregularized"))
    yield without_pretraining(summaries)
    effect = f"the LM loss minus no regulariser, in % of {label(metric)}"
    yield Condition(effect, percent_of(lm - plain, plain), above=0)


def back_translation_lead(back_translation: Sample, ewc: Sample, metric: str = "bleu") -> Condition:
    return Condition(f"back-translation minus EWC, in {label(metric)}", back_translation - ewc, above=0)


def back_translation_is_better(
    settings: pretraining.Settings, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Measurement]:
    (key,) = some(
        (key for key in [(pretraining.BACK_TRANSLATION, 0.0, "test")] if key in summaries), "back-translation"
    )
    yield without_pretraining(summaries)
    ewc = decoder_score(settings, summaries, "ewc", metric)
    yield back_translation_lead(sample_of(Scored.of(summaries[key]), metric), ewc, metric)


def published_back_translation() -> Iterator[Condition]:
    bleu = thesis_samples("table_5_1")
    yield back_translation_lead(bleu["back-translation", "neither", "best"], bleu["ewc", "target", "best"])


def only_easy_increments(settings: consolidation.Settings, summaries: Summaries) -> Iterator[Measurement]:
    def accuracy(key: object, letters: str) -> Sample:
        return sample_of(Scored.of(summaries[key], letters), "accuracy", letters)

    def validated(variant: object) -> float:
        return settings.recipe.tested_checkpoint_score(summaries[variant, "model"]["curve"])

    def chosen(task: str) -> tuple[float, Sample]:
        """Return the λ that validates best, and its accuracy on the worse alphabet."""
        variants = (each for each in consolidation.variants(settings) if each[0] == task and each[-1])
        stable = (each for each in some(variants, f"`{task}` task") if UNSTABLE not in summaries[each])
        best = max(some(stable, f"λ at which `{task}` trains stably"), key=validated)
        return best[-1], np.minimum(accuracy(best, consolidation.OLD), accuracy(best, consolidation.NEW))

    (_, copy), (strength, reverse) = chosen("copy"), chosen("reverse")
    share = partial(Condition, is_share=True)
    yield share("copy, the worse alphabet under the λ that validates best, in %", copy, above=SOLVED)
    yield share("reverse, the same", reverse, below=SOLVED)
    yield share(
        "reverse trained alone", accuracy("reverse", consolidation.OLD), above=SOLVED, is_premise=True
    )
    yield on_the_edge(strength, settings.grids["reverse"], "for reverse")


def trade_off(gains: Mapping[bool, list[Sample]], metric: str = "bleu") -> Iterator[Condition]:
    """Yield the conditions of the trade-off.

    `gains` over plain fine-tuning are keyed by whether a language is old.
    """
    yield Condition(
        f"EWC minus plain fine-tuning on the old languages, in {label(metric)}", average(gains[True]), above=0
    )
    yield Condition(f"on the new ones, in {label(metric)}", average(gains[False]), below=0)


def published_trade_off() -> Iterator[Condition]:
    gains = defaultdict(list)
    for bleu in map(thesis_samples, TABLES):
        for (row, test), value in bleu.items():
            if row in PLAIN_ROWS and (PLAIN_ROWS[row], test) in bleu:
                gains["de" in test or "zh" in test].append(value - bleu[PLAIN_ROWS[row], test])
    return trade_off(gains)


def old_against_new(
    settings: multilingual.Settings,
    from_pivot: Summaries,
    _: multilingual.Settings,
    into_pivot: Summaries,
    metric: str = "bleu",
) -> Iterator[Condition | Baseline]:
    """Compare every variant of EWC with plain fine-tuning on the same languages, in both directions.

    Both are taken at the last checkpoint. The chosen one may be so early that it hides forgetting.
    """
    gains = defaultdict(list)
    for summaries in (from_pivot, into_pivot):
        direction = multilingual.Direction(settings, summaries is from_pivot, seed=0)
        plain: dict[tuple, Sample] = {}
        baselines = defaultdict(list)
        for number, system in enumerate(direction.systems(), 1):
            parent = next(iter(system.model.parents), None)
            for corpus in system.tested_on if parent or system.name == direction.arrow("high") else []:
                test, is_old = direction.test_name(corpus), corpus in settings.high
                score = sample_of(
                    Scored.of(summaries["translations", number], test, "last"), metric, corpus.name
                )
                if parent and parent.ewc:
                    gains[is_old].append(score - plain[system.model.train, test])
                    continue
                plain[system.model.train, test] = score
                if is_old != bool(parent):
                    baselines[
                        f"{'the high-resource model' if is_old else 'plain fine-tuning'} on {test}"
                    ].append(score[0])
        yield from (Baseline(name, float(np.mean(scores))) for name, scores in baselines.items())
    yield from trade_off(gains, metric)


def near_bilingual(direction: str, ewc: Sample, bilingual: Sample, metric: str = "bleu") -> Condition:
    effect = f"EWC minus the bilingual models on the new languages, {direction}, in % of {label(metric)}"
    return Condition(effect, percent_of(ewc - bilingual, bilingual), above=-NEAR_BILINGUAL)


def reaches_the_bilingual_models(
    settings: multilingual.Settings,
    from_pivot: Summaries,
    _: multilingual.Settings,
    into_pivot: Summaries,
    metric: str = "bleu",
) -> Iterator[Condition | Baseline]:
    """Compare the bilingual models with the variant of EWC that validates best on all the new languages."""
    for summaries in (from_pivot, into_pivot):
        direction = multilingual.Direction(settings, summaries is from_pivot, seed=0)
        candidates = some((key for key in summaries if key[0] == "validation"), "`multilingual.validate_new`")
        _kind, best = max(
            candidates, key=lambda key: Scored.joined(summaries[key], checkpoint="last").score("bleu")
        )
        ewc, bilingual = [], []
        for corpus in settings.low:
            test, own = direction.test_name(corpus), settings.corpora.index(corpus) + 1
            ewc.append(
                sample_of(Scored.of(summaries["translations", best], test, "last"), metric, corpus.name)
            )
            bilingual.append(sample_of(Scored.of(summaries["translations", own], test), metric, corpus.name))
            yield Baseline(f"the bilingual model of {test}", bilingual[-1][0])
        yield near_bilingual(direction.arrow("new"), average(ewc), average(bilingual), metric)


def published_against_bilingual() -> Iterator[Condition]:
    for direction, bleu in zip(["en→new", "new→en"], map(thesis_samples, TABLES), strict=True):
        bilingual = {test: value for (row, test), value in bleu.items() if row in BILINGUAL_ROWS}
        ewc = average(bleu[BEST_EWC_ROW, test] for test in bilingual)
        yield near_bilingual(direction, ewc, average(bilingual.values()))


CLAIMS = [
    Claim(
        "RQ2.1",
        "EWC can replace the LM loss",
        "EWC protects a pretrained decoder as well as a language-model loss does, and in less time.",
        [
            Part(
                "a",
                "EWC does as well as the LM loss, and is faster",
                ("table_5_1",),
                ewc_replaces_the_lm_loss,
                published_pretraining,
                has_chrf=True,
            ),
            Part(
                "a",
                "The LM loss beats having no regulariser",
                ("table_5_1",),
                a_regulariser_is_needed,
                kind="control",
                has_chrf=True,
            ),
            Part(
                "b",
                "Back-translation is still better",
                ("table_5_1",),
                back_translation_is_better,
                published_back_translation,
                has_chrf=True,
            ),
        ],
    ),
    Claim(
        "RQ2.2",
        "EWC solves only easy increments",
        "EWC lets a model copy a second alphabet without forgetting the first, but not reverse it.",
        [
            Part(
                "",
                "EWC keeps both alphabets for copying, but not for reversing",
                ("figure_5_6",),
                only_easy_increments,
            )
        ],
    ),
    Claim(
        "RQ2.3",
        "EWC trades old against new",
        "EWC keeps more of the old languages than plain fine-tuning does and learns less of the new ones, "
        "yet still translates those about as well as a model that was trained on them alone.",
        [
            Part(
                "a",
                "EWC gains on the old languages and loses on the new",
                TABLES,
                old_against_new,
                published_trade_off,
                has_chrf=True,
            ),
            Part(
                "b",
                "It still reaches the bilingual models",
                TABLES,
                reaches_the_bilingual_models,
                published_against_bilingual,
                has_chrf=True,
            ),
        ],
    ),
]
