"""Why a table's numbers should not be taken at face value. All of it follows from summaries."""

from collections.abc import Iterator
from dataclasses import replace
from math import log

from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.core.descriptions.data import Census
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.models import UNSTABLE, Evaluation, Model
from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.files import Json
from goodlearner.data.clean.cleaning import overlap_doubt
from goodlearner.data.select.census import TINY_TEST, census_doubts
from goodlearner.pipeline.drawing.keys import in_full, key_behind, recipe_key
from goodlearner.pipeline.targets import Product

DIVERGED_ABOVE = 2  # times the loss of guessing, or the lowest loss so far


def edits_strings(step: Step) -> bool:
    return any(any(each.parts(Strings)) for each in step.ancestors.values())


def scored_steps(product: Product, summaries: dict[str, Json]) -> list[Evaluation]:
    evaluations = (step for step in product.steps.values() if isinstance(step, Evaluation))
    return [step for step in evaluations if UNSTABLE not in summaries[step.folder]]


def has_diverged(summary: Json, symbols: int) -> bool:
    losses = [point["training_loss"] for point in summary["curve"]]
    return bool(losses[-1] > DIVERGED_ABOVE * min(log(symbols) + 1, min(losses) + 0.5))


def training_doubts(product: Product, summaries: dict[str, Json]) -> Iterator[str]:
    models = [
        step for step in product.lineage.values() if isinstance(step, Model) and step.folder in summaries
    ]
    diverged, shortened = [], []
    for model in models:
        vocabulary = summaries.get(model.train[0].vocabulary("target").folder, {"symbols": 2**16})
        if has_diverged(summaries[model.folder], vocabulary["symbols"]):
            diverged.append(model)
        if summaries[model.folder]["pairs"]["too_long"]:
            shortened.append(model)
    if unstable := [model for model in models if UNSTABLE in summaries[model.folder]]:
        first = summaries[unstable[0].folder][UNSTABLE]
        yield f"{len(unstable)} of {len(models)} models have no score. In the first, {first}"
    if diverged:
        loss = summaries[diverged[0].folder]["curve"][-1]["training_loss"]
        yield (
            f"training diverged in {len(diverged)} of {len(models)} models: {diverged[0].folder} ends with a "
            f"loss of {loss:.3g}. Lower `{recipe_key(product, diverged[0], 'learning_rate')}`."
        )
    if shortened:
        most = max(summaries[model.folder]["pairs"]["too_long"] for model in shortened)
        yield (
            f"{len(shortened)} of {len(models)} models left out up to {most} long training pairs. To keep "
            f"them, raise `{recipe_key(product, shortened[0], 'max_length')}` and `batch_tokens`."
        )


def decoding_doubts(product: Product, summaries: dict[str, Json]) -> Iterator[str]:
    """Strings are left out: their cap is twice the longest, and an output that reaches it is wrong anyway."""
    tested = [step for step in scored_steps(product, summaries) if not edits_strings(step)]
    outputs = capped = too_long = 0
    for step in tested:
        tests = [each["sentences"] for each in summaries[step.folder]["checkpoints"]["chosen"].values()]
        outputs += sum(len(test["capped"]) for test in tests)
        capped += sum(sum(test["capped"]) for test in tests)
        lengths = (length for test in tests for length in test["target_length"])
        too_long = max(too_long, sum(length > step.decoding.max_length for length in lengths))
    if capped or too_long:
        cap = tested[0].decoding.max_length
        key = key_behind(product, tested[0], ["decoding.max_length"], cap)
        effects = [f"cut off {capped} of {outputs} outputs"] if capped else []
        if too_long:
            effects.append(f"is below the length of {too_long} references")
        yield f"the cap of {cap} subwords {', and '.join(effects)}. Raise `{key}`."


def strings_in(sample: Strings) -> int:
    return sample.sizes[0] * (sample.high - sample.low if sample.each_length else 1)


def size_doubts(product: Product, summaries: dict[str, Json]) -> Iterator[str]:
    samples: dict[Strings, Evaluation] = {}
    sentences = []
    for step in scored_steps(product, summaries):
        if edits_strings(step):
            samples |= {each: step for _, text in step.tests for each in text.corpus.parts(Strings)}
        else:
            tests = summaries[step.folder]["checkpoints"]["chosen"].values()
            sentences += [len(test["sentences"]["output"]) for test in tests]
    if samples and strings_in(smallest := min(samples, key=strings_in)) < TINY_TEST:
        name = "strings_a_length" if smallest.each_length else "sizes.test"
        key = key_behind(product, samples[smallest], [name], smallest.sizes[0])
        yield f"a score rests on only {strings_in(smallest)} strings. Raise `{key}`."
    if sentences and min(sentences) < TINY_TEST:
        advice = "Raise `test_size`, or give the corpus a larger `test` split."
        yield f"a score rests on only {min(sentences)} sentences. {advice}"


def first_edition_doubts(corpus: Cleaned) -> Iterator[str]:
    for language in corpus.languages:
        if standard(language).bleu_tokenizer != corpus.spoken(language).bleu_tokenizer:
            yield f"BLEU in `{language}` has the wrong tokeniser, and means little. Set `text_edition: 2`."


def data_doubts(product: Product, summaries: dict[str, Json]) -> Iterator[str]:
    for folder, summary in summaries.items():
        step = product.lineage[folder]
        yield from summary.get("warnings", [])
        if isinstance(step, Census):
            named = replace(step, setting=in_full(product, step.setting))
            yield from census_doubts(named, summary, product.config.workspace)
        if isinstance(step, Cleaned) and summary["test_sentences_in_train"]:
            yield overlap_doubt(step, summary)
        if isinstance(step, Cleaned) and not step.spoken_as:
            yield from first_edition_doubts(step)


def doubts(product: Product) -> list[str]:
    workspace = product.config.workspace
    summaries = {
        folder: workspace.summary(step)
        for folder, step in product.lineage.items()
        if workspace.summary_path(step).exists()
    }
    kinds = (data_doubts, training_doubts, decoding_doubts, size_doubts)
    return list(dict.fromkeys(doubt for kind in kinds for doubt in kind(product, summaries)))
