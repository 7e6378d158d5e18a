"""A user's files, as they really get saved."""

import bz2
import gzip
import lzma
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.errors import UserError
from making import corpus_of, make, own_corpus, pairs_in, write

PAIRS = [
    ("A yellow horse.", "Žlutý kůň."),
    ('He said "no".', '"Ne," řekl.'),
    ("It ends here.", "Tady to končí."),
]
NOTHING_HELD_OUT = {"valid": 0, "test": 0, "holdout": 0}
ENGLISH, CZECH = ("".join(f"{pair[side]}\n" for pair in PAIRS) for side in (0, 1))
TSV = "".join(f"{english}\t{czech}\n" for english, czech in PAIRS)


def cleaned(folder, *contents, suffix="", **settings):
    names = ["data.tsv"] if len(contents) == 1 else ["data.en", "data.cs"]
    paths = [folder / f"{name}{suffix}" for name in names]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    corpus = own_corpus(train=list(map(str, paths)), shares=NOTHING_HELD_OUT, **settings)
    return make(corpus, folder)["train"], pairs_in(corpus, folder)


SAVED_AS = {
    "clean": ("", str.encode),
    "crlf": ("", lambda text: text.replace("\n", "\r\n").encode()),
    "bom": ("", lambda text: text.encode("utf-8-sig")),
    "no final newline": ("", lambda text: text[:-1].encode()),
    "blank lines at the end": ("", lambda text: (text + "\n" * (1 + len(text) % 3)).encode()),
    "decomposed": ("", lambda text: unicodedata.normalize("NFD", text).encode()),
    "gzip": (".gz", lambda text: gzip.compress(text.encode())),
    "bzip2": (".bz2", lambda text: bz2.compress(text.encode())),
    "xz": (".xz", lambda text: lzma.compress(text.encode())),
}


@pytest.mark.parametrize("texts", [(ENGLISH, CZECH), (TSV,)], ids=["plain", "tsv"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_gives_the_same_as_the_clean_file(form, texts, tmp_path):
    suffix, save = SAVED_AS[form]
    folder = tmp_path / "má data $HOME"
    folder.mkdir()
    assert cleaned(folder, *map(save, texts), suffix=suffix) == ({"read": 3, "kept": 3, "dropped": {}}, PAIRS)


@pytest.mark.parametrize("separator", ["\r", "\u2028", "\x85", "\f", "\t", "\v", "\x1c"])
def test_a_separator_inside_a_sentence_is_a_space(separator, tmp_path):
    assert cleaned(tmp_path, ENGLISH.replace("yellow ", f"yellow{separator}"), CZECH)[1] == PAIRS


def test_no_break_spaces_and_joiners_are_kept(tmp_path):
    assert cleaned(tmp_path, "a\u00a0b\n", "ఫైల్\u200cలు\n")[1] == [("a\u00a0b", "ఫైల్\u200cలు")]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n\0"), max_size=8), min_size=1))
def test_pairs_stay_aligned_whatever_they_hold(tmp_path, fillers):
    lines = "".join(f"{number} {filler}\n" for number, filler in enumerate(fillers))
    _, pairs = cleaned(tmp_path, lines, "".join(f"{number}\n" for number in range(len(fillers))))
    assert [(source.split()[0], target) for source, target in pairs] == [
        (str(n), str(n)) for n in range(len(fillers))
    ]


def test_empty_and_long_training_pairs_are_dropped_and_counted(tmp_path):
    counts, pairs = cleaned(tmp_path, f"\nx\n\n{'long ' * 1000}\n{ENGLISH}", f"x\n \n\nx\n{CZECH}")
    assert (counts, pairs) == ({"read": 7, "kept": 3, "dropped": {"empty": 3, "too_long": 1}}, PAIRS)


@pytest.mark.parametrize(
    ("pair", "problem"), [(("x", ""), "empty side"), (("x" * 5000, "y"), "max_characters")]
)
def test_a_test_pair_is_never_skipped(pair, problem, tmp_path):
    corpus = corpus_of(tmp_path, train=PAIRS, test=[PAIRS[0], pair, PAIRS[1]])
    with pytest.raises(UserError, match=rf"test\.tsv: test pair 2 .*{problem}"):
        make(corpus, tmp_path)
    assert [path.name for path in (tmp_path / corpus.folder).glob("[!.]*")] == ["started.json"]


def test_a_test_sentence_with_too_many_subwords_is_named(tmp_path):
    corpus = corpus_of(tmp_path, train=PAIRS, test=[PAIRS[0], ("x", "y " * 1100)])
    with pytest.raises(UserError, match=r"test sentence 2 of `mine` \(cs\) has 1100 subwords"):
        make(Encoded.alone(corpus, Subwords("words")), tmp_path)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ((ENGLISH + "more\nlines\n", CZECH), r"data\.en has 5, .*data\.cs has 3"),
        ((TSV + "one column\n",), r"data\.tsv, row 4: 1 column"),
        ((TSV + "a\tb\tc\n",), r"data\.tsv, row 4: 3 column"),
        (("1\ta\tb\n",), "3 column.*`columns:`"),
        (("a,b\n",), "Separate columns by tabs"),
        (("text_en\ttext_cs\n" + TSV,), "looks like a header"),
        ((TSV.replace("\n", "\r"),), "CR alone"),
        (("a b.\tc d.\t\ne\tf\tg\n",), "row 2: text beyond column 2"),
        (("Source text\tTarget text\n" + TSV,), "looks like a header"),
        ((ENGLISH, ("ok\n" + CZECH).encode("cp1250")), r"data\.cs, line 2: .*`encoding:`"),
        ((TSV.encode("utf-16"),), "line 1: .*`encoding:`"),
        ((TSV.encode("utf-16-le"),), "line 1: .*`encoding:`"),
        ((ENGLISH, "x" * 2_000_000), "line 1: longer than 1,000,000 characters"),
        (("", ""), "no train text"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(contents, message, tmp_path):
    with pytest.raises(UserError, match=message):
        cleaned(tmp_path, *contents)


def test_a_cut_off_archive_is_refused(tmp_path):
    with pytest.raises(UserError, match="cut off or damaged"):
        cleaned(tmp_path, gzip.compress(TSV.encode())[:-12], suffix=".gz")


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_another_encoding_can_be_named(encoding, tmp_path):
    assert cleaned(tmp_path, TSV.encode(encoding), encoding=encoding)[1] == PAIRS


@pytest.mark.parametrize(
    ("header", "settings"),
    [
        ("id\tcesky\tanglicky\n", {"columns": ["anglicky", "cesky"]}),
        ("id\tcesky\tanglicky\n", {"columns": [3, 2], "header": True}),
        ("", {"columns": ["3", "2"]}),
        ("ID\tCS\tEN\n", {}),
        ("id\tcs\ten\n", {"header": True}),
    ],
)
def test_columns_are_picked_by_name_or_number(header, settings, tmp_path):
    rows = "".join(f"{number}\t{czech}\t{english}\n" for number, (english, czech) in enumerate(PAIRS))
    assert cleaned(tmp_path, header + rows, **settings)[1] == PAIRS


def test_a_tab_at_the_end_of_every_row_is_no_column(tmp_path):
    assert cleaned(tmp_path, TSV.replace("\n", "\t\n"))[1] == PAIRS


@pytest.mark.parametrize(
    "first_row", ["anglicky\tcesky\n", '"It is all in quotes."\t"Vše je v uvozovkách."\n']
)
def test_a_doubtful_first_row_is_warned_about(first_row, tmp_path, capsys):
    cleaned(tmp_path, first_row + TSV)
    assert "Warning" in capsys.readouterr().err


def test_the_first_edition_keeps_test_sentences_in_training_and_warns(tmp_path, capsys):
    corpus = corpus_of(tmp_path, 1, train=PAIRS[:2], test=[PAIRS[1], PAIRS[2], PAIRS[1]])
    assert make(corpus, tmp_path)["test_sentences_in_train"] == 2
    assert "2 of the 3 test sentences" in capsys.readouterr().err


def test_missing_splits_are_taken_from_training_without_overlap(tmp_path):
    corpus = own_corpus(train=write(tmp_path / "a.tsv", [f"Line {n // 2}.\tVěta {n}." for n in range(4000)]))
    stats = make(corpus, tmp_path)
    sources = {split: [pair[0] for pair in pairs_in(corpus, tmp_path, split)] for split in corpus.splits}
    assert (
        sum(map(len, sources.values())) == 4000 and sum(len(set(each)) for each in sources.values()) == 2000
    )
    for split in ("valid", "test", "holdout"):
        assert 140 < stats[split]["kept"] == stats["train"]["dropped"][f"taken_for_{split}"] < 260


def test_a_file_changed_after_planning_is_refused(tmp_path):
    corpus = corpus_of(tmp_path, train=PAIRS)
    write(tmp_path / "train.tsv", ["other\ttext"])
    with pytest.raises(UserError, match="not the expected file"):
        make(corpus, tmp_path)
