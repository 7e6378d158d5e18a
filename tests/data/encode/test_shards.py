import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.errors import UserError
from goodlearner.core.workspace import Workspace
from goodlearner.data import texts
from goodlearner.data.encode import encoding, tokenize
from goodlearner.data.encode.arrays import Sentences
from making import corpus_of, make


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n")), max_size=12))
def test_blocks_give_back_their_lines(tmp_path_factory, monkeypatch, lines):
    monkeypatch.setattr(texts, "LINES_IN_A_BLOCK", 3)
    texts.write_text(folder := tmp_path_factory.mktemp("text"), "train.en", lines)
    assert list(texts.read_text(folder, "train.en")) == lines


def test_lost_text_is_not_taken_for_empty_text(tmp_path):
    with pytest.raises(UserError, match="lost its text"):
        list(texts.read_text(tmp_path, "train.en"))


@pytest.mark.parametrize("subwords", [Subwords("bpe", 30, moses=True), Subwords("sentencepiece", 40)])
def test_blocks_and_shards_change_no_id(subwords, tmp_path, monkeypatch):
    generator = random.Random(0)
    words = ["".join(generator.choices("abcde.", k=generator.randint(1, 6))) for _ in range(60)]
    pairs = [tuple(" ".join(generator.choices(words, k=4)) for _ in range(2)) for _ in range(50)]
    ids = Encoded.alone(corpus_of(tmp_path, train=pairs, test=pairs[:9]), subwords)
    expected = make(ids, tmp_path / "whole")

    monkeypatch.setattr(texts, "LINES_IN_A_BLOCK", 7)
    sharded = Workspace(str(tmp_path / "sharded"))
    for worker, step, needed in [(tokenize, ids.tokens, ids.corpus), (encoding, ids, ids.vocabularies[0])]:
        make(needed, sharded.results)
        sharded.folder(step).mkdir()
        for index in (2, 0):  # the last job does what is left
            worker.run_shard(step, sharded, slice(index, None, 3))
    assert make(ids, sharded.results) == expected
    for name in ("train.en", "train.cs", "test.cs"):
        one, other = (Sentences(tmp_path / way / ids.folder / name) for way in ("whole", "sharded"))
        for array in ("ids", "lengths", "longest_words"):
            assert getattr(one, array).tolist() == getattr(other, array).tolist()
    assert len(list(sharded.folder(ids).glob("[!.]*"))) == 10, "two files a text, the summary and the record"
