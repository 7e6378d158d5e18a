"""PO, XLIFF and TMX as translators' tools write them, and what is refused or dropped."""

import pytest

from goodlearner.core.errors import UserError
from goodlearner.data.read.formats import rows_in
from making import corpus_of, make, own_corpus, pairs_in, write

MESSAGES = {"The mill is closed.": "Mlýn je zavřený.", "Feed the goats.": "Nakrm kozy."}


def rows(folder, languages=("en", "cs"), **files):
    paths = [write(folder / name.replace("_", "."), [text]) for name, text in files.items()]
    corpus = own_corpus(languages=list(languages), train=paths)
    return list(rows_in(corpus.train[0], corpus.languages))


def po(language, messages, more=""):
    entries = "".join(f'msgid "{key}"\nmsgstr "{text}"\n\n' for key, text in messages.items())
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\n{entries}{more}'


def tmx(*units):
    variants = (
        "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in each.items())
        for each in units
    )
    return "<tmx><body>" + "".join(f"<tu>{each}</tu>" for each in variants) + "</body></tmx>"


def test_one_po_file_has_both_languages(tmp_path):
    more = '#, fuzzy\nmsgid "Guess"\nmsgstr "Odhad"\n\n#~ msgid "Old"\n#~ msgstr "Starý"\n'
    assert rows(tmp_path, cs_po=po("cs_CZ", MESSAGES, more)) == [*MESSAGES.items(), ("Guess", "")]
    assert rows(tmp_path, ("cs", "en"), cs_po=po("cs", MESSAGES)) == [each[::-1] for each in MESSAGES.items()]
    with pytest.raises(UserError, match="translates into `cs`, which does not fit"):
        rows(tmp_path, ("en", "de"), cs_po=po("cs", MESSAGES))


def test_two_po_files_are_joined_by_their_ids(tmp_path):
    english, czech = po("en", {"a": "One", "b": "Two"}), po("cs", {"b": "Dva", "a": "Jedna"})
    assert rows(tmp_path, en_po=english, cs_po=czech) == [("One", "Jedna"), ("Two", "Dva")]


def test_xliff_1(tmp_path):
    text = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
    <file source-language="cs-CZ" target-language="en-GB"><body><group>
    <trans-unit id="1"><source>Nakrm<x ctype="lb"/><g id="1">ko</g>zy.</source>
      <target>Feed the goats.</target>
      <alt-trans><target>Feed goats.</target></alt-trans></trans-unit>
    <trans-unit id="2" translate="no"><source>ID</source><target>ID</target></trans-unit>
    <trans-unit id="3"><source>Nové</source><target state="needs-translation">Nové</target></trans-unit>
    <trans-unit id="4"><source>Ano. Ne.</source>
      <seg-source><mrk mtype="seg" mid="1">Ano.</mrk> <mrk mtype="seg" mid="2">Ne.</mrk></seg-source>
      <target><mrk mtype="seg" mid="2">No.</mrk><mrk mtype="seg" mid="1">Yes.</mrk></target></trans-unit>
    </group></body></file></xliff>"""
    expected = [("Feed the goats.", "Nakrm kozy."), ("", "Nové"), ("Yes.", "Ano."), ("No.", "Ne.")]
    assert rows(tmp_path, job_sdlxliff=text) == expected


def test_xliff_2(tmp_path):
    text = """<xliff version="2.0" srcLang="en" trgLang="cs" xmlns="urn:oasis:names:tc:xliff:document:2.0">
    <file><unit id="1"><segment><source>Feed <pc id="1">the</pc> goats.</source>
    <target>Nakrm kozy.</target></segment></unit>
    </file></xliff>"""
    assert rows(tmp_path, job_xlf=text) == [("Feed the goats.", "Nakrm kozy.")]


def test_a_line_break_or_a_control_character_in_tmx_is_a_space(tmp_path):
    unit = {"en": 'Stop<ph type="lb">&lt;br/&gt;</ph>here', "cs": "Stůj&#xB;tady&#11;hned"}
    assert rows(tmp_path, memory_tmx=tmx(*900 * [unit])) == 900 * [("Stop here", "Stůj tady hned")]


def test_another_script_never_stands_in(tmp_path):
    text = tmx({"en-US": "Door", "zh-TW": "門"}, {"en": "Car", "zh-CN": "车"})
    assert rows(tmp_path, ("en", "zh-TW"), memory_tmx=text) == [("Door", "門"), ("Car", "")]


def test_a_tsv_that_quotes_just_the_cells_with_a_comma(tmp_path):
    quoted = '"Yes, sir."\t"Ano, pane."\nGo home.\t"Jdi, jdi domů."'
    assert rows(tmp_path, a_tsv=quoted) == [("Yes, sir.", "Ano, pane."), ("Go home.", "Jdi, jdi domů.")]
    spoken = 'Go, go home.\tJdi domů.\n"Yes, sir."\t"Ano, pane."'
    assert rows(tmp_path, a_tsv=spoken)[1] == ('"Yes, sir."', '"Ano, pane."')


def test_a_training_pair_whose_source_is_tested_or_validated_on_is_dropped(tmp_path):
    tested, validated = MESSAGES.items()
    other = ("The hay is dry.", "Seno je suché.")
    corpus = corpus_of(
        tmp_path, train=[(tested[0], "Zavřeno."), validated, other], valid=[validated], test=[tested]
    )
    assert make(corpus, tmp_path)["train"]["dropped"] == {"in_test": 1, "in_valid": 1}
    assert pairs_in(corpus, tmp_path) == [other]
