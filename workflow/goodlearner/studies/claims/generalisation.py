"""The claims of sections 4.2 and 4.3: about similar sentences, and about rare names."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from goodlearner.core.descriptions.data import SIDES
from goodlearner.metrics.bootstrap import Sample, average, resampled, sample_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.labels import label
from goodlearner.studies import entities, similarity
from goodlearner.studies.base import Summaries
from goodlearner.studies.claims.verdicts import (
    LEAST_ACCURACY,
    MARGIN,
    Baseline,
    Claim,
    Condition,
    Part,
    percent_of,
    some,
)


def removals_against(
    rivals: dict[str, str],
    words: str,
    settings: similarity.Settings,
    summaries: Summaries,
    metric: str = "bleu",
) -> Iterator[Condition | Baseline]:
    """Compare each method of removal with its rival, which `words` describe, over all sizes and sides."""

    def score(method: str, sizes: list[int]) -> Sample:
        keys = some(
            (key for key in product([method], SIDES, sizes) if key in summaries), f"`{method}` removal"
        )
        return average(sample_of(Scored.of(summaries[key]), metric) for key in keys)

    whole = score("tfidf", [0])
    yield Baseline("the model of the whole corpus", whole[0])
    for method, rival in rivals.items():
        effect = score(method, settings.removed) - score(rival, settings.removed)
        name = f"{method} minus {words}, in % of the baseline's {label(metric)}"
        yield Condition(name, percent_of(effect, whole), above=-MARGIN)


def copying_against(
    rival_of: Callable[[int], str], words: str, settings: entities.Settings, summaries: Summaries
) -> Iterator[Condition | Baseline]:
    """Compare each filtered model with the rival of its threshold, which `words` describe."""
    subwords = np.array(summaries["names"]["subwords"])

    def copied(side: str, model: int | str, counted: np.ndarray) -> Sample:
        some((key for key in [(side, model)] if key in summaries), "`entities.controls`")
        hits = np.array(entities.copied_names(summaries, (side, model))) & counted
        # A sentence comes once for each length of name, and is drawn with all its copies.
        by_sentence = np.stack([hits, counted], axis=1).reshape(len(settings.name_lengths), -1, 2).sum(axis=0)
        return resampled("accuracy", by_sentence, "names")

    thresholds = some(
        (each for each in settings.thresholds if each < subwords.max()), "name over a threshold"
    )
    grid = list(product(SIDES, thresholds))
    is_short = subwords <= max(min(thresholds), subwords.min())
    short = average(copied(side, rival_of(each), is_short) for side, each in grid)
    yield Baseline("the unfiltered model", Scored.of(summaries[SIDES[0], entities.BASELINE]).score("bleu"))
    yield Baseline(words, short[0], "% of the short names", LEAST_ACCURACY)
    lead = average(
        copied(side, rival_of(each), subwords > each) - copied(side, each, subwords > each)
        for side, each in grid
    )
    yield Condition(f"lead of {words} on names over a filtered model's threshold, in points", lead, above=0)


CLAIMS = [
    Claim(
        "RQ1.2",
        "Similar sentences are not exploited",
        "Removing the training pairs most like the test domain costs no more than removing random ones.",
        [
            Part(
                "",
                "Removing similar pairs costs no more than removing random ones",
                ("figure_4_12",),
                partial(
                    removals_against,
                    dict.fromkeys(["tfidf", "lm", "lm_per_token"], "random"),
                    "random removal",
                ),
                has_chrf=True,
            ),
            Part(
                "",
                "It costs no more than removing random pairs of the same lengths",
                ("figure_4_12",),
                partial(
                    removals_against,
                    {method: method + similarity.CONTROL for method in ("tfidf", "lm")},
                    "a random removal of the same lengths",
                ),
                kind="control",
                has_chrf=True,
            ),
        ],
    ),
    Claim(
        "RQ1.3",
        "Copying follows training",
        "A model that never saw long words in training is worse at copying long names.",
        [
            Part(
                "",
                "Copying follows the words seen in training",
                ("figure_4_17",),
                partial(copying_against, lambda _: entities.BASELINE, "the unfiltered model"),
            ),
            Part(
                "",
                "The cause is not the smaller corpus",
                ("figure_4_17",),
                partial(copying_against, entities.control_of, "a model of as many random pairs"),
                kind="control",
            ),
        ],
    ),
]
