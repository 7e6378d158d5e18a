"""Chapter 4's claims."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import cast

import numpy as np

from goodlearner.core.descriptions.data import SIDES
from goodlearner.data.select.copied_names import holds
from goodlearner.metrics.bootstrap import Sample, average, exactly, highest, resampled, sample_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.labels import label
from goodlearner.report.published import published_values
from goodlearner.studies import entities, length, similarity
from goodlearner.studies.base import Summaries
from goodlearner.studies.claims.verdicts import MARGIN, Baseline, Claim, Condition, percent_of, some
from goodlearner.studies.loading import load_config

LEAST_COPIED = 50  # percent; a model that copies no short name has no skill to lose


def leads(
    scores: Mapping[tuple[int, int], Sample], settings: length.Settings, metric: str = "bleu"
) -> Iterator[Condition]:
    """`scores` are by the upper bounds of the training bin and the test bin."""
    bins, judged = settings.bins, settings.judged
    for word, sign in [("shorter", 1), ("longer", -1)]:
        far = (
            pair
            for pair in product(judged, repeat=2)
            if sign * (bins.index(pair[1]) - bins.index(pair[0])) >= 2
        )
        deficits = some(
            (scores[model, test] - scores[test, test] for model, test in far), "training bins two apart"
        )
        yield Condition(
            f"smallest {label(metric)} lead over a model two or more bins {word}", -highest(deficits), above=0
        )


def length_is_a_domain(
    settings: length.Settings, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Condition | Baseline]:
    yield Baseline("the model of all lengths", Scored.of(summaries[length.FULL]).score("bleu"))
    scores = {
        (model.high, test.high): sample_of(
            Scored.of(summaries[model.name]).in_bin("target", test), metric, test.name
        )
        for model, test in product(settings.trained, repeat=2)
    }
    yield from leads(scores, settings, metric)


def published_leads() -> Iterator[Condition]:
    settings = cast(length.Settings, load_config({"preset": "thesis"}).sections["length"])
    bleu = {(model, test): exactly(value) for (model, test), value in published_values("figure_4_4").items()}
    return leads(bleu, settings)


def similar_pairs_are_not_exploited(
    settings: similarity.Settings, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Condition | Baseline]:
    def score(method: str, sizes: list[int]) -> Sample:
        keys = some(
            (key for key in product([method], SIDES, sizes) if key in summaries), f"`{method}` removal"
        )
        return average(sample_of(Scored.of(summaries[key]), metric) for key in keys)

    whole = score("tfidf", [0])
    yield Baseline("the model of the whole corpus", whole[0])
    for method in ("tfidf", "lm"):
        effect = score(method, settings.removed) - score(method + similarity.CONTROL, settings.removed)
        name = f"{method} minus a random removal of the same lengths, in % of the baseline's {label(metric)}"
        yield Condition(name, percent_of(effect, whole), above=-MARGIN)


def copying_follows_training(
    settings: entities.Settings, summaries: Summaries
) -> Iterator[Condition | Baseline]:
    names, subwords = summaries["names"]["names"], np.array(summaries["names"]["subwords"])

    def copied(side: str, model: int | str, counted: np.ndarray) -> Sample:
        outputs = Scored.of(summaries[side, model])["output"]
        hits = np.array([holds(output, name) for output, name in zip(outputs, names, strict=True)]) & counted
        # A sentence comes once for each length of name, and is drawn with all its copies.
        by_sentence = np.stack([hits, counted], axis=1).reshape(len(settings.name_lengths), -1, 2).sum(axis=0)
        return resampled("accuracy", by_sentence, "names")

    some(settings.thresholds * settings.controls, "`entities.controls`")
    yield Baseline("the baseline", Scored.of(summaries[entities.GENERAL], entities.GENERAL).score("bleu"))
    thresholds = some(
        (each for each in settings.thresholds if each < subwords.max()), "name over a threshold"
    )
    is_short = subwords <= max(min(thresholds), subwords.min())
    short = average(
        copied(side, entities.control_of(each), is_short) for side, each in product(SIDES, thresholds)
    )
    yield Baseline("a random corpus's model", short[0], "% of the short names", LEAST_COPIED)
    gaps = (
        copied(side, entities.control_of(each), subwords > each) - copied(side, each, subwords > each)
        for side, each in product(SIDES, thresholds)
    )
    yield Condition(
        "a random corpus's lead on names over a model's threshold, in points", average(gaps), above=0
    )


CLAIMS = [
    Claim(
        "RQ1.1",
        "Length is a domain",
        ("figure_4_4",),
        length_is_a_domain,
        published_leads,
        "A model that was trained on sentences of one length beats, at that length, those trained on others.",
        has_chrf=True,
    ),
    Claim(
        "RQ1.2",
        "Similar sentences are not exploited",
        ("figure_4_12",),
        similar_pairs_are_not_exploited,
        sentence="Removing the pairs most like the test domain costs no more than removing random ones.",
        has_chrf=True,
    ),
    Claim(
        "RQ1.3",
        "Copying follows training",
        ("figure_4_17",),
        copying_follows_training,
        sentence="A model that never saw long words in training is worse at copying long names.",
    ),
]
