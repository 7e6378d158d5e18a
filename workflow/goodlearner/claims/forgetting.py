"""Chapter 5's claims."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from goodlearner.claims.verdicts import MARGIN, Baseline, Claim, Condition, percent_of, some
from goodlearner.metrics.bootstrap import Sample, average, highest, mean_of, sample_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.studies import consolidation, multilingual, pretraining
from goodlearner.studies.base import Summaries

SOLVED = 95  # percent


def ewc_replaces_the_lm_loss(
    settings: pretraining.Settings, summaries: Summaries
) -> Iterator[Condition | Baseline]:
    strengths, bleu, time = pretraining.chosen(settings, summaries), {}, {}
    for name in ("lm", "ewc"):
        system = name, "target", settings.depth
        bleu[name] = sample_of(Scored.of(summaries[system, strengths[system], "test"]), "bleu")
        points = [{"update": 0, "seconds": 0}, *summaries[system, strengths[system], "model"]["curve"]]
        stretches = [(b["seconds"] - a["seconds"]) / (b["update"] - a["update"]) for a, b in pairwise(points)]
        time[name] = mean_of(stretches, name)
    yield Baseline(
        "the model without pretraining", Scored.of(summaries[pretraining.BASELINE, 0.0, "test"]).score("bleu")
    )
    yield Condition(
        "EWC minus the LM loss, in % of BLEU", percent_of(bleu["ewc"] - bleu["lm"], bleu["lm"]), above=-MARGIN
    )
    yield Condition(
        "time an update that EWC saves, in %", percent_of(time["lm"] - time["ewc"], time["lm"]), above=0
    )


def only_easy_increments(settings: consolidation.Settings, summaries: Summaries) -> Iterator[Condition]:
    def accuracy(key: object, letters: str) -> Sample:
        return sample_of(Scored.of(summaries[key], letters), "accuracy", letters)

    def both_alphabets(task: str) -> Sample:
        variants = some(
            (each for each in consolidation.variants(settings) if each[0] == task and each[-1]),
            f"`{task}` task",
        )
        return highest(
            np.minimum(accuracy(each, consolidation.OLD), accuracy(each, consolidation.NEW))
            for each in variants
        )

    yield Condition("copy, the worse alphabet under the best λ, in %", both_alphabets("copy"), above=SOLVED)
    yield Condition("reverse, the same", both_alphabets("reverse"), below=SOLVED)
    yield Condition(
        "reverse trained alone", accuracy("reverse", consolidation.OLD), above=SOLVED, is_premise=True
    )


def old_against_new(
    settings: multilingual.Settings, from_pivot: Summaries, _: multilingual.Settings, into_pivot: Summaries
) -> Iterator[Condition | Baseline]:
    """At the last checkpoint, because the chosen one can hide forgetting."""
    gains, baselines = defaultdict(list), defaultdict(list)
    for summaries in (from_pivot, into_pivot):
        direction = multilingual.Direction(settings, summaries is from_pivot, seed=0)
        plain: dict[tuple, Sample] = {}
        for number, system in enumerate(direction.systems(), 1):
            parent = next(iter(system.model.parents), None)
            for corpus in system.tested_on if parent or system.name == direction.arrow("high") else []:
                test, is_old = direction.test_name(corpus), corpus in settings.high
                bleu = sample_of(
                    Scored.of(summaries["translations", number], test, "last"), "bleu", corpus.name
                )
                if parent and parent.consolidation:
                    gains[is_old].append(bleu - plain[system.model.train, test])
                    continue
                plain[system.model.train, test] = bleu
                if is_old != bool(parent):
                    baselines[is_old].append(bleu[0])
    yield Baseline("the high-resource model", float(np.mean(baselines[True])))
    yield Baseline("plain fine-tuning on the new languages", float(np.mean(baselines[False])))
    yield Condition(
        "EWC minus plain fine-tuning on the old languages, in BLEU", average(gains[True]), above=0
    )
    yield Condition("on the new ones", average(gains[False]), below=0)


CLAIMS = [
    Claim("RQ2.1", "EWC can replace the LM loss", ("table_5_1",), ewc_replaces_the_lm_loss),
    Claim("RQ2.2", "EWC solves only easy increments", ("figure_5_6",), only_easy_increments),
    Claim("RQ2.3", "EWC trades old against new", ("table_5_3", "table_5_4"), old_against_new),
]
