"""Chapter 6's claims."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import entr

from goodlearner.claims.verdicts import MARGIN, Baseline, Claim, Condition, percent_of, some
from goodlearner.files import Json
from goodlearner.metrics.bootstrap import RESAMPLES, Sample, average, highest, sample_of
from goodlearner.metrics.masks import modules_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.studies.base import Summaries
from goodlearner.studies.modular_translation import ONE_WAY, Variant

BUDGET, MOST_ACTIVE, MOST_INFORMATION = 0.5, 65, 10


def module_counts(evaluation: Json) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each module, how often it was on and off: [resample, task].

    Only totals are stored, so a resample takes each sentence for one decision. That errs on the wide side.
    """
    tasks, generator = evaluation["checkpoints"]["chosen"].values(), np.random.default_rng(0)
    sentences = np.array([len(task["sentences"]["output"]) for task in tasks])
    for module in modules_of(tasks):
        decisions = np.add(module.on, module.off)
        share = np.array(module.on) / decisions
        shares = np.vstack([share, generator.binomial(sentences, share, (RESAMPLES, len(share))) / sentences])
        yield shares * decisions, (1 - shares) * decisions


def active_share(evaluation: Json) -> Sample:
    return average(100 * on.sum(1) / (on + off).sum(1) for on, off in module_counts(evaluation))


def task_information(evaluation: Json) -> Iterator[Sample]:
    """Each module's I(task; mask), in percent of H(task)."""
    for on, off in module_counts(evaluation):
        joint = np.stack([on, off], axis=1) / (on + off).sum(1)[:, None, None]
        task, mask = (entr(joint.sum(axis)).sum(1) for axis in (1, 2))
        yield percent_of(task + mask - entr(joint).sum((1, 2)), task)


def bleu(summaries: Summaries, variant: Variant, budget: float | None = None) -> Sample:
    return sample_of(Scored.joined(summaries[variant, budget]), "bleu", variant.setting)


def plain_models(summaries: Summaries) -> Baseline:
    scores = [Scored.joined(summaries[Variant(setting), None]).score("bleu") for setting in ONE_WAY]
    return Baseline("the plain model", float(np.mean(scores)))


def hard_samples_suit_better(_: object, summaries: Summaries) -> Iterator[Condition]:
    accuracy = {routing: sample_of(Scored.joined(each), "accuracy") for routing, each in summaries.items()}
    for blocks in ("attn", "full"):
        pairs = (
            (replace(soft, sampling="hard"), soft)
            for soft in accuracy
            if (soft.blocks, soft.sampling) == (blocks, "soft")
        )
        gaps = some(
            (accuracy[hard] - accuracy[soft] for hard, soft in pairs if hard in accuracy),
            f"hard and soft `{blocks}` models of one budget",
        )
        yield Condition(f"hard minus soft samples for {blocks}, in points", average(gaps), above=0)


def pruning_is_cheap(_: object, summaries: Summaries) -> Iterator[Condition | Baseline]:
    pruned = some((variant for variant, budget in summaries if budget == BUDGET), f"budget {BUDGET}")
    yield plain_models(summaries)
    active = highest(active_share(summaries[variant, BUDGET]) for variant in pruned)
    yield Condition("active modules in the fullest model, in %", active, below=MOST_ACTIVE)
    plain = average(bleu(summaries, Variant(variant.setting)) for variant in pruned)
    modular = average(bleu(summaries, variant, BUDGET) for variant in pruned)
    yield Condition("modular minus plain, in % of BLEU", percent_of(modular - plain, plain), above=-MARGIN)


def no_specialisation(
    _: object, strings: Summaries, __: object, translation: Summaries
) -> Iterator[Condition | Baseline]:
    yield plain_models(translation)
    modular = [each for (variant, _budget), each in translation.items() if variant.blocks]
    for name, evaluations in [("string edits", list(strings.values())), ("languages", modular)]:
        most = highest(module for each in evaluations for module in task_information(each))
        yield Condition(
            f"the most that a module tells of {name}, in % of their entropy", most, below=MOST_INFORMATION
        )


def neither_block_type_wins(_: object, summaries: Summaries) -> Iterator[Condition | Baseline]:
    yield plain_models(summaries)
    attention, ffn = (
        average(
            some(
                (bleu(summaries, *key) for key in summaries if key[0].blocks == blocks), f"`{blocks}` models"
            )
        )
        for blocks in ("attn", "ffn")
    )
    effect = percent_of(attention - ffn, (attention + ffn) / 2)
    yield Condition("attn minus ffn, in % of BLEU", effect, above=-MARGIN, below=MARGIN)


CLAIMS = [
    Claim("RQ3.1", "Hard samples suit better", ("figure_6_3",), hard_samples_suit_better),
    Claim("RQ3.2", "A budget prunes cheaply", ("figure_6_7",), pruning_is_cheap),
    Claim("RQ3.3", "Modules do not specialise in tasks", ("figure_6_6", "figure_6_7"), no_specialisation),
    Claim("RQ3.4", "Neither block type wins", ("figure_6_7",), neither_block_type_wins),
]
