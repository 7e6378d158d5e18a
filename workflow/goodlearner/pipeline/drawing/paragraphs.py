"""Writes a paper's methods paragraphs and their BibTeX entries, from the records of what has run."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from goodlearner import __version__
from goodlearner.core.descriptions.corpora import Cleaned, Vocabulary
from goodlearner.core.descriptions.models import Evaluation, Model, Recipe
from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.files import Json, write_lines
from goodlearner.core.locations import ROOT
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.report.tables import tex
from goodlearner.studies.base import training_seconds

# These characters cannot stand in a name that the config accepts.
CITED, CODE = re.compile("\x01(.*?)\x02"), re.compile("\x03(.*?)\x04")
CORPORA = {"multi30k": "elliott2016multi30k", "czeng": "kocmi2020czeng", "opus": "zhang2020opus"}
OPTIMIZERS = {"adam": ("Adam", "kingma2015adam"), "muon": ("Muon", "jordan2024muon"), "sgd": ("SGD", "")}
SCHEDULES = {"linear": "linear", "inverse_sqrt": "inverse square root"}
SUBWORDS = {
    "lossless": ("merges of SentencePiece's BPE with byte fallback", "kudo2018sentencepiece"),
    "bpe": ("BPE merges", "sennrich2016bpe"),
    "sentencepiece": ("SentencePiece unigram pieces", "kudo2018sentencepiece"),
}
METRICS = {
    "bleu": ("BLEU", "papineni2002bleu"),
    "chrf": ("chrF", "popovic2015chrf"),
    "ter": ("TER", "snover2006ter"),
}
Made = list[tuple[Step, Json]]  # with their summaries


def cited(words: str, key: str | None) -> str:
    return f"{words}\x01{key}\x02" if key else words


def listed(items: Iterable[object], last: str = "and") -> str:
    *others, final = dict.fromkeys(map(str, items))
    return f"{', '.join(others)} {last} {final}" if others else final


def numbers(values: Iterable[float]) -> str:
    """List up to three distinct values in words, or else give their range."""
    found = [f"{value:,.10g}" for value in sorted(set(values))]
    return listed(found, "or") if len(found) <= 3 else f"{found[0]} to {found[-1]}"


def on_data(made: Made) -> Iterator[str]:
    corpora = [(step, summary) for step, summary in made if isinstance(step, Cleaned)]
    if strings := [each for step, _ in corpora for each in step.train if isinstance(each, Strings)]:
        sizes, longest = (
            numbers(each.sizes[each.sample] for each in strings),
            numbers(each.high for each in strings),
        )
        tasks = listed(each.task for each in strings)
        yield f"The string edits ({tasks}) use {sizes} generated strings of up to {longest} letters."
    for step, summary in (each for each in corpora if not any(each[0].parts(Strings))):
        kinds = {"train": "training", "valid": "validation", "test": "test"}
        sizes = listed(
            f"{summary[split]['kept']:,} {word}" for split, word in kinds.items() if split in summary
        )
        name, unit = (
            cited(step.name, CORPORA.get(step.name.partition("-")[0])),
            "pairs" if step.languages[1:] else "sentences",
        )
        grouped = ", split by groups of near-duplicates" if step.partition else ""
        yield f"The corpus {name} ({'–'.join(step.languages)}) has {sizes} {unit}{grouped}."
    vocabularies = [
        step.subwords for step, _ in made if isinstance(step, Vocabulary) and step.subwords.method in SUBWORDS
    ]
    if vocabularies:
        kinds_used = listed((f"{each.size:,} {cited(*SUBWORDS[each.method])}" for each in vocabularies), "or")
        uses_moses = any(each.moses for each in vocabularies)
        moses = f", after {cited('Moses tokenisation', 'koehn2007moses')}" if uses_moses else ""
        yield f"Subwords come from {kinds_used}{moses}."


def plural(noun: str, count: int) -> str:
    return f"{noun}s" if count > 1 else noun


def values_of(name: str, recipes: list[Recipe]) -> str:
    return numbers(getattr(recipe, name) for recipe in recipes)


def on_shapes(recipes: list[Recipe], summaries: list[Json]) -> str:
    each = partial(values_of, recipes=recipes)
    millions = numbers(round(summary["parameters"] / 1e6, 2) for summary in summaries)
    positions = listed((recipe.positions.partition("@")[0] for recipe in recipes), "or")
    return (
        f"We train {len(recipes)} {cited('Transformer', 'vaswani2017attention')} "
        f"{plural('model', len(recipes))} of {millions} million parameters, with depth {each('layers')}, "
        f"width {each('width')}, feed-forward width {each('ffn_width')}, {each('heads')} heads and "
        f"{positions} positions."
    )


def on_optimisation(recipes: list[Recipe], summaries: list[Json]) -> str:
    each = partial(values_of, recipes=recipes)
    schedules = listed((SCHEDULES[recipe.schedule] for recipe in recipes), "or")
    muon = [recipe for recipe in recipes if recipe.optimizer == "muon"]
    return (
        f"Each takes {numbers(summary['updates'] for summary in summaries)} updates of up to "
        f"{numbers(recipe.batch_tokens * recipe.accumulate for recipe in recipes)} tokens with "
        f"{listed((cited(*OPTIMIZERS[recipe.optimizer]) for recipe in recipes), 'or')}, "
        f"at a peak rate of {each('learning_rate')}"
        + (f" ({values_of('muon_rate', muon)} for Muon's matrices)" if muon else "")
        + f", with {each('warmup')} updates of warm-up and {schedules} decay, dropout {each('dropout')} "
        f"and label smoothing {each('label_smoothing')}."
    )


def additions_to(model: Model) -> Iterator[str]:
    yield from (each.name.replace("_", " ") for each in model.recipe.regularizers + model.recipe.transforms)
    yield from (cited("EWC", "kirkpatrick2017ewc") for parent in model.parents if parent.ewc)
    yield from ("replay" for parent in model.parents if parent.replay)
    yield from ("frozen modules" for parent in model.parents if parent.freezing)
    if model.recipe.copying:
        yield "a copy mechanism"
    if model.routing:
        yield "modules that can be switched off"


def on_training(models: list[tuple[Model, Json]]) -> Iterator[str]:
    recipes, summaries = [model.recipe for model, _ in models], [summary for _, summary in models]
    yield on_shapes(recipes, summaries)
    yield on_optimisation(recipes, summaries)
    if added := [each for model, _ in models for each in additions_to(model)]:
        yield f"Some of them use {listed(added, 'or')}."
    seeds = sorted({model.seed for model, _ in models})
    checkpoints = listed((recipe.checkpoint for recipe in recipes), "or")
    yield f"We test the {checkpoints} checkpoint, and use the {plural('seed', len(seeds))} {listed(seeds)}."


def on_scoring(tests: list[tuple[Evaluation, Json]]) -> Iterator[str]:
    beams, penalties = (
        numbers(getattr(step.decoding, name) for step, _ in tests) for name in ("beam", "length_penalty")
    )
    yield (
        "Decoding is greedy."
        if beams == "1"
        else f"Decoding uses a beam of {beams} and a length penalty of {penalties}."
    )
    signed = sorted(
        {
            pair
            for _, summary in tests
            for test in summary["checkpoints"]["chosen"].values()
            for pair in test["signatures"].items()
        }
    )
    if scores := [
        f"{cited(*METRICS[metric])} with \x03{signature}\x04"
        for metric, signature in signed
        if metric in METRICS
    ]:
        yield f"Scores are from {cited('sacreBLEU', 'post2018sacrebleu')}: {listed(scores)}."
    else:
        yield "An output counts as right only if it matches exactly."


def on_compute(summaries: list[Json]) -> Iterator[str]:
    hours, versions = sum(map(training_seconds, summaries)) / 3600, [each["versions"] for each in summaries]
    spent = f"{hours:,.1f} hours" if hours >= 1 else f"{60 * hours:.2g} minutes"
    tools = [cited(f"PyTorch {each['torch']}", "paszke2019pytorch") for each in versions if "torch" in each]
    tools += [cited(f"fairseq {each['fairseq']}", "ott2019fairseq") for each in versions if "fairseq" in each]
    yield f"Training took {spent} in all on {listed(each['hardware'] for each in summaries)}" + (
        f", with {listed(tools)}." if tools else "."
    )


def paragraph(configured_targets: list[ConfiguredTarget]) -> str:
    workspace, steps = (
        configured_targets[0].config.workspace,
        {folder: step for each in configured_targets for folder, step in each.lineage.items()},
    )
    made = [(step, workspace.summary(step)) for step in steps.values() if workspace.has_summary(step)]
    models = [(step, summary) for step, summary in made if isinstance(step, Model)]
    tests = [(step, summary) for step, summary in made if isinstance(step, Evaluation)]
    sentences = [
        *on_data(made),
        *(on_training(models) if models else ()),
        *(on_scoring(tests) if tests else ()),
    ]
    return " ".join([*sentences, *(on_compute([summary for _, summary in models]) if models else ())])


def as_latex(text: str) -> str:
    def breakable(found: re.Match[str]) -> str:
        return r"{\small\ttfamily " + found[1].replace(r"\textbar{}", r"\char124\allowbreak{}") + "}"

    return CODE.sub(breakable, CITED.sub(r"~\\citep{\1}", tex(text)))


def write_methods(results: Path, configured_targets: list[ConfiguredTarget]) -> None:
    """Write methods.md, methods.tex and references.bib, with a paragraph for each study that has results."""
    studies: dict[tuple[str, str], list[ConfiguredTarget]] = {}
    for configured in configured_targets:
        studies.setdefault((configured.study, configured.target.part), []).append(configured)
    thesis, workflow = cited("Variš", "varis2022learning"), cited("Snakemake", "molder2021snakemake")
    paragraphs = {
        "": f"The experiments follow {thesis}, and were run with goodlearner {__version__} under {workflow}."
    }
    texts = {", ".join(each.target.name for each in own): paragraph(own) for own in studies.values()}
    paragraphs |= {
        names: text
        for names, text in texts.items()
        if not any(text != other and text in other for other in texts.values())  # such as an overview's
    }
    as_markdown = (
        CODE.sub(r"`\1`", CITED.sub(r" [@\1]", f"**{names}.** {text}" if names else text))
        for names, text in paragraphs.items()
    )
    write_lines(results / "methods.md", ["\n\n".join(as_markdown)])
    write_lines(
        results / "methods.tex",
        [
            "\n\n".join(
                (f"% {names}\n" if names else "") + as_latex(text) for names, text in paragraphs.items()
            )
        ],
    )
    keys, entries = (
        set(CITED.findall("".join(paragraphs.values()))),
        (ROOT / "resources/references.bib").read_text(encoding="utf-8"),
    )
    write_lines(
        results / "references.bib",
        [entry.strip() + "\n" for entry in entries.split("\n\n") if re.split("[{,]", entry)[1] in keys],
    )
