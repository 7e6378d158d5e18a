"""Every usual format gives the pairs of the plain file."""

import csv
import gzip
import io
import json
import tracemalloc
import zipfile
from xml.sax.saxutils import escape

import pyarrow
import pyarrow.parquet
import pytest
import sacrebleu
from openpyxl import Workbook

from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.models import OutsideEvaluation
from goodlearner.core.errors import UserError
from goodlearner.core.storage import local_file
from goodlearner.data.read.formats import rows_in
from making import make, own_corpus, pairs_in, write
from properties import given, st

PAIRS = [
    ("The mill stands by the river, as before.", "Mlýn stojí u řeky, jako dřív."),
    ('He wrote "soon"; nobody came.', 'Napsal "brzy"; nikdo nepřišel.'),
    ("Salt & pepper <are> on the table.", "Sůl & pepř <jsou> na stole."),
]
NONE = {"valid": 0, "test": 0, "holdout": 0}


def delimited(pairs=PAIRS, header=("en", "cs"), above=(), **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([*above, *[header] * bool(header), *pairs])
    return text.getvalue()


def workbook(pairs=PAIRS, sheets=("Notes", "Text")):
    book = Workbook()
    book.remove(book.active)
    for title in sheets:
        rows = [["Made in March"]] if title == "Notes" else [["Our corpus"], [], ["id", "Czech", "ENGLISH"]]
        sheet = book.create_sheet(title)
        for row in rows + [[number, cs, en] for number, (en, cs) in enumerate(pairs)] * (title != "Notes"):
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def objects(pairs, nested):
    rows = [{"ces": cs, "eng": en} for en, cs in pairs]
    return [{"id": number} | ({"translation": row} if nested else row) for number, row in enumerate(rows)]


def jsonl(pairs=PAIRS, nested=True):
    return "".join(json.dumps(row) + "\n" for row in objects(pairs, nested))


def parquet(pairs=PAIRS, nested=True):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects(pairs, nested)), file := io.BytesIO())
    return file.getvalue()


def tmx(pairs=PAIRS, doctype='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'):
    unit = '<tu><tuv xml:lang="cs-CZ"><seg>{1}</seg></tuv>'
    unit += '<tuv xml:lang="EN-GB"><seg><bpt>&lt;b></bpt><hi>{0}</hi></seg></tuv></tu>'
    return f"{doctype}<tmx><body>{''.join(unit.format(*map(escape, pair)) for pair in pairs)}</body></tmx>"


def segments(lines):
    return "".join(f'<seg id="{number}">{escape(line)}</seg>\n' for number, line in enumerate(lines))


def wmt(pairs=PAIRS):
    english, *czech = map(segments, zip(*pairs, strict=True))
    references = "".join(f'<ref lang="cs"><p>{each}</p></ref>' for each in czech)
    suite = '<doc><src lang="en"><seg id="1">No reference.</seg></src></doc>'
    document = f'<src lang="en">{english}</src>{references}<hyp lang="cs">{english}</hyp>'
    return f"<dataset><doc>{document}</doc>{suite}</dataset>"


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def opus(pairs=PAIRS):
    english, czech = ("".join(f"{line}\n" for line in side) for side in zip(*pairs, strict=True))
    return zipped(
        {"README": "x", "Books.cs-en.cs": czech, "Books.cs-en.en": english, "Books.cs-en.xml": "<a/>"}
    )


def corpus_in(folder, files, split="train", **settings):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return own_corpus(**{split: [str(folder / name) for name in files]} | {"shares": NONE} | settings)


def read(folder, files, **settings):
    make(corpus := corpus_in(folder, files, **settings), folder)
    return pairs_in(corpus, folder)


FLIPPED = [pair[::-1] for pair in PAIRS]
SAVED = {
    "comma.csv": "\ufeff" + delimited(),
    "semicolon.CSV": delimited(FLIPPED, ("CS", "En"), delimiter=";"),
    "excel.csv": "sep=;\r\n" + delimited(delimiter=";"),
    "tabs.csv": delimited(delimiter="\t"),
    "spaced.csv": delimited().replace("\n", "\n  \n"),
    "bare.csv": delimited(header=None),
    "titled.csv": delimited(FLIPPED, ("čeština", "English"), above=[("Mills, 2020", ""), ("", "")]),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "quoted.tsv": delimited(delimiter="\t"),
    "all-quoted.tsv": delimited(delimiter="\t", quoting=csv.QUOTE_ALL),
    "broken-cell.tsv": delimited([(en.replace(" ", "\n", 1), cs) for en, cs in PAIRS], delimiter="\t"),
    "titled.tsv": "Mills\n\ncs\ten\n" + "".join(f"{cs}\t{en}\n" for en, cs in PAIRS),
    "book.xlsx": workbook(),
    "nested.jsonl": jsonl(),
    "flat.jsonl.gz": gzip.compress(jsonl(nested=False).encode()),
    "nested.parquet": parquet(),
    "flat.parquet": parquet(nested=False),
    "memory.tmx": tmx(),
    "wide.tmx.gz": gzip.compress(('<?xml version="1.0" encoding="UTF-16"?>' + tmx()).encode("utf-16")),
    "wmt.xml": wmt(),
    "cs-en.txt.zip": opus(),
    "memory.zip": zipped({"a/memory.tmx": tmx(), "__MACOSX/a/._memory.tmx": "x"}),
}


@pytest.mark.parametrize("name", SAVED)
def test_one_file(name, tmp_path, capsys):
    assert read(tmp_path, {name: SAVED[name]}) == PAIRS and "Warning" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("ending", "save"),
    [
        ("sgm", lambda lines: "<srcset>\n" + "".join(f'<seg id="1">{line}</seg>\n' for line in lines)),
        ("xml", lambda lines: f"<mteval><doc><title>No</title>{segments(lines)}</doc></mteval>"),
        ("jsonl", lambda lines: "".join(json.dumps({"id": 1, "text": line}) + "\n" for line in lines)),
    ],
)
def test_a_file_for_each_language(ending, save, tmp_path):
    sides = zip(["en", "cs"], zip(*PAIRS, strict=True), strict=True)
    assert read(tmp_path, {f"a.{language}.{ending}": save(lines) for language, lines in sides}) == PAIRS


@given(
    st.lists(st.tuples(*[st.text('ab ,;"\t\n').map("x{}x".format)] * 2), min_size=1, max_size=5),
    st.sampled_from(",;"),
)
def test_whatever_the_csv_library_writes_is_read_back(tmp_path, pairs, delimiter):
    (source,) = corpus_in(tmp_path, {"a.csv": delimited(pairs, delimiter=delimiter)}).train
    assert list(rows_in(source, ("en", "cs"))) == [
        tuple(" ".join(side.split()) for side in pair) for pair in pairs
    ]


BOMB = '<!DOCTYPE tmx [<!ENTITY a "aaaa"><!ENTITY b SYSTEM "secret.txt">]>'


@pytest.mark.parametrize(
    ("name", "content", "message", "settings"),
    [
        ("a.xlsx", workbook(sheets=("One", "Two")), "`sheet:`", {"sheet": "Two"}),
        (
            "a.csv",
            delimited(header=("en-US", "cs", "en-GB"), pairs=[(*each, "x") for each in PAIRS]),
            "`columns:`",
            {"columns": [1, 2], "header": True},
        ),
        ("a.csv", delimited(above=[("Saved", "in 2020")]), "`skip_rows: 1`", {"skip_rows": 1}),
        ("a.txt", jsonl(), "JSON Lines, name it with `format:`", {"format": "jsonl"}),
        ("a.jsonl", jsonl().replace('"eng"', '"from"'), "`columns:`", {"columns": ["from", "ces"]}),
        (
            "a.zip",
            zipped({f"{at}.txt": "\n".join(each) for at, each in enumerate(zip(*PAIRS, strict=True))}),
            "`members:`",
            {"members": ["0.txt", "1.txt"]},
        ),
        ("a.csv", "a, b;c, d\n" * 2, "`delimiter:`", None),
        ("a.tmx", tmx(doctype=BOMB), "entities, which are never expanded", None),
        ("a.tmx", tmx().replace("cs-CZ", "sk"), "no text in `cs`, only in", None),
        ("a.tmx", tmx()[:-20], "not well-formed", None),
        ("a.tmx", tmx([("x" * 5_000_000, "y")]), "longer than 1,000,000", None),
        ("a.zip", zipped({"a.en": "x" * 2_000_000, "a.cs": "y"}), "longer than 1,000,000", None),
        ("a.parquet", parquet()[:-20], "not a whole Parquet file", None),
        ("a.xlsx", workbook()[:-99], "not a whole xlsx", None),
        ("a.json", json.dumps(objects(PAIRS, False), indent=1), "one whole object on each line", None),
        ("a.jsonl", '{"en": "\\ud800", "cs": "a"}', "not valid Unicode", None),
    ],
    ids=range(16),
)
def test_what_is_wrong_is_named_with_the_key_that_settles_it(name, content, message, settings, tmp_path):
    with pytest.raises(UserError, match=message):
        read(tmp_path, {name: content})
    assert settings is None or read(tmp_path, {name: content}, **settings) == PAIRS


@pytest.mark.parametrize(
    ("name", "save"), {"a.csv": delimited, "a.jsonl": jsonl, "a.tmx": tmx, "a.zip": opus}.items()
)
def test_memory_stays_flat(name, save, tmp_path):
    peaks = []
    for count in (1, 150, 1500):  # the first imports the reader
        (source,) = corpus_in(tmp_path, {name: save(PAIRS * count)}).train
        tracemalloc.start()
        assert sum(1 for _ in rows_in(source, ("en", "cs"))) == 3 * count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1] + 50_000


OTHERS = ["Mlýn stojí u vody jako kdysi.", "Napsal, že brzy, ale nikdo nedorazil.", ""]
WITH_BOTH = [(*pair, other) for pair, other in zip(PAIRS, OTHERS, strict=True)]
PLAIN = dict(
    zip(
        ["t.en", "A.cs", "B.cs"],
        ("\n".join(each) + "\n" for each in zip(*WITH_BOTH, strict=True)),
        strict=True,
    )
)


@pytest.mark.parametrize("files", [PLAIN, {"t.xml": wmt(WITH_BOTH)}], ids=["plain", "xml"])
def test_several_references(files, tmp_path):
    corpus = corpus_in(tmp_path, files, "test", train=write(tmp_path / "a.tsv", ["A b.\tC d."]))
    outputs = ["Mlýn stojí u vody, jako dřív.", OTHERS[1], "Sůl a pepř <jsou> na stole."]
    test = DatasetView.of(Encoded.alone(corpus, Subwords("lossless", 9)), "test")
    summary = make(OutsideEvaluation(local_file(write(tmp_path / "out", outputs)), test), tmp_path)
    scores, references = (
        summary["checkpoints"]["chosen"]["test"]["scores"],
        [[cs for _, cs in PAIRS], [*OTHERS[:2], None]],
    )
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, references).score)
    assert scores["chrf"] == pytest.approx(sacrebleu.corpus_chrf(outputs, references).score)


@pytest.mark.parametrize(
    ("pairs", "warning"),
    [
        ([(en.replace(".", " ."), cs) for en, cs in PAIRS], "`en` text seems to be tokenised"),
        ([(en, cs.replace("o", "o@@ ")) for en, cs in PAIRS], "`cs` text seems to be split into subwords"),
        ([(f"<p>{en}</p>", cs) for en, cs in PAIRS], "`en` text seems to be markup"),
    ],
)
def test_what_looks_wrong_is_said(pairs, warning, tmp_path):
    corpus = corpus_in(tmp_path, {"a.tsv": "".join(f"{en}\t{cs}\n" for en, cs in pairs)})
    (said,) = make(corpus, tmp_path)["warnings"]
    assert warning in said


def test_swapped_sides_stop_the_run(tmp_path):
    with pytest.raises(UserError, match="the sides are swapped"):
        make(corpus_in(tmp_path, {"a.tsv": "".join(f"{cs}\t{en}\n" for cs, en in FLIPPED)}), tmp_path)


def test_files_in_the_wrong_order_are_refused_under_any_spelling(tmp_path):
    with pytest.raises(ValueError, match="not in the order of `languages`"):
        corpus_in(tmp_path, {"a.ces": "x", "a.eng": "y"})
