"""The warnings and notes that stand under a table or a figure. All of them follow from summaries."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import log
from operator import itemgetter

from goodlearner.core.descriptions.corpora import Cleaned, edits_strings
from goodlearner.core.descriptions.data import CorpusStatistics
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.models import UNSTABLE, Evaluation, Model
from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.files import Json
from goodlearner.data.clean.cleaning import overlap_warning
from goodlearner.data.select.corpus_statistics import NOTABLY_MANY, TINY_TEST, census_warnings
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.drawing.keys import in_full, key_behind, recipe_key
from goodlearner.pipeline.drawing.paragraphs import listed

DIVERGED_ABOVE = 2  # times the loss of guessing, or the lowest loss so far


def scored_steps(configured: ConfiguredTarget, summaries: dict[str, Json]) -> list[Evaluation]:
    evaluations = (step for step in configured.steps.values() if isinstance(step, Evaluation))
    return [step for step in evaluations if UNSTABLE not in summaries[step.folder]]


def has_diverged(summary: Json, symbols: int) -> bool:
    losses = [point["training_loss"] for point in summary["curve"]]
    return bool(losses[-1] > DIVERGED_ABOVE * min(log(symbols) + 1, min(losses) + 0.5))


def trained_models(configured: ConfiguredTarget, summaries: dict[str, Json]) -> list[Model]:
    return [
        step for step in configured.lineage.values() if isinstance(step, Model) and step.folder in summaries
    ]


def training_warnings(configured: ConfiguredTarget, summaries: dict[str, Json]) -> Iterator[str]:
    models, diverged = trained_models(configured, summaries), []
    for model in models:
        vocabulary = summaries.get(model.train[0].vocabulary("target").folder, {"symbols": 2**16})
        if has_diverged(summaries[model.folder], vocabulary["symbols"]):
            diverged.append(model)
    if unstable := [model for model in models if UNSTABLE in summaries[model.folder]]:
        first = summaries[unstable[0].folder][UNSTABLE]
        yield f"{len(unstable)} of {len(models)} models have no score. In the first, {first}"
    if diverged:
        loss = summaries[diverged[0].folder]["curve"][-1]["training_loss"]
        yield (
            f"training diverged in {len(diverged)} of {len(models)} models: {diverged[0].folder} ends with a "
            f"loss of {loss:.3g}. Lower `{recipe_key(configured, diverged[0], 'learning_rate')}`."
        )
    yield from long_pairs(configured, summaries, are_many=True)


def translation_tests(
    configured: ConfiguredTarget, summaries: dict[str, Json]
) -> Iterator[tuple[Evaluation, Json]]:
    """Yield each translated test set with its evaluation.

    String edits are left out: their cap is twice the longest string, so an output that reaches it is wrong
    anyway.
    """
    for step in scored_steps(configured, summaries):
        if not edits_strings(step):
            yield from ((step, test) for test in summaries[step.folder]["checkpoints"]["chosen"].values())


def low_cap_warning(
    configured: ConfiguredTarget, tests: Iterable[tuple[Evaluation, Sequence[int]]]
) -> Iterator[str]:
    """Warn of a stated cap that is below some references' lengths.

    Each of `tests` comes with those lengths.
    """
    counts = (
        (sum(each > cap for each in lengths), step)
        for step, lengths in tests
        if (cap := step.decoding.max_length)
    )
    too_long, step = max(counts, key=itemgetter(0), default=(0, None))
    if too_long and step and (cap := step.decoding.max_length):
        key = key_behind(configured, step, ["decoding.max_length"], cap)
        yield (
            f"the cap of {cap} subwords is below the length of {too_long} references. Raise `{key}`, or "
            "set it to `null`."
        )


def decoding_warnings(configured: ConfiguredTarget, summaries: dict[str, Json]) -> Iterator[str]:
    tests = translation_tests(configured, summaries)
    return low_cap_warning(configured, ((step, test["sentences"]["target_length"]) for step, test in tests))


def unended_outputs(configured: ConfiguredTarget, summaries: dict[str, Json]) -> Iterator[str]:
    tests = list(translation_tests(configured, summaries))
    flags = [flag for _, test in tests for flag in test["sentences"]["capped"]]
    if any(flags):
        limits = sorted({step.decoding.max_length or test["cap"] for step, test in tests})
        limit = f"{limits[0]} to {limits[-1]}" if limits[1:] else limits[0]
        counted = f"{sum(flags):,} of {len(flags):,} outputs"
        yield f"{counted} never ended, and are scored as they stood at {limit} subwords."


def long_pairs(configured: ConfiguredTarget, summaries: dict[str, Json], are_many: bool) -> Iterator[str]:
    """Tell of the models that left out many long training pairs, or else of those that left out a few."""
    models = trained_models(configured, summaries)
    pairs = {model: summaries[model.folder]["pairs"] for model in models}
    shortened = [
        model
        for model, own in pairs.items()
        if own["too_long"] and (own["too_long"] > NOTABLY_MANY * own["trained_on"]) == are_many
    ]
    if shortened:
        most = max(pairs[model]["too_long"] for model in shortened)
        told = f"{len(shortened)} of {len(models)} models left out up to {most:,} long training pairs."
        if are_many:
            key = recipe_key(configured, shortened[0], "max_length")
            told += f" To keep them, raise `{key}` and `batch_tokens`."
        yield told


def strings_in(sample: Strings) -> int:
    return sample.sizes[0] * (sample.high - sample.low if sample.each_length else 1)


def size_warnings(configured: ConfiguredTarget, summaries: dict[str, Json]) -> Iterator[str]:
    samples: dict[Strings, Evaluation] = {}
    sentences = []
    for step in scored_steps(configured, summaries):
        if edits_strings(step):
            samples |= {each: step for _, text in step.tests for each in text.corpus.parts(Strings)}
        else:
            tests = summaries[step.folder]["checkpoints"]["chosen"].values()
            sentences += [len(test["sentences"]["target_length"]) for test in tests]
    if samples and strings_in(smallest := min(samples, key=strings_in)) < TINY_TEST:
        name = "strings_a_length" if smallest.each_length else "sizes.test"
        key = key_behind(configured, samples[smallest], [name], smallest.sizes[0])
        yield f"a score rests on only {strings_in(smallest)} strings. Raise `{key}`."
    if sentences and min(sentences) < TINY_TEST:
        advice = "Raise `test_size`, or give the corpus a larger `test` split."
        yield f"a score rests on only {min(sentences)} sentences. {advice}"


def timing_warnings(configured: ConfiguredTarget, summaries: dict[str, Json]) -> Iterator[str]:
    """Warn of training times from unlike machines, as when another target made a model long before."""
    models = (summaries[step.folder] for step in configured.steps.values() if isinstance(step, Model))
    machines = {f"{model.get('hardware')} in {model.get('precision', 'fp32')}" for model in models}
    if len(machines) > 1 and any(row["metric"] == "training_seconds" for row in configured.estimated_rows()):
        yield (
            f"the times cannot be compared, since the models were trained on {listed(sorted(machines))}. "
            "Run the target on one kind of machine, with a new `results` folder."
        )


def first_edition_warnings(corpus: Cleaned) -> Iterator[str]:
    for language in corpus.languages:
        if standard(language).bleu_tokenizer != corpus.spoken(language).bleu_tokenizer:
            yield f"BLEU in `{language}` has the wrong tokeniser, and means little. Set `text_edition: 2`."


def data_warnings(configured: ConfiguredTarget, summaries: dict[str, Json]) -> Iterator[str]:
    for folder, summary in summaries.items():
        step = configured.lineage[folder]
        yield from summary.get("warnings", [])
        if isinstance(step, CorpusStatistics):
            named = replace(step, setting=in_full(configured, step.setting))
            yield from census_warnings(named, summary, configured.config.workspace)
        if isinstance(step, Cleaned) and summary["test_sentences_in_train"]:
            yield overlap_warning(step, summary)
        if isinstance(step, Cleaned) and not step.spoken_as:
            yield from first_edition_warnings(step)


def summaries_behind(configured: ConfiguredTarget) -> dict[str, Json]:
    workspace = configured.config.workspace
    return {
        folder: workspace.summary(step)
        for folder, step in configured.lineage.items()
        if workspace.has_summary(step)
    }


def warnings(configured: ConfiguredTarget, summaries: dict[str, Json]) -> list[str]:
    """Return the reasons not to take a target's numbers at face value. The user can mend each of them."""
    kinds = (data_warnings, training_warnings, decoding_warnings, size_warnings, timing_warnings)
    return list(dict.fromkeys(warning for kind in kinds for warning in kind(configured, summaries)))


def notes(configured: ConfiguredTarget, summaries: dict[str, Json]) -> list[str]:
    """Return the remarks that belong to a target's result and need no mending."""
    return [*unended_outputs(configured, summaries), *long_pairs(configured, summaries, are_many=False)]
