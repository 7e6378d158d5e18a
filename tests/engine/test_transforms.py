"""Our batch transforms, and the splitting of a long source, on a real vocabulary."""

import random
from itertools import chain

import numpy as np
import pytest

from goodlearner.core.descriptions.corpora import Cleaned, Subwords, Vocabulary
from goodlearner.core.descriptions.steps import lineage
from goodlearner.core.files import write_json
from goodlearner.core.length_model import LengthModel
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.subwords import Joiner
from goodlearner.data.texts import write_text
from goodlearner.engine.lengths import short_sources
from goodlearner.engine.methods.augmentation import (
    joined_and_cut,
    made_up_names,
    short_names,
    subword_dropout,
)
from goodlearner.engine.methods.pairs import TransformContext
from goodlearner.engine.spelling import Speller
from goodlearner.job import perform

pytest.importorskip("sentencepiece")

CORPUS = Cleaned("words", ("en", "de"), ())
WORDS = ["the", "quick", "brown", "fox", "jumps", "over", "lazy", "dogs,", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
LINES = [" ".join(random.Random(seed).sample(WORDS, 2 + seed % 7)) for seed in range(40)]


@pytest.fixture(scope="module")
def speller(tmp_path_factory):
    workspace = Workspace(str(tmp_path_factory.mktemp("results")))
    (folder := workspace.folder(CORPUS)).mkdir(parents=True)
    for language in CORPUS.languages:
        write_text(folder, f"train.{language}", LINES)
    write_json(workspace.summary_path(CORPUS), {"files": {}, "train": {"kept": len(LINES)}})
    vocabulary = Vocabulary.of(CORPUS, subwords=Subwords("lossless", 30))
    for step in lineage([vocabulary]).values():
        perform(step, workspace)
    return Speller(workspace.folder(vocabulary), "lossless")


def ids_of(line, speller):
    return [token for word in line.split() for token in speller.encode(word)]


def transformed(transform, speller, seed=0, **options):
    """The sides as words, and the number of tokens."""
    setting = TransformContext(np.random.default_rng(seed), [], [], spellers=(speller, speller))
    pairs = transform([(ids_of(line, speller),) * 2 for line in LINES], setting, **options)
    words = Joiner(speller.folder, "lossless").words
    return [[words(side) for side in pair] for pair in pairs], sum(len(source) for source, _ in pairs)


def test_joining_and_cutting_keep_every_word_whole_and_in_order(speller):
    counts = set()
    for seed in range(20):
        pairs, _ = transformed(joined_and_cut, speller, seed)
        assert all(source == target for source, target in pairs)
        assert [*chain(*(source for source, _ in pairs))] == " ".join(LINES).split()
        counts.add(len(pairs))
    assert min(counts) < len(LINES) < max(counts) and len(LINES) in counts


def test_subword_dropout_spells_the_same_text_with_more_tokens(speller):
    (plain, fewer), (pairs, more) = (transformed(subword_dropout, speller, rate=rate) for rate in (0, 0.5))
    assert pairs == plain and more > 1.1 * fewer


def test_a_made_up_name_is_new_and_stands_on_both_sides(speller):
    pairs, _ = transformed(made_up_names, speller, share=1)
    for (source, target), line in zip(pairs, LINES, strict=True):
        (name,) = set(source) - set(line.split())
        assert source == target and name.istitle() and name.isalpha()


def test_short_names_are_cut_to_their_limit(speller):
    def sizes(transform, **options):
        pairs, _ = transformed(transform, speller, share=1, **options)
        return {len(speller.encode(word)) for source, _ in pairs for word in source if word not in WORDS}

    assert max(sizes(short_names, most_subwords=4)) == 4 < max(sizes(made_up_names))


def test_a_long_source_is_cut_between_words_and_each_piece_keeps_the_label(speller):
    source = [99, *ids_of(" ".join(LINES[:6]), speller)]
    pieces = short_sources(source, LengthModel(usual_source=25, label=1), speller)
    assert len(pieces) > 2 and [99, *chain(*(piece[1:] for piece in pieces))] == source
    assert all(piece[0] == 99 and speller.symbols[piece[1]].startswith("▁") for piece in pieces)
