import re
from dataclasses import replace

import pytest

from goodlearner.core.descriptions.corpora import Subwords, Vocabulary
from goodlearner.core.descriptions.data import Entities, Substituted, WithoutEntities
from goodlearner.core.errors import UserError
from goodlearner.core.files import write_json
from goodlearner.data.select.copied_names import holds, is_in_a_translation
from goodlearner.data.select.taggers import outermost
from goodlearner.data.select.tagging import pairs_with_a_name
from making import corpus_of, make, pairs_in

PAIRS = [
    ("The plan resembles Manhattan in New York.", "Plán připomíná newyorský Manhattan."),
    ("We met Obama.", "Potkali jsme Obamu."),
    ("Google bought YouTube in 2006.", "Google koupil YouTube v roce 2006."),
    ("Google is Google.", "Google je Google."),
    ("It rained in 2006.", "V roce 2006 pršelo."),
]
NAMES = re.compile("Manhattan|New York|Obama|Google|YouTube")


def tagged(corpus, split, folder):
    """Stands in for the tagger's job."""
    make(corpus, folder)
    step = Entities(corpus, split, "en", "a tagger")
    (folder / step.folder).mkdir()
    found = list(pairs_with_a_name(pairs_in(corpus, folder, split), 0, NAMES.findall))
    write_json(folder / step.folder / step.summary, {"pairs": found})
    return step


def test_the_real_tagger_keeps_the_pair_with_exactly_one_unchanged_name(tmp_path):
    step = Entities(corpus_of(tmp_path, train=PAIRS), "train", "en", "dslim/bert-base-NER")
    assert [(found["line"], found["name"]) for found in make(step, tmp_path)["pairs"]] == [(0, "Manhattan")]


def test_a_hit_is_a_whole_word():
    assert [holds(text, "Ab") for text in ["Ab", "(Ab).", "Abc", "xAb", "ab", "Abů"]] == [True] * 2 + [
        False
    ] * 4


@pytest.mark.parametrize(
    ("output", "is_hit"),
    [
        ("Wir trafen Xq gestern.", True),
        ("Wir trafen Xq yesterday.", True),
        ("Wir trafen Xq Xq.", False),
        ("Wir trafen ihn.", False),
        ("We met Xq yesterday.", False),
        ("we met Xq yesterday gestern", False),
    ],
)
def test_a_remedy_must_give_the_name_once_in_a_translation(output, is_hit):
    assert is_in_a_translation("Xq", output, "We met Xq yesterday.", "Gestern trafen wir Xq.") == is_hit


def test_nested_entities_count_once():
    assert outermost([(0, 4), (5, 9), (0, 9), (12, 15)]) == [(0, 9), (12, 15)]


def test_names_are_replaced_alike_on_both_sides(tmp_path):
    corpus = corpus_of(tmp_path, train=[(f"{en} Yes.", cs) for en, cs in PAIRS], test=PAIRS)
    vocabulary = Vocabulary.of(corpus, subwords=Subwords("bpe", 1))
    step = Substituted("names", corpus.languages, (tagged(corpus, "test", tmp_path),), (2, 9), vocabulary)
    summary = make(step, tmp_path)
    assert re.fullmatch("[A-Z][a-z] [A-Z][a-z]{8}", " ".join(summary["names"])) and summary["subwords"] == [
        2,
        9,
    ]
    expected = [tuple(side.replace("Manhattan", name) for side in PAIRS[0]) for name in summary["names"]]
    assert pairs_in(step, tmp_path, "test") == expected

    nameless = corpus_of(tmp_path, train=PAIRS[1:])
    with pytest.raises(UserError, match=r"0 test pairs .*entities\.held_out"):
        make(replace(step, entities=(tagged(nameless, "train", tmp_path),)), tmp_path)


def test_held_out_sentences_leave_the_training_text(tmp_path):
    corpus = corpus_of(tmp_path, train=[*PAIRS, (PAIRS[0][0], "Jiný překlad.")], valid=PAIRS[:1])
    make(rest := WithoutEntities("rest", corpus.languages, tagged(corpus, "train", tmp_path)), tmp_path)
    assert pairs_in(rest, tmp_path) == PAIRS[1:] and pairs_in(rest, tmp_path, "valid") == PAIRS[:1]
