import io
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesPunctNormalizer, MosesTokenizer
from subword_nmt import apply_bpe, learn_bpe

from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.data.encode import moses
from goodlearner.data.encode.arrays import Sentences, write_sentences
from goodlearner.data.encode.bpe import learn_merges
from goodlearner.data.encode.subwords import Joiner, read_symbols
from goodlearner.data.encode.words import WordSplitter, splitter_for
from goodlearner.symbols import UNKNOWN
from making import corpus_of, make

ORDINARY = [
    ("Mr. Smith's well-known dog barked, etc. and left.", "Známý pes pana Smithe zaštěkal, atd. a odešel."),
    ('"No," she said (twice)...', "„Ne,“ řekla (dvakrát)…"),
    ("It costs $3.50 & weighs 1,200 g.", "Stojí 3,50 Kč & váží 1 200 g."),
] * 3
MARKERS = [
    "@@",
    "a@@ b@@@ @@c",
    "<s> and </s>",
    "<unk> <pad>",
    "&amp; &#64;",
    "O'Neil & Sons [UK]",
    "ఫైల్\u200cలు",
]


def test_ids_of_the_first_edition_are_those_of_the_stock_tools(tmp_path):
    ids = Encoded.alone(corpus_of(tmp_path, 1, train=ORDINARY), Subwords("bpe", 40, moses=True))
    make(ids, tmp_path)
    tokens = {
        language: [
            MosesTokenizer(language).tokenize(
                MosesPunctNormalizer(language).normalize(pair[side]), True, True
            )
            for pair in ORDINARY
        ]
        for side, language in enumerate(["en", "cs"])
    }
    learn_bpe.learn_bpe(tokens["en"] + tokens["cs"], codes := io.StringIO(), 40)
    symbols = read_symbols(tmp_path / ids.vocabularies[0].folder)
    for language, lines in tokens.items():
        ours = Sentences(tmp_path / ids.folder / f"train.{language}")
        found = [" ".join(symbols[index] for index in ours[line]) for line in range(len(ours))]
        assert found == [apply_bpe.BPE(codes).segment(line) for line in lines]


@pytest.mark.parametrize(
    "subwords",
    [
        Subwords("bpe", 30, True),
        Subwords("bpe", 30),
        Subwords("sentencepiece", 90),
        Subwords("words"),
        Subwords("lossless", 30),
        Subwords("lossless", 30, True),
    ],
)
def test_text_that_looks_like_markers_survives_the_round_trip(subwords, tmp_path):
    ids = Encoded.alone(corpus_of(tmp_path, train=[(text, text) for text in MARKERS * 2]), subwords)
    make(ids, tmp_path)
    joiner = Joiner(tmp_path / ids.vocabularies[0].folder, subwords.method)
    for language in ("en", "cs"):
        sentences = Sentences(tmp_path / ids.folder / f"train.{language}")
        assert sentences.ids.min() > UNKNOWN
        splitter = splitter_for(language, subwords)
        assert [splitter.join(joiner.words(sentences[line])) for line in range(len(MARKERS))] == MARKERS


@given(st.lists(st.text("@&<>;#64amplt", min_size=1), min_size=1))
def test_escaping_is_reversible(words):
    splitter = WordSplitter("en", moses=False)
    escaped = splitter.split(" ".join(words))
    assert not any("@@" in word or "<" in word for word in escaped)
    assert splitter.join(escaped) == " ".join(words)


def test_an_unseen_name_is_spelled_without_unknowns(tmp_path):
    corpus = corpus_of(tmp_path, train=ORDINARY, test=[("Stbarkg Mwell", "Zdešpl Nkn")])
    summary = make(Encoded.alone(corpus, Subwords("bpe", 80, moses=True)), tmp_path)
    assert [summary["test"][language]["unknown"] for language in ("en", "cs")] == [0, 0]


@given(st.lists(st.lists(st.integers(0, 70_000))))
def test_arrays_give_back_their_sentences(tmp_path, sentences):
    write_sentences(tmp_path / "x", ((sentence, 1) for sentence in sentences), symbols=70_001)
    stored = Sentences(tmp_path / "x")
    assert [stored[line] for line in range(len(stored))] == sentences


@settings(max_examples=200)
@given(st.lists(st.text("aabbcž", min_size=2, max_size=9), min_size=1, max_size=40), st.integers(1, 60))
def test_merges_are_those_of_subword_nmt(words, merges):
    learn_bpe.learn_bpe([" ".join(words)], codes := io.StringIO(), merges)
    ours = [" ".join(pair) for pair in learn_merges(Counter(words), merges)]
    assert ours == codes.getvalue().splitlines()[1:]


@pytest.mark.parametrize("language", ["en", "cs", "fr"])
def test_skipping_rules_changes_nothing_in_moses(language):
    normalize, tokenizer = moses.normalizer(language), moses.tokenizer(language)
    stock_normalizer, stock = MosesPunctNormalizer(language), MosesTokenizer(language)
    special = {letter for pattern, _ in stock_normalizer.substitutions for letter in pattern}
    texts = st.lists(
        st.sampled_from([*sorted(special), *"aaasBž11    ..,,''-&|<>[]\t", "Mr.", "\r"]), max_size=7
    )

    @settings(max_examples=600)
    @given(texts.map("".join))
    def compare(text):
        assert normalize(text) == stock_normalizer.normalize(text)
        assert tokenizer.tokenize(text, True) == stock.tokenize(text, True)

    compare()
