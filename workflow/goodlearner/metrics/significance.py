"""The paired bootstrap test (Koehn, 2004), from each sentence's statistics. It gives sacrebleu's p-values."""

import numpy as np

from goodlearner.metrics.bootstrap import bleu_of_each
from goodlearner.metrics.scored_text import Scored

SEED, RESAMPLES = 12345, 1000  # sacrebleu's


def bleu_p_value(system: Scored, baseline: Scored) -> float:
    difference, count = abs(system.score("bleu") - baseline.score("bleu")), len(system)
    if not difference:  # sacrebleu can call no difference significant
        return 1.0
    drawn = np.random.default_rng(SEED).choice(count, size=(RESAMPLES, count))
    weights = np.array([np.bincount(each, minlength=count) for each in drawn], dtype=float)
    ours, theirs = (
        bleu_of_each(weights @ np.array(each["bleu"], dtype=float)) for each in (system, baseline)
    )
    by_chance = abs(ours - theirs) - abs(ours - theirs).mean()
    return float(((by_chance > difference).sum() + 1) / (RESAMPLES + 1))
