"""The plug-ins of examples/outlooks/, and the hooks that they need."""

import ast
import re
import runpy
from dataclasses import replace

import numpy as np
import pytest

from goodlearner.core.locations import ROOT
from goodlearner.studies import toolkit
from goodlearner.studies.toolkit import (
    Controllers,
    DatasetView,
    Decoding,
    Encoded,
    Evaluation,
    Gating,
    Model,
    Recipe,
    Scored,
    Subwords,
    Vocabulary,
)
from making import corpus_of, make, read_csv, run

FILES = sorted(ROOT.glob("examples/outlooks/*.py"))
RECIPE = Recipe(
    width=32,
    ffn_width=32,
    heads=2,
    layers=1,
    dropout=0,
    label_smoothing=0,
    learning_rate=0.01,
    warmup=10,
    batch_tokens=256,
    updates=150,
    validate_every=150,
)
NUMBERS = {
    "en": "one two three four five six",
    "de": "eins zwei drei vier fünf sechs",
    "cs": "jedna dva tři čtyři pět šest",
}


def plugin(name):
    return runpy.run_path(str(ROOT / f"examples/outlooks/{name}.py"))


def evaluation_of(**tests):
    return {"checkpoints": {"chosen": {name: {"sentences": columns} for name, columns in tests.items()}}}


def test_they_import_only_documented_names():
    quoted = re.findall(r"`([^`\n]+)`", (ROOT / "docs/extending.md").read_text())
    assert set(toolkit.__all__) <= set(re.findall(r"\w+", " ".join(quoted)))
    imports = [
        node
        for path in FILES
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom)
    ]
    ours = {node.module for node in imports if node.module.startswith("goodlearner")}
    assert ours == {"goodlearner.registry", "goodlearner.studies.toolkit"}


def test_each_runs_under_smoke(tmp_path):
    targets = [path.stem for path in FILES]
    run(
        tmp_path,
        *targets,
        "module_cluster_examples",
        "--config",
        "preset=smoke",
        f"plugins=[{', '.join(map(str, FILES))}]",
    )

    def values(target, *columns):
        rows = read_csv(tmp_path / f"results/smoke/figures/{target}.csv")
        return len({tuple(row[column] for column in columns) for row in rows})

    assert values("transliteration", "script", "name", "letters") == 2 * 2 * 5
    assert values("module_clusters", "masks", "clusters") == 2 * 4
    assert values("modular_forgetting", "method", "model") == 3 * 2
    assert values("zero_shot", "into", "route", "model") == 2 * 3 * 2
    assert (tmp_path / "results/smoke/figures/module_cluster_examples.md").exists()


def test_no_unseen_name_is_trained_on_and_each_has_one_right_form():
    own, pairs = plugin("transliteration"), [("A dog.", "Ein Hund.")] * 2000
    train, test = (list(own["with_speakers"](pairs, split, 50, "Cyrillic")) for split in ("train", "test"))
    seen = {own["speaker"](source) for source, _ in train}
    assert len(seen) == 50
    assert all(re.fullmatch(r"[\u0400-\u04ff]+: Еин Хунд\.", target) for _, target in test)
    sources, targets = zip(*test, strict=True)
    assert len(set(sources)) == len(set(targets)) == 50 + 5 * own["UNSEEN"]
    # A model that knows its names by heart, and no others.
    outputs = [target if own["speaker"](source) in seen else "Х: Еин Хунд." for source, target in test]
    columns = {"source": sources, "target": targets, "output": outputs, "chrf": [[1] * 18] * len(test)}
    rows = own["rows"](None, {(50, "Cyrillic"): evaluation_of(test=columns)})
    assert {(keys["name"], values["name_accuracy"]) for keys, values in rows} == {
        ("seen", 100),
        ("unseen", 0),
    }


def test_masks_that_follow_the_language_tell_all_of_it_and_nothing_else():
    own, targets = plugin("module_clusters"), [" ".join(["a"] * (n % 9) + [f"b{n}"]) for n in range(300)]

    def columns(on):
        return {
            "target": targets,
            "modules_on": [on] * 300,
            "module_decisions": [[4, 4]] * 300,
            "bleu": [[1] * 10] * 300,
        }

    settings = own["Settings"].model_construct(clusters=[2])
    summary = evaluation_of(de=columns([4, 0]), fr=columns([0, 4]))
    rows = own["rows"](settings, {"tok": summary})
    told = {(keys["masks"], keys["property"]): values["homogeneity"] for keys, values in rows}
    assert [told["own", each] for each in ("language", "length", "word frequency")] == pytest.approx(
        [100, 0, 0], abs=1e-9
    )
    assert told["shuffled", "language"] < 2


def test_the_right_language_is_told_from_the_other_two():
    outputs = [
        "Ein Mann sitzt auf einer Bank.",
        "Un homme est assis sur un banc.",
        "A man sits on a bench.",
        "",
    ]
    found = plugin("zero_shot")["are_in"]("de", ("de", "en", "fr"), Scored({"output": outputs}))
    assert found == [True, False, False, False]


def counting(folder, language):
    """A corpus of numbers, each said one to three times."""
    words = zip(NUMBERS["en"].split(), NUMBERS[language].split(), strict=True)
    pairs = [
        (" ".join([one] * times), " ".join([other] * times)) for one, other in words for times in (2, 1, 3)
    ]
    (folder / language).mkdir()
    return corpus_of(folder / language, 1, ("en", language), train=pairs, valid=pairs, test=pairs)


def test_a_pivot_goes_through_the_directions_that_were_learned(tmp_path):
    corpora = [counting(tmp_path, language) for language in ("de", "cs")]
    vocabulary = Vocabulary.of(*corpora, subwords=Subwords("words"), tags=tuple(NUMBERS))
    german, czech, bridged = (
        replace(DatasetView.of(Encoded.of(corpus, vocabulary), "test"), tagged=True)
        for corpus in (*corpora, toolkit.Bridged.of(*corpora))
    )
    model = Model((german.reversed(), czech), (czech,), RECIPE, 1)
    tested = Evaluation(model, (("test", bridged),), Decoding(1), ("accuracy",), pivot="en")
    assert Scored.of(make(tested, tmp_path)).score("accuracy") == 100
    with pytest.raises(ValueError, match="language tags"):
        replace(tested, tests=(("test", replace(bridged, tagged=False)),))


def test_each_sentences_masks_stand_in_its_own_row(tmp_path):
    text = DatasetView.of(Encoded.alone(counting(tmp_path, "de"), Subwords("words")), "test")
    routing = Controllers("attn", "tok", "hard", 0.5, Gating(1.0, 0.1))
    model = Model((text,), (text,), replace(RECIPE, updates=10), 1, routing=routing)
    summary = make(Evaluation(model, (("test", text),), Decoding(1), sentence_masks=True), tmp_path)
    scored, totals = Scored.of(summary), summary["checkpoints"]["chosen"]["test"]["masks"]
    on, decisions = np.array(scored["modules_on"]), np.array(scored["module_decisions"])
    assert decisions[:, 0].tolist() == [3, 2, 4] * 6, "the encoder decides for each word and the end token"
    assert on.sum(0).tolist() == [count for block in totals for count in block["on"]]
    assert (on <= decisions).all()
