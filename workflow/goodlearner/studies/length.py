"""Section 4.1.1: translation models overfit to the lengths that they were trained on."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from goodlearner.config.section import with_updates
from goodlearner.core.descriptions.data import (
    SIDES,
    Bin,
    Concatenated,
    CorpusStatistics,
    DatasetView,
    Side,
)
from goodlearner.core.descriptions.models import Evaluation, Model, OutsideEvaluation
from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Boxes, Examples, Lines, Table
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target
from goodlearner.studies.length_settings import JOINED, Settings

FULL = "full"
CENSUS = ("census",)  # no string, so that it cannot be a system's name
QUANTILES = {"minimum": 0.0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "maximum": 1.0}
EXAMPLES = 3
INTERVALS = ("bleu", "chrf", "length_ratio")


def census(settings: Settings, side: Side, trained: Iterable[Bin]) -> CorpusStatistics:
    texts = {f"train {bin.name}": settings.text("train", side, bin) for bin in trained}
    texts |= {f"test {bin.name}": settings.text("test", side, bin) for bin in settings.tested}
    return CorpusStatistics(tuple(texts.items()), setting="length.bins")


def evaluation(settings: Settings, train: DatasetView, seed: int) -> Evaluation:
    """Describe a model of `train` and its test.

    Every model validates on all lengths, and translates all of them.
    """
    is_full = train == settings.text("train")
    recipe = with_updates(settings.recipe, settings.full_updates) if is_full else settings.recipe
    model = Model((train,), (replace(settings.text("valid"), limit=settings.valid_size),), recipe, seed)
    return Evaluation(model, (("test", settings.text("test")),), settings.decoding)


def one_a_bin(settings: Settings, side: Side, bins: list[Bin], seed: int) -> dict[Any, Any]:
    systems = {bin.name: evaluation(settings, settings.text("train", side, bin), seed) for bin in bins}
    return systems | {CENSUS: census(settings, side, dict.fromkeys([*settings.trained, *bins]))}


def binned(side: Side, settings: Settings, seed: int) -> Steps:
    full = evaluation(settings, settings.text("train"), seed)
    outside = {
        name: OutsideEvaluation(file, settings.text("test")) for name, file in settings.systems.items()
    }
    return one_a_bin(settings, side, settings.trained, seed) | {FULL: full} | outside


def concatenation_bins(settings: Settings) -> tuple[Bin, list[Bin]]:
    """Return the long bin, and the short ones whose pairs are joined to fill it."""
    (long,) = settings.named([settings.concatenation_bin or settings.trained[-1].high])
    return long, [bin for bin in settings.trained if 2 * bin.high <= long.high] or settings.trained[:1]


def concatenated(settings: Settings, seed: int) -> Steps:
    long, short = concatenation_bins(settings)
    joined = {
        JOINED + bin.name: DatasetView.of(Concatenated(settings.text("train", "target", bin), long), "train")
        for bin in short
    }
    steps = one_a_bin(settings, "target", [*short, long], seed)
    steps[CENSUS, "joined"] = CorpusStatistics(tuple(joined.items()), setting="length.concatenation_bin")
    for name, text in joined.items():
        steps[name] = evaluation(settings, text, seed)
        steps[name, "model"] = steps[name].model
    return steps


def with_gap(settings: Settings, seed: int) -> Steps:
    name = "+".join(bin.name for bin in settings.gap)
    both = evaluation(settings, settings.text("train", "target", *settings.gap), seed)
    return one_a_bin(settings, "target", settings.gap, seed) | {name: both}


def baseline(settings: Settings, seed: int) -> Steps:
    return {FULL: evaluation(settings, settings.text("train"), seed)}


def overall_quality(settings: Settings, summaries: Summaries) -> Rows:
    yield {"corpus": settings.corpus.name}, estimates(Scored.of(summaries[FULL]), INTERVALS)


def quality(side: Side, settings: Settings, summaries: Summaries) -> Rows:
    for system in (key for key in summaries if isinstance(key, str)):
        for bin in settings.tested:
            scored = Scored.of(summaries[system]).in_bin(side, bin)
            values = estimates(scored, ["bleu", "chrf", "ter", "length_ratio"]) | {"sentences": len(scored)}
            if "capped" in scored.columns:
                values["capped"] = sum(scored["capped"])
            yield {"train_bin": system, "test_bin": bin.high}, values


def both_sides(settings: Settings, seed: int) -> Steps:
    return {side: census(settings, side, settings.trained) for side in SIDES}


def bin_sizes(settings: Settings, summaries: Summaries) -> Rows:
    for side in SIDES:
        for bin in settings.trained:
            counted = summaries[side]["texts"][f"train {bin.name}"]
            values = {"pairs": counted["pairs"], "tokens": sum(counted[each]["tokens"] for each in SIDES)}
            if bin == settings.trained[-1] and "longer" in counted:
                values["beyond_last_bin"] = counted["longer"]
            yield {"side": side, "bin": bin.high}, values


def target_lengths(settings: Settings, summaries: Summaries) -> Rows:
    for name, counted in summaries["source"]["texts"].items():
        split, high = name.split()
        counts = counted["target"]["lengths"]
        lengths = np.flatnonzero(counts)
        weights = np.array(counts)[lengths]
        found = np.quantile(lengths, [*QUANTILES.values()], weights=weights, method="inverted_cdf")
        values = dict(zip(QUANTILES, found.tolist(), strict=True))
        yield {"split": split, "source_bin": int(high)}, values | {"pairs": counted["pairs"]}


def example_bins(settings: Settings) -> list[Bin]:
    default = [settings.trained[0], settings.middle, settings.trained[-1]]
    return settings.named(settings.example_bins) if settings.example_bins else default


def example_systems(settings: Settings, seed: int) -> Steps:
    return one_a_bin(settings, "target", example_bins(settings), seed)


def examples(settings: Settings, summaries: Summaries) -> Rows:
    """Yield the first test sentences of the middle bin, so that none is picked for its effect."""
    bins = example_bins(settings)
    scored = {bin.name: Scored.of(summaries[bin.name]).in_bin("target", bins[1]) for bin in bins}
    matching = scored[bins[1].name]
    for row in range(min(EXAMPLES, len(matching))):
        outputs = {f"trained_on_{name}": each["output"][row] for name, each in scored.items()}
        texts = {"source": matching["source"][row], "reference": matching["target"][row]}
        yield {"example": row + 1}, texts | outputs


def traced(settings: Settings, seed: int, *bins: Bin) -> Evaluation:
    translations = evaluation(settings, settings.text("train", "target", *bins), seed)
    greedy = replace(settings.decoding, beam=1)
    return replace(translations, decoding=greedy, metrics=("accuracy",), end_probabilities=True)


def end_bin(settings: Settings) -> Bin:
    return settings.named([settings.end_bin])[0] if settings.end_bin else settings.middle


def traced_bin(settings: Settings, seed: int) -> Steps:
    bin = end_bin(settings)
    checked = census(settings, "target", dict.fromkeys([*settings.trained, bin]))
    return {FULL: traced(settings, seed), bin.name: traced(settings, seed, bin), CENSUS: checked}


def traced_gap(settings: Settings, seed: int) -> Steps:
    checked = census(settings, "target", dict.fromkeys([*settings.trained, *settings.gap]))
    return {"gap": traced(settings, seed, *settings.gap), CENSUS: checked}


def end_curve(system: str, references: str, scored: Scored, settings: Settings) -> Rows:
    """Yield the mean probability of ending at each position from 1.

    A hypothesis counts as 0 once it has ended.
    """
    curves = scored["end_probabilities"]
    for step in range(int(1.5 * settings.bins[-1]) if curves else 0):
        mean = sum(curve[step] for curve in curves if step < len(curve)) / len(curves)
        keys = {"train_bin": system, "references": references, "position": step + 1}
        yield keys, {"end_probability": mean, "sentences": len(curves)}


def outside_the_bin(scored: Scored, bin: Bin) -> dict[str, Scored]:
    """Return the sentences whose references are shorter than the bin's, and those whose are longer."""
    return {
        "shorter": scored.where("target_length", lambda length: length <= bin.low),
        "longer": scored.where("target_length", lambda length: length > bin.high),
    }


def ends_around_bin(settings: Settings, summaries: Summaries) -> Rows:
    bin = end_bin(settings)
    outside = outside_the_bin(Scored.of(summaries[bin.name]), bin)
    yield from end_curve(FULL, "all", Scored.of(summaries[FULL]), settings)
    yield from end_curve(bin.name, f"up to {bin.low} subwords", outside["shorter"], settings)
    yield from end_curve(bin.name, f"over {bin.high} subwords", outside["longer"], settings)


def ends_around_gap(settings: Settings, summaries: Summaries) -> Rows:
    (short, long), scored = settings.gap, Scored.of(summaries["gap"])
    system, gap = f"{short.name}+{long.name}", Bin(short.high, long.low)
    yield from end_curve(system, "all", scored, settings)
    yield from end_curve(
        system, f"{gap.low + 1} to {gap.high} subwords", scored.in_bin("target", gap), settings
    )


def colours(settings: Settings) -> dict[str, int]:
    places = {bin.name: place for place, bin in enumerate(settings.trained)}
    return places | {JOINED + name: place for name, place in places.items()}


def quality_lines(side: Side, settings: Settings) -> Lines:
    labels = {"test_bin": f"Test bin ({side} subwords)"}
    metrics = ("bleu", "length_ratio")
    return Lines(
        x="test_bin",
        metrics=metrics,
        hue=("train_bin",),
        colours=colours(settings),
        labels=labels,
        evenly=True,
    )


def in_the_long_bin(settings: Settings, rows: list[Json]) -> list[Json]:
    """Return the rows of the long test bin, with a key for the short bin and one for the use of its pairs."""
    long, shorts = concatenation_bins(settings)
    return [
        row | {"short_bin": short.high, "pairs_used": used}
        for short in shorts
        for used, system in {"short": short.name, "joined": JOINED + short.name, "real": long.name}.items()
        for row in rows
        if (str(row["train_bin"]), row["test_bin"]) == (system, long.high)
    ]


def concatenation_lines(settings: Settings) -> Lines:
    long, _ = concatenation_bins(settings)
    tested = f"{long.low + 1}–{long.high} subwords"
    labels = {
        "short_bin": "Bin of the short pairs",
        "pairs_used": "Training pairs",
        "bleu": f"BLEU at {tested}",
    }
    return Lines(
        x="short_bin",
        metrics=("bleu", "length_ratio"),
        hue=("pairs_used",),
        labels=labels,
        reshaped=partial(in_the_long_bin, settings),
    )


def end_lines(settings: Settings) -> Lines:
    metrics, hue = ("end_probability",), ("train_bin",)
    return Lines(
        x="position", metrics=metrics, hue=hue, columns="references", colours=colours(settings), markers=False
    )


def quality_figure(name: str, title: str, steps: Any, side: Side = "target") -> Target:
    return Target(
        name,
        title,
        steps,
        partial(quality, side),
        partial(quality_lines, side),
        intervals=INTERVALS,
    )


STUDY = Study(
    Settings,
    [
        Target(
            "table_4_2",
            "sizes of the training bins",
            both_sides,
            bin_sizes,
            Table(("side", "metric"), ("bin",)),
        ),
        Target(
            "baseline",
            "one model of the whole corpus, on the whole test set",
            baseline,
            overall_quality,
            Table(("corpus",), ("metric",), INTERVALS),
            in_groups=False,
            intervals=INTERVALS,
        ),
        quality_figure("figure_4_4", "models trained on one target length", partial(binned, "target")),
        quality_figure(
            "figure_4_5", "models trained on one source length", partial(binned, "source"), "source"
        ),
        Target(
            "figure_4_6",
            "target lengths inside source bins",
            both_sides,
            target_lengths,
            Boxes(x="source_bin", y="target_subwords", metrics=tuple(QUANTILES), columns="split"),
        ),
        Target("figure_4_7", "under- and over-generation", example_systems, examples, Examples(stacked=True)),
        Target("figure_4_8", "where models want to end", traced_bin, ends_around_bin, end_lines),
        replace(
            quality_figure("figure_4_9", "short pairs joined into long ones", concatenated),
            view=concatenation_lines,
        ),
        quality_figure("figure_4_10", "two training bins with a gap between them", with_gap),
        Target(
            "figure_4_11", "where the model with a gap wants to end", traced_gap, ends_around_gap, end_lines
        ),
    ],
)
