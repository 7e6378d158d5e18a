"""Chapter 5's claims."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from goodlearner.core.descriptions.models import UNSTABLE
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import Sample, average, exactly, mean_of, sample_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.labels import label
from goodlearner.report.published import published_values
from goodlearner.studies import consolidation, multilingual, pretraining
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

SOLVED = 95  # percent
PLAIN_ROWS = {row: 8 + (row - 11) // 4 for row in range(11, 23)}  # for each EWC row of the thesis's tables


def no_worse(ewc: Sample, lm: Sample, metric: str = "bleu") -> Condition:
    return Condition(
        f"EWC minus the LM loss, in % of {label(metric)}", percent_of(ewc - lm, lm), above=-MARGIN
    )


def time_an_update(model: Json, name: str) -> Sample:
    """Processor time, which other jobs hardly change. A GPU, and formats 1 and 2, have none."""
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


def ewc_replaces_the_lm_loss(
    settings: pretraining.Settings, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Finding]:
    strengths, score, time = pretraining.chosen(settings, summaries), {}, {}
    for name in pretraining.REGULARIZERS:
        system = name, "target", settings.depth
        score[name] = sample_of(Scored.of(summaries[system, strengths[system], "test"]), metric)
        time[name] = time_an_update(summaries[system, strengths[system], "model"], name)
    yield Baseline(
        "the model without pretraining", Scored.of(summaries[pretraining.BASELINE, 0.0, "test"]).score("bleu")
    )
    # If the LM loss protects nothing, then doing as well shows nothing about EWC.
    gain = percent_of(score["lm"] - score["unregularized"], score["unregularized"])
    yield Condition(
        f"the LM loss minus no regulariser, in % of {label(metric)}", gain, above=0, is_premise=True
    )
    yield no_worse(score["ewc"], score["lm"], metric)
    yield Condition(
        "time an update that EWC saves, in %", percent_of(time["lm"] - time["ewc"], time["lm"]), above=0
    )
    yield on_the_edge(strengths["ewc", "target", settings.depth], settings.lambdas, "of EWC")
    yield on_the_edge(strengths["lm", "target", settings.depth], settings.lm_weights, "of the LM loss")


def published_pretraining() -> Iterator[Condition]:
    bleu = published_values("table_5_1")
    ewc, lm = (exactly(bleu[name, "target", "best"]) for name in ("ewc", "lm"))
    yield no_worse(ewc, lm)


def only_easy_increments(settings: consolidation.Settings, summaries: Summaries) -> Iterator[Finding]:
    def accuracy(key: object, letters: str) -> Sample:
        return sample_of(Scored.of(summaries[key], letters), "accuracy", letters)

    def validated(variant: object) -> float:
        return settings.recipe.validation_merit(summaries[variant, "model"]["curve"])

    def chosen(task: str) -> tuple[float, Sample]:
        """The λ that validates best, and its accuracy on the worse alphabet."""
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
    """`gains` over plain fine-tuning are by whether the language is an old one."""
    yield Condition(
        f"EWC minus plain fine-tuning on the old languages, in {label(metric)}", average(gains[True]), above=0
    )
    yield Condition(f"on the new ones, in {label(metric)}", average(gains[False]), below=0)


def published_trade_off() -> Iterator[Condition]:
    gains = defaultdict(list)
    for bleu in map(published_values, ("table_5_3", "table_5_4")):
        for (row, test), value in bleu.items():
            if row in PLAIN_ROWS and (PLAIN_ROWS[row], test) in bleu:
                gains["de" in test or "zh" in test].append(exactly(value - bleu[PLAIN_ROWS[row], test]))
    return trade_off(gains)


def old_against_new(
    settings: multilingual.Settings,
    from_pivot: Summaries,
    _: multilingual.Settings,
    into_pivot: Summaries,
    metric: str = "bleu",
) -> Iterator[Condition | Baseline]:
    """At the last checkpoint, because the chosen one can hide forgetting."""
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
                if parent and parent.consolidation:
                    gains[is_old].append(score - plain[system.model.train, test])
                    continue
                plain[system.model.train, test] = score
                if is_old != bool(parent):
                    baselines[
                        f"{'the high-resource model' if is_old else 'plain fine-tuning'} on {test}"
                    ].append(score[0])
        yield from (Baseline(name, float(np.mean(scores))) for name, scores in baselines.items())
    yield from trade_off(gains, metric)


CLAIMS = [
    Claim(
        "RQ2.1",
        "EWC can replace the LM loss",
        ("table_5_1",),
        ewc_replaces_the_lm_loss,
        published_pretraining,
        "EWC protects a pretrained decoder as well as a language-model loss does, and in less time.",
        has_chrf=True,
    ),
    Claim(
        "RQ2.2",
        "EWC solves only easy increments",
        ("figure_5_6",),
        only_easy_increments,
        sentence="EWC lets a model copy a second alphabet without forgetting the first, but not reverse it.",
    ),
    Claim(
        "RQ2.3",
        "EWC trades old against new",
        ("table_5_3", "table_5_4"),
        old_against_new,
        published_trade_off,
        "EWC keeps more of the old languages than plain fine-tuning does, and learns less of the new ones.",
        has_chrf=True,
    ),
]
