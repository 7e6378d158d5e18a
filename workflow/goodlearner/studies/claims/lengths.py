"""Section 4.1's claim: a model overfits to the lengths that it was trained on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import cast

import numpy as np

from goodlearner.config.section import bins_up_to
from goodlearner.metrics.bootstrap import Sample, average, highest, resampled, sample_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.labels import label
from goodlearner.studies import length, strings
from goodlearner.studies.base import Summaries
from goodlearner.studies.claims.thesis_values import thesis_samples, thesis_settings
from goodlearner.studies.claims.verdicts import Baseline, Claim, Condition, Part, percent_of, some

LEAST_LEAD = 30  # points of string accuracy
TOO_LONG, TOO_SHORT = 1.25, 0.8  # times the reference's length
FAR = 2  # bins
Scores = Mapping[tuple[int, int], Sample]  # by the upper bounds of the training bin and the test bin


def leads_of_the_training_bin(
    accuracy: Callable[[str, int], Sample], settings: strings.Settings
) -> Iterator[Condition]:
    """Yield the training bin's lead over each other bin.

    `accuracy` takes an edit and a test bin's upper bound.
    """
    others = (bin for high, bin in bins_up_to(settings.bins).items() if high != settings.train_bin)
    for bin in some(others, "test bin beside the training bin"):
        lead = average(
            accuracy(task, settings.train_bin) - accuracy(task, bin.high) for task in settings.tasks
        )
        effect = f"lead of the training lengths over {bin.low + 1}–{bin.high} letters, in points"
        yield Condition(effect, lead, above=LEAST_LEAD)


def edits_fail_at_other_lengths(settings: strings.Settings, summaries: Summaries) -> Iterator[Condition]:
    def accuracy(task: str, high: int) -> Sample:
        bin = bins_up_to(settings.bins)[high]
        return sample_of(strings.in_letter_bin(Scored.of(summaries[task], task), bin), "accuracy", bin.name)

    return leads_of_the_training_bin(accuracy, settings)


def published_edits() -> Iterator[Condition]:
    values = thesis_samples("table_4_1", "accuracy")
    return leads_of_the_training_bin(lambda *cell: values[cell], thesis_settings("strings"))


def far_pairs(settings: length.Settings) -> dict[str, list[tuple[int, int]]]:
    """Return the pairs of a training bin and a test bin far from it, by where the test bin lies."""
    place = settings.bins.index
    pairs = list(product(settings.judged, repeat=2))
    lacking = "training bins two apart"
    return {
        "shorter": some(
            ((model, test) for model, test in pairs if place(model) - place(test) >= FAR), lacking
        ),
        "longer": some(
            ((model, test) for model, test in pairs if place(test) - place(model) >= FAR), lacking
        ),
    }


def binned_scores(settings: length.Settings, summaries: Summaries, metric: str) -> Scores:
    return {
        (model.high, test.high): sample_of(
            Scored.of(summaries[model.name]).in_bin("target", test), metric, test.name
        )
        for model, test in product(settings.trained, repeat=2)
    }


def full_model(summaries: Summaries) -> Baseline:
    return Baseline("the model of all lengths", Scored.of(summaries[length.FULL]).score("bleu"))


def far_length_ratios(ratios: Scores, settings: length.Settings) -> Iterator[Condition]:
    shorter, longer = (average(ratios[pair] for pair in pairs) for pairs in far_pairs(settings).values())
    yield Condition("length ratio on far shorter sentences", shorter, above=TOO_LONG, decimals=2)
    yield Condition("length ratio on far longer sentences", longer, below=TOO_SHORT, decimals=2)


def outputs_keep_the_length(
    settings: length.Settings, summaries: Summaries
) -> Iterator[Condition | Baseline]:
    yield full_model(summaries)
    yield from far_length_ratios(binned_scores(settings, summaries, "length_ratio"), settings)


def published_ratios() -> Iterator[Condition]:
    return far_length_ratios(
        cast(Scores, thesis_samples("figure_4_4", "length_ratio")), thesis_settings("length")
    )


def mean_leads(scores: Scores, settings: length.Settings, metric: str = "bleu") -> Iterator[Condition]:
    for side, pairs in far_pairs(settings).items():
        lead = average(scores[test, test] - scores[model, test] for model, test in pairs)
        yield Condition(
            f"mean {label(metric)} lead of the matching model on far {side} sentences", lead, above=0
        )


def that_costs_quality(
    settings: length.Settings, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Condition | Baseline]:
    yield full_model(summaries)
    yield from mean_leads(binned_scores(settings, summaries, metric), settings, metric)


def published_mean_leads() -> Iterator[Condition]:
    return mean_leads(cast(Scores, thesis_samples("figure_4_4")), thesis_settings("length"))


def smallest_leads(scores: Scores, settings: length.Settings, metric: str = "bleu") -> Iterator[Condition]:
    for side, pairs in far_pairs(settings).items():
        lead = -highest(scores[model, test] - scores[test, test] for model, test in pairs)
        effect = f"smallest {label(metric)} lead of the matching model on far {side} sentences"
        yield Condition(effect, lead, above=0)


def every_pair_of_bins(
    settings: length.Settings, summaries: Summaries, metric: str = "bleu"
) -> Iterator[Condition | Baseline]:
    yield full_model(summaries)
    yield from smallest_leads(binned_scores(settings, summaries, metric), settings, metric)


def published_smallest_leads() -> Iterator[Condition]:
    return smallest_leads(cast(Scores, thesis_samples("figure_4_4")), thesis_settings("length"))


def ends_inside_the_bin(settings: length.Settings, summaries: Summaries) -> Iterator[Condition]:
    bin = length.end_bin(settings)
    for side, scored in length.outside_the_bin(Scored.of(summaries[bin.name]), bin).items():
        curves = some(scored["end_probabilities"], f"test sentence that is {side} than its `end_bin`")
        # A curve's index is the length at which the output would end.
        masses = [[sum(curve[bin.low + 1 : bin.high + 1]), sum(curve)] for curve in curves]
        inside = 100 * resampled("ratio", masses, side)
        effect = f"probability of ending that lies inside the training bin, for {side} references, in %"
        yield Condition(effect, inside, above=50, is_share=True)


def gap_closed(joined: Sample, short: Sample, real: Sample) -> Iterator[Condition]:
    yield Condition(
        "BLEU lead of real long pairs over the short ones", real - short, above=0, is_premise=True
    )
    yield Condition(
        "share of it that concatenation gains, in %", percent_of(joined - short, real - short), above=50
    )


def concatenation_helps(settings: length.Settings, summaries: Summaries) -> Iterator[Condition | Baseline]:
    """Test that concatenated pairs close half of the gap to real long ones.

    The model is chosen on validation.
    """
    long, shorts = length.concatenation_bins(settings)

    def bleu(system: str) -> Sample:
        return sample_of(Scored.of(summaries[system]).in_bin("target", long), "bleu")

    def validation_score(short: str) -> float:
        return settings.recipe.tested_checkpoint_score(summaries[length.JOINED + short, "model"]["curve"])

    best = max(some((bin.name for bin in shorts if bin != long), "bin to concatenate"), key=validation_score)
    yield Baseline("the model of real long pairs", bleu(long.name)[0])
    yield from gap_closed(bleu(length.JOINED + best), bleu(best), bleu(long.name))


def published_concatenation() -> Iterator[Condition]:
    long, shorts = length.concatenation_bins(thesis_settings("length"))
    real, joined = thesis_samples("figure_4_4"), thesis_samples("figure_4_9")
    bleu: Sequence[Sample] = [joined[length.JOINED + bin.name, long.high] for bin in shorts]
    best = int(np.argmax([each[0] for each in bleu]))
    return gap_closed(bleu[best], real[shorts[best].high, long.high], real[long.high, long.high])


FIGURE = ("figure_4_4",)
CLAIMS = [
    Claim(
        "RQ1.1",
        "Length is a domain",
        "A model that was trained on sentences of one length fails on shorter and on longer ones.",
        [
            Part(
                "a",
                "String edits fail at other lengths",
                ("table_4_1",),
                edits_fail_at_other_lengths,
                published_edits,
            ),
            Part("b", "Outputs keep the training length", FIGURE, outputs_keep_the_length, published_ratios),
            Part(
                "c",
                "That costs quality on both sides",
                FIGURE,
                that_costs_quality,
                published_mean_leads,
                has_chrf=True,
            ),
            Part(
                "c",
                "It costs quality in every pair of far bins",
                FIGURE,
                every_pair_of_bins,
                published_smallest_leads,
                kind="control",
                has_chrf=True,
            ),
            Part(
                "d", "A sentence seldom ends where none did in training", ("figure_4_8",), ends_inside_the_bin
            ),
            Part(
                "e",
                "Joining short pairs into long ones helps",
                ("figure_4_9",),
                concatenation_helps,
                published_concatenation,
            ),
        ],
    )
]
