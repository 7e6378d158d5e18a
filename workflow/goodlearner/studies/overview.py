"""A look at the corpus of the length study, before any training."""

from pydantic import InstanceOf

from goodlearner.config.section import Section
from goodlearner.core.descriptions.data import SIDES
from goodlearner.data.select.length_bins import quantiles
from goodlearner.report.views import Histograms, Table
from goodlearner.studies import length as translation
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

LENGTHS_SHOWN = 0.995  # of the training text, if that goes beyond the last bin


class Settings(Section):
    length: InstanceOf[translation.Settings]


def overview(settings: Settings, seed: int) -> Steps:
    return {"overview": settings.length.survey}


def facts(settings: Settings, summaries: Summaries) -> Rows:
    bins, names = settings.length.tested, translation.QUANTILES
    for split, sides in summaries["overview"]["splits"].items():
        for side in SIDES:
            counts, others = (
                sides[side]["lengths"],
                {key: value for key, value in sides[side].items() if key != "lengths"},
            )
            values = {"pairs": sum(counts)} | dict(
                zip(names, quantiles(counts, [*names.values()]), strict=True)
            )
            values |= {f"bin_{bin.name}": sum(counts[bin.low + 1 : bin.high + 1]) for bin in bins}
            yield (
                {"split": split, "side": side},
                values | {"beyond_last_bin": sum(counts[bins[-1].high + 1 :])} | others,
            )


def lengths(settings: Settings, summaries: Summaries) -> Rows:
    splits = summaries["overview"]["splits"]
    usual = (quantiles(splits["train"][side]["lengths"], [LENGTHS_SHOWN])[0] for side in SIDES)
    longest = max(*usual, settings.length.bins[-1])
    for split in (split for split in ("train", "test") if split in splits):
        for side in SIDES:
            counts = splits[split][side]["lengths"] + [0] * longest
            for length in range(1, longest + 1):
                yield {"split": split, "side": side, "length": length}, {"pairs": counts[length]}


def histograms(settings: Settings) -> Histograms:
    labels = {"length": "Length in subwords; the lines end the bins"}
    return Histograms(
        x="length",
        metrics=("pairs",),
        rows="split",
        columns="side",
        edges=tuple(settings.length.bins),
        labels=labels,
    )


TITLE = "sizes, lengths and losses of the corpus"
PICTURE = Target("corpus_overview", "lengths in the corpus", overview, lengths, histograms)
STUDY = Study(
    Settings,
    [
        Target(
            "corpus_overview", TITLE, overview, facts, Table(("metric",), ("split", "side")), False, PICTURE
        )
    ],
    builds_on="length",
)
