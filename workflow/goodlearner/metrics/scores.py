"""Corpus scores from per-sentence statistics, so that any group of sentences can be scored afterwards."""

import sys
from collections.abc import Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from goodlearner.core.descriptions.languages import Language, standard
from goodlearner.core.errors import UserError
from goodlearner.metrics.ter import TER

Row = list[float]


class SentenceStatistics(NamedTuple):
    rows: list[Row]
    signature: str


@cache
def scorer(metric: str, language: str | Language = Language("")) -> Any:  # noqa: B008
    tokenizer = standard(language).bleu_tokenizer
    if metric == "bleu":
        try:
            return BLEU(tokenize=tokenizer, force=True)
        except RuntimeError:
            extra = f"sacrebleu[{standard(language).code}]"
            raise UserError(f"BLEU in this language needs `pip install '{extra}'` in {sys.prefix}") from None
    if metric == "ter":
        is_asian = tokenizer in ("zh", "ja-mecab")
        return TER(normalized=is_asian, asian_support=is_asian)
    return {"chrf": CHRF}[metric]()


def reference_streams(references: Sequence[str], more: Sequence[Sequence[str]]) -> list[Sequence[str | None]]:
    """Arrange the references as sacrebleu takes them. `more` has each sentence's further references."""
    return [references, *zip_longest(*more)]


def sentence_statistics(
    metric: str,
    outputs: Sequence[str],
    references: Sequence[str],
    language: str | Language,
    more: Sequence[Sequence[str]] = (),
) -> SentenceStatistics:
    streams = reference_streams(references, more)
    lines = list(zip(outputs, *streams, strict=True))  # sacrebleu would score a prefix
    if metric == "accuracy":
        return SentenceStatistics([[int(output in right), 1] for output, *right in lines], "exact match")
    chosen = scorer(metric, language)
    return SentenceStatistics(
        chosen._extract_corpus_statistics(outputs, streams), str(chosen.get_signature())
    )


def score(metric: str, rows: Sequence[Row]) -> float:
    """Return a corpus score from its sentences' statistics.

    `length_ratio` takes BLEU's, which start with the output's and the reference's length.
    """
    totals = np.sum(rows, axis=0).tolist()
    if metric == "accuracy":
        return float(100 * totals[0] / totals[1])
    if metric == "length_ratio":
        return float(totals[0] / totals[1])
    return float(scorer(metric)._compute_score_from_stats(totals).score)
