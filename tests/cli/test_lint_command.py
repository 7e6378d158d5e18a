"""`goodlearner lint`, on small files with known faults, and the reports that a CI job reads."""

import json
from xml.etree import ElementTree

import pytest

import phrasebook
from making import invoked, read_csv, write

PO = r"""msgid ""
msgstr ""
"Language: cs\n"
"Plural-Forms: nplurals=3; plural=(n==1) ? 0 : (n>=2 && n<=4) ? 1 : 2;\n"

#: a.c:1
#, c-format
msgid "Open %s"
msgstr "Otevřít"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "Jeden soubor"
msgstr[1] "%d soubory"
msgstr[2] "%d souborů"

#~ msgid "Old"
#~ msgstr ""

msgctxt "menu"
msgid "One folder"
msgid_plural "%d folders"
msgstr[0] "%d složka"
msgstr[1] "složky"
msgstr[2] "%d složek"

msgid "Close"
msgstr ""
"""
XLIFF_1 = """<xliff version="1.2"><file source-language="en" target-language="cs"><body>
<trans-unit id="1"><source>Open <g id="1">it</g></source><target>Otevři <g id="1">to</g></target></trans-unit>
<trans-unit id="2">
  <source>Open <x id="1"/> now</source><target state="needs-review-translation">Otevři teď</target>
</trans-unit>
<trans-unit id="3" translate="no"><source>Code</source></trans-unit>
<trans-unit id="4"><source>Close</source></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="cs"><file>
<unit id="1"><segment><source>Yes.</source><target>Ano.</target></segment>
<segment><source>Open <pc id="1">it</pc></source><target>Otevři to<pc id="1"/></target></segment></unit>
</file></xliff>"""
TMX = """<tmx><body>
<tu><tuv xml:lang="cs"><seg>Je to 128 km.</seg></tuv><tuv xml:lang="en"><seg>It is 128 km.</seg></tuv></tu>
<tu><tuv xml:lang="en-US"><seg>It is 182 km.</seg></tuv><tuv xml:lang="cs"><seg>Je to 128 km.</seg></tuv></tu>
</body></tmx>"""
PLAIN = ["--source", "text.en", "--output", "text.de"]


def lint(folder, *arguments, target="de"):
    return invoked(folder, "lint", "--languages", "en", target, *arguments)


@pytest.fixture
def folder(tmp_path):
    sources, outputs = (phrasebook.sentences(30, each) for each in ("en", "de"))
    outputs[4], outputs[19], outputs[29] = outputs[4][:-1] + " .", "=1+1 <script>", ""
    write(tmp_path / "text.en", sources), write(tmp_path / "text.de", outputs)
    return tmp_path


def found(folder):
    return [(int(row["line"]), row["fault"]) for row in read_csv(folder / "results/lint/lint.csv")]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.po", PO, [(27, "empty"), (8, "placeholder"), (21, "placeholder")]),
        ("a.xlf", XLIFF_1, [(7, "empty"), (3, "tag")]),
        ("a.xliff", XLIFF_2, [(2, "tag")]),
        ("a.tmx", TMX, [(3, "number")]),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_unit_is_named_by_its_line_in_the_file(tmp_path, name, text, expected, ending):
    (tmp_path / name).write_text(text, newline=ending)
    assert lint(tmp_path, name, "--fail-on-finding", target="cs")[0] == 3
    assert found(tmp_path) == expected


def test_the_reports_agree_and_keep_text_as_text(folder):
    status, said = lint(folder, *PLAIN, "--junit", "ci/report.xml")
    assert status == 0 and found(folder) == [(30, "empty"), (20, "omission"), (5, "spacing")]
    assert (
        said.index("Verdict: findings")
        < said.index("1. 1 of 30 lines has no output")
        < said.index("What to do")
    )
    results = folder / "results/lint"
    assert list(read_csv(results / "lint.csv")[0]) == ["line", "fault", "detail", "source", "output"]
    assert read_csv(results / "lint.csv")[1]["output"] == "'=1+1 <script>"
    scores = read_csv(results / "scores.csv")
    assert len(scores) == 30 and max(scores[:29], key=lambda row: float(row["omission"]))["line"] == "20"
    summary = json.loads((results / "summary.json").read_text())
    assert summary["status"] == 3 and summary["reports"][0]["findings"][1]["examples"][0]["line"] == 20
    assert not any("<script>" in (results / name).read_text() for name in ("lint.html", "summary.md"))
    suite = ElementTree.parse(folder / "ci/report.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "4")


def test_a_clean_file_passes_with_an_empty_table(folder):
    write(folder / "text.de", phrasebook.sentences(30, "de"))
    assert lint(folder, *PLAIN, "--fail-on-finding", "--junit", "report.xml")[0] == 0 and not found(folder)
    assert ElementTree.parse(folder / "report.xml").find("testsuite").get("failures") == "0"


def test_a_failed_run_leaves_no_older_report(folder):
    lint(folder, *PLAIN, "--junit", "report.xml")
    write(folder / "text.de", ["one line"])
    status, said = lint(folder, *PLAIN, "--junit", "report.xml")
    assert status == 1 and "has 30 lines, but text.de has 1" in said
    assert not [*(folder / "results/lint").iterdir()] and not (folder / "report.xml").exists()


def test_a_glossarys_header_is_no_term(folder):
    (
        write(folder / "text.en", ["The source is a window."]),
        write(folder / "text.de", ["Die Quelle ist eine Luke."]),
    )
    write(folder / "terms.csv", ["Source,Target", "window,Fenster"])
    lint(folder, *PLAIN, "--glossary", "terms.csv")
    assert [row["detail"] for row in read_csv(folder / "results/lint/lint.csv")] == [
        "“window” should be “Fenster”"
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["text.en"], "give a PO, XLIFF or TMX file"),
        (["a.po"], "translates into `cs`"),
        ([*PLAIN, "--ignore", "numbers"], "The nearest is `number`"),
        ([*PLAIN, "--junit", "text.de"], "which is no JUnit report"),
        ([*PLAIN, "--directory", "text.en"], "cannot write to"),
    ],
)
def test_a_mistake_is_named(folder, arguments, cause):
    (folder / "a.po").write_text(PO)
    status, said = lint(folder, *arguments)
    assert status == 1 and cause in said and (folder / "text.de").exists()
