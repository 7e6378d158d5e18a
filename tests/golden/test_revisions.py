"""Numbers may move only together with their revision.

When a change to the numbers is meant, raise the entry in core/descriptions/revisions.py, and run this file
with RECORD_GOLDEN=1. That records the numbers of raised entries only.
"""

import bz2
import json
import os
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from goodlearner.core.descriptions import corpora, data, derived, models
from goodlearner.core.descriptions.corpora import Encoded, Subwords, Tokenized
from goodlearner.core.descriptions.data import Bin, DatasetView, InBins
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.descriptions.routing import Controllers, Gating, HeadSubsets
from goodlearner.core.descriptions.sources import Aligned, Strings
from goodlearner.core.descriptions.steps import KINDS, Step, lineage
from goodlearner.core.descriptions.systems import Command, Probing
from goodlearner.core.storage import local_file
from goodlearner.core.store.records import Records
from goodlearner.core.workspace import Workspace
from goodlearner.job import WORKERS, perform
from goodlearner.runtime.plugins import Plugin
from making import corpus_of, make, own_corpus, write

NUMBERS = Path(__file__).with_name("numbers.json")
NAMES, THINGS = ["Anna", "Boris", "Cyril", "Dana", "Emil"], ["dog", "well-known cat", "A&B (new)", "„fish“"]
PAIRS = [
    (f"{name} has {count} {thing}{', too' * count}.", f"{name} má {count} {thing[::-1]}{' také' * count}!")
    for name in NAMES
    for thing in THINGS
    for count in range(4)
]
ARTICLE = """<mediawiki><siteinfo><dbname>euwiki</dbname></siteinfo><page><title>A</title><ns>0</ns><id>1</id>
<revision><id>1</id><text>[[Hiria]] 1300. urtean sortu zen. Handia da.</text></revision></page></mediawiki>"""
SHOUTING = """
def register(registry):
    registry.add_rewriter("shout", lambda pairs, split: ((one, other.upper()) for one, other in pairs))
"""
RECIPE = models.Recipe(
    width=16,
    ffn_width=16,
    heads=2,
    layers=1,
    dropout=0.1,
    label_smoothing=0.1,
    learning_rate=0.01,
    warmup=3,
    batch_tokens=256,
    updates=12,
    validate_every=6,
)


def examples(folder):
    """For each entry, steps that show its numbers."""
    splits = {"train": PAIRS, "valid": PAIRS[::9], "test": PAIRS[1::7], "holdout": PAIRS[2::11]}
    corpus, second = (corpus_of(folder, edition, **splits) for edition in (1, 2))
    marked, lossless = (
        Encoded.alone(second, each) for each in (Subwords("bpe", 40, True), Subwords("lossless", 40))
    )
    ids, pieces = (
        Encoded.alone(corpus, each) for each in (Subwords("bpe", 40, True), Subwords("sentencepiece", 70))
    )
    train, valid, test = (DatasetView.of(ids, split) for split in ("train", "valid", "test"))
    (folder / "wiki.xml.bz2").write_bytes(bz2.compress(ARTICLE.encode()))
    wiki = Aligned((local_file(str(folder / "wiki.xml.bz2")),), "wikipedia")
    strings = corpora.Cleaned("strings", ("in", "out"), (Strings("push", 2, 9, (200,), 0),))
    names = data.Entities(corpus, "train", "en", "first word", 30)

    model, decoding = models.Model((train,), (valid,), RECIPE, 1), models.Decoding(2, 0.6, 12)
    fisher = models.Fisher(model, (valid,))
    monolingual = DatasetView(ids, "valid", None, "cs")
    language_model = models.Model((monolingual,), (monolingual,), replace(RECIPE, select_by="loss"), 1)
    held = models.InitFrom(model, continues=True, ewc=models.EwcSpec(fisher, 10.0))
    evaluation = models.Evaluation(model, (("test", test),), decoding, end_probabilities=True)
    outputs = local_file(
        write(folder / "outputs", [target.replace("má", "měl") for _, target in PAIRS[1::7]])
    )
    grouped = own_corpus(train=write(folder / "all.tsv", map("\t".join, PAIRS)), shares={"test": 0.3})
    units = (
        f"<trans-unit><source>{one}</source><target>{other}</target></trans-unit>" for one, other in PAIRS
    )
    body = "".join(units).replace("&", "&amp;").replace(" has ", "<ph>&lt;br/&gt;</ph>has ")
    localised = own_corpus(train=write(folder / "all.xlf", [f"<xliff>{body}</xliff>"]), shares={"test": 0.3})
    spelled = models.Model(*((DatasetView.of(lossless, split),) for split in ("train", "valid")), RECIPE, 1)

    two_ways = Encoded.of(
        second, corpora.Vocabulary.of(second, subwords=Subwords("lossless", 40), tags=("cs", "en"))
    )
    tagged = replace(DatasetView.of(two_ways, "valid"), tagged=True)
    multilingual = models.Model((tagged, tagged.reversed()), (tagged,), RECIPE, 1)
    modular = replace(model, routing=Controllers("full", "seq", "soft", 0.5, Gating(1.0, 0.01)))
    mirrored = [(source, target[::-1]) for source, target in PAIRS]
    (folder / "german").mkdir(exist_ok=True)
    german = corpus_of(
        folder / "german", 2, ("en", "de"), train=mirrored, valid=mirrored[::3], test=mirrored[1::14]
    )
    plugin = Plugin.of_file(write(folder / "shouting.py", [SHOUTING]))
    plugin.store(folder)

    def using(kind, name, base):
        return replace(base, recipe=replace(RECIPE, **{kind: (models.MethodSpec(name, "", ()),)}))

    watched = using("regularizers", "synaptic_intelligence", model)
    child = replace(model, parents=(models.InitFrom(watched),))
    transformed = ("joined_and_cut", "subword_dropout", "made_up_names", "short_names")
    protected = ("l2", "synaptic_intelligence", "distillation")
    return {
        **{f"Model.{name}": [using("transforms", name, spelled)] for name in transformed},
        **{f"Model.{name}": [using("regularizers", name, child)] for name in protected},
        "Model.anchored": [replace(model, recipe=replace(RECIPE, positions="anchored"))],
        "Model.target_batches": [replace(model, recipe=replace(RECIPE, batch_by="target"))],
        "Model.bf16": [replace(model, precision="bf16")],
        "Model.fp32": [replace(model, precision="fp32")],
        "Evaluation.cap": [replace(evaluation, decoding=models.Decoding(2))],
        "Cleaned.localisation": [localised],
        "Partition.localisation": [localised.partition],
        "Model.copying": [replace(model, recipe=replace(RECIPE, copying=True))],
        "Model.replay": [
            replace(model, parents=(models.InitFrom(model, replay=models.ReplaySpec((train,), 0.2)),))
        ],
        "Model.protection": [
            replace(model, parents=(models.InitFrom(model, freezing=models.FreezingSpec((fisher,), 0.5)),))
        ],
        "Evaluation.lengths": [replace(evaluation, decoding=models.Decoding(2, 0.6, 40, 10.0, split=True))],
        "Evaluation.whole_names": [replace(evaluation, decoding=replace(decoding, whole_names=True))],
        "Probing": [Probing(corpus, Command("cut -d ' ' -f 1-15"), "", ("joined", "names"), None, 1)],
        "Partition": [grouped.partition],
        "Cleaned": [corpus, strings, second],
        "Cleaned.named_splits": [second],
        "Cleaned.tables": [second],
        "Model.ewc_under_sgd": [
            replace(model, recipe=replace(RECIPE, optimizer="sgd"), parents=(replace(held, continues=False),))
        ],
        "Cleaned.wikipedia": [corpora.Cleaned("wiki", ("eu",), (wiki,), shares=(("valid", 0),))],
        "Tokenized": [Tokenized(corpus, True), Tokenized(corpus, False), marked.tokens, lossless.tokens],
        "Vocabulary": [each.vocabularies[0] for each in (ids, pieces, marked, lossless)],
        "Encoded": [ids, pieces, marked, lossless],
        "Overview": [data.CorpusSurvey(marked)],
        "Concatenated": [data.Concatenated(train.only(InBins("target", (Bin(0, 15),))), Bin(20, 40))],
        "Census": [
            data.CorpusStatistics((("short", train.only(data.ShortWords("source", 3))),), unigrams=True)
        ],
        "Ranking": [data.Ranking(ids, method, "en") for method in ("random", "tfidf", "lm", "lm_per_token")],
        "Entities": [names],
        "WithoutEntities": [data.WithoutEntities("less", corpus.languages, names)],
        "Substituted": [data.Substituted("names", corpus.languages, (names,), (3, 9), ids.vocabularies[0])],
        "Model": [
            model,
            replace(model, recipe=replace(RECIPE, optimizer="sgd", pre_norm=True, positions="rotary")),
        ],
        "Model.ties": [replace(model, recipe=replace(RECIPE, select_by="accuracy", checkpoint="best"))],
        "Model.muon": [replace(model, recipe=replace(RECIPE, optimizer="muon", schedule="linear"))],
        "Model.parents": [
            replace(model, parents=(held,)),
            replace(model, parents=(models.InitFrom(language_model, "decoder", lm_weight=1.0),)),
        ],
        "Model.controllers": [modular],
        "Rewritten": [derived.Rewritten.of(second, models.MethodSpec("shout", plugin.code, ()))],
        "Bridged": [derived.Bridged.of(second, german)],
        "Evaluation.pivot": [models.Evaluation(multilingual, (("test", tagged),), decoding, pivot="en")],
        "Evaluation.sentence_masks": [
            models.Evaluation(modular, (("test", test),), decoding, sentence_masks=True)
        ],
        "Model.head_subsets": [replace(model, routing=HeadSubsets(1, "both", 2))],
        "Fisher": [fisher],
        "Evaluation": [evaluation],
        "OutsideEvaluation": [models.OutsideEvaluation(outputs, test)],
        "Comet": [models.Comet(evaluation, (("comet", "lengths"),))],
        "BackTranslated": [
            models.BackTranslated(
                "back", corpus.languages, model, DatasetView(ids, "valid", None, "en"), decoding
            )
        ],
    }


def numbers_of(step, workspace):
    """A hash of exact content, or else numbers, which differ a little between processors."""
    summary = workspace.summary(step)
    match step:
        case models.Model():
            return [point[key] for point in summary["curve"] for key in ("training_loss", "loss")]
        case models.Fisher():
            return summary["largest"][::25]
        case models.Evaluation(sentence_masks=True):
            return summary["checkpoints"]["chosen"]["test"]["sentences"]["module_decisions"][0]
        case models.Evaluation() | models.OutsideEvaluation():
            test = summary["checkpoints"]["chosen"]["test"]
            return [*test["scores"].values(), *test["sentences"].get("end_probabilities", [[]])[0][:3]]
        case Probing():
            return [value for row in summary["rows"][-3:] for value in row["values"].values()]
        case models.Comet():
            return [summary["scores"]["test"]["comet"]]
    return [Records(workspace).content(step)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("golden")


@pytest.fixture
def small_outside_models(monkeypatch):
    def predict(samples, **options):
        return SimpleNamespace(system_score=sum(len(each["src"]) - 2 * len(each["ref"]) for each in samples))

    monkeypatch.setattr(
        "goodlearner.data.select.tagging.load_tagger", lambda name: lambda text: text.split()[:1]
    )
    monkeypatch.setattr("goodlearner.engine.comet.load_scorer", lambda name: SimpleNamespace(predict=predict))


@pytest.mark.parametrize("method", REVISIONS)
def test_numbers_move_only_with_the_revision(method, folder, small_outside_models):
    steps, workspace = examples(folder)[method], Workspace(str(folder))
    for step in lineage(steps).values():
        perform(step, workspace) if step.environment in ("tagger", "comet") else make(step, folder)
    assert all(method in step.methods for step in steps)
    # Numbers also move with the steps that they are made from.
    involved = sorted({each for step in lineage(steps).values() for each in step.methods} & REVISIONS.keys())
    found = {
        "revisions": " ".join(f"{each}={REVISIONS[each]}" for each in involved),
        "numbers": [number for step in steps for number in numbers_of(step, workspace)],
    }
    recorded = json.loads(NUMBERS.read_text())
    if "RECORD_GOLDEN" in os.environ and recorded.get(method, {}).get("revisions") != found["revisions"]:
        NUMBERS.write_text(json.dumps(recorded := recorded | {method: found}, indent=1) + "\n")
    assert found["revisions"] == recorded[method]["revisions"], "record the new revision's numbers"
    tolerance = 1e-2 if method == "Model.bf16" else 2e-4
    expected = [
        each if isinstance(each, str) else pytest.approx(each, tolerance)
        for each in recorded[method]["numbers"]
    ]
    assert found["numbers"] == expected, f"raise the revision of {method}"


def test_every_kind_of_step_has_a_revision():
    kinds = (
        kind
        for kind in KINDS.values()
        if issubclass(kind, Step) and kind.__module__.startswith("goodlearner.")
    )
    made = {kind.kind for kind in kinds if kind in WORKERS and hasattr(kind, "summary")}
    assert made == {method.partition(".")[0] for method in REVISIONS}
