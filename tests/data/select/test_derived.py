"""Corpora that a plug-in rewrites, or that are bridged through a common language."""

import pytest

from goodlearner.core.descriptions.derived import Bridged, Rewritten
from goodlearner.core.descriptions.models import MethodSpec
from goodlearner.core.errors import UserError
from goodlearner.runtime.plugins import Plugin
from making import corpus_of, make, pairs_in, write

TRAIN = [("One dog.", "Jeden pes."), ("Two cats.", "Dvě kočky.")]
VALID, TEST = [("A fish.", "Ryba.")], [("A bird.", "Pták."), ("A cow.", "Kráva."), ("A hen.", "Slepice.")]


def rewritten(folder, expression, **options):
    code = f"def register(to):\n    to.add_rewriter('own', lambda pairs, split, **options: {expression})"
    plugin = Plugin.of_file(write(folder / "own.py", [code]))
    plugin.store(folder)
    corpus = corpus_of(folder, train=TRAIN, valid=VALID, test=TEST)
    return Rewritten.of(corpus, MethodSpec.of("own", plugin.code, options))


def test_a_rewriter_gets_each_split_with_its_options_and_may_drop_pairs(tmp_path):
    expression = "((split, other + options['end']) for one, other in pairs if 'cow' not in one)"
    make(corpus := rewritten(tmp_path, expression, end="!"), tmp_path)
    assert pairs_in(corpus, tmp_path) == [("train", "Jeden pes.!"), ("train", "Dvě kočky.!")]
    assert pairs_in(corpus, tmp_path, "test") == [("test", "Pták.!"), ("test", "Slepice.!")]


@pytest.mark.parametrize(
    "expression", ["['ab']", "[('a',)]", "[('a', 'b\\nc')]", "[('a', ' ')]", "[('a', 1)]", "[1]", "[]"]
)
def test_what_would_misalign_a_corpus_is_refused(expression, tmp_path):
    with pytest.raises(UserError, match="the rewriter `own`"):
        make(rewritten(tmp_path, expression), tmp_path)


def bridged(folder, test):
    (folder / "de").mkdir()
    german = corpus_of(
        folder / "de",
        languages=("de", "en"),
        train=[("Hund", "Dog")],
        valid=[("Fisch.", "A fish.")],
        test=test,
    )
    return Bridged.of(corpus_of(folder, train=TRAIN, valid=VALID, test=TEST), german)


def test_sentences_are_paired_by_their_common_translation_and_not_by_their_place(tmp_path):
    corpus = bridged(tmp_path, [("Henne.", "A hen."), ("Zwei Katzen.", "Two cats."), ("Vogel.", "A bird.")])
    make(corpus, tmp_path)
    assert corpus.languages == ("cs", "de")
    assert pairs_in(corpus, tmp_path, "test") == [("Pták.", "Vogel."), ("Slepice.", "Henne.")]
    assert pairs_in(corpus, tmp_path, "valid") == [("Ryba.", "Fisch.")]


def test_corpora_of_different_texts_cannot_be_bridged(tmp_path):
    with pytest.raises(UserError, match="no `en` sentence in common"):
        make(bridged(tmp_path, [("Maus.", "A mouse.")]), tmp_path)
