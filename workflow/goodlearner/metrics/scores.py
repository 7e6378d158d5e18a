"""Corpus scores from per-sentence statistics, so that any group of sentences can be scored afterwards."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER

Row = list[float]


class Statistics(NamedTuple):
    rows: list[Row]
    signature: str


@cache
def scorer(metric: str, language: str = "") -> Any:
    is_chinese = language.lower().replace("_", "-").split("-")[0] == "zh"
    if metric == "bleu":
        return BLEU(tokenize="zh" if is_chinese else "13a", force=True)
    if metric == "ter":
        return TER(normalized=is_chinese, asian_support=is_chinese)
    return {"chrf": CHRF}[metric]()


def sentence_statistics(
    metric: str, outputs: Sequence[str], references: Sequence[str], language: str
) -> Statistics:
    pairs = list(zip(outputs, references, strict=True))  # sacrebleu would score a prefix
    if metric == "accuracy":
        return Statistics([[int(output == reference), 1] for output, reference in pairs], "exact match")
    chosen = scorer(metric, language)
    return Statistics(chosen._extract_corpus_statistics(outputs, [references]), str(chosen.get_signature()))


def score(metric: str, rows: Sequence[Row]) -> float:
    """`length_ratio` takes BLEU's statistics, which start with the output's and the reference's length."""
    totals = np.sum(rows, axis=0).tolist()
    if metric == "accuracy":
        return float(100 * totals[0] / totals[1])
    if metric == "length_ratio":
        return float(totals[0] / totals[1])
    return float(scorer(metric)._compute_score_from_stats(totals).score)
