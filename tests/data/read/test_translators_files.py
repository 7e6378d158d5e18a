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


def plural(*forms):
    return 'msgid "One goat"\nmsgid_plural "%d goats"\n' + "".join(
        f'msgstr[{at}] "{each}"\n' for at, each in enumerate(forms)
    )


@pytest.mark.parametrize(
    ("language", "header", "forms", "expected"),
    [
        ("ar", "", ["zero", "one", "two", "few", "many", "other"], ["one"]),
        ("cs", "nplurals=3; plural=(n==1) ? 0 : (n>=2 && n<=4) ? 1 : 2;", ["one", "few", "other"], ["one"]),
        ("lv", "nplurals=3; plural=(n%10==0 ? 0 : n%10==1 ? 1 : 2);", ["zero", "one", "other"], ["one"]),
        ("de", "nplurals=2; plural=n == 1;", ["other", "one"], ["one", "other"]),
        ("de", "nplurals=INTEGER; plural=EXPRESSION;", ["one", "other"], ["one", "other"]),
        ("ja", "nplurals=1; plural=0;", ["any"], ["any"]),
    ],
)
def test_a_singular_gets_the_form_for_one(language, header, forms, expected, tmp_path):
    text = po(f"{language}\\nPlural-Forms: {header}", {}, plural(*forms))
    assert rows(tmp_path, ("en", language), a_po=text) == list(
        zip(["One goat", "%d goats"], expected, strict=False)
    )


def test_comments_need_no_space(tmp_path):
    more = '#msgid "Old"\n#msgstr "Starý"\n\n#.note\n#:a.c:1\n#,fuzzy\nmsgid "Guess"\nmsgstr "Odhad"\n\n'
    more += '#~msgid "A"\n#~msgstr "B"\n'
    assert rows(tmp_path, cs_po=po("cs", MESSAGES, more)) == [*MESSAGES.items(), ("Guess", "")]


@pytest.mark.parametrize(
    ("named", "language"),
    [
        ("sr@latin", "sr-Latn"),
        ("sr_RS.UTF-8@latin", "sr-Latn"),
        ("ca@valencia", "ca"),
        ("de_DE.UTF-8", "de"),
        ("uz@cyrillic", "uz-Cyrl"),
    ],
)
def test_a_posix_locale_names_its_language(named, language, tmp_path):
    assert rows(tmp_path, ("en", language), a_po=po(named, MESSAGES)) == list(MESSAGES.items())


def test_a_modifier_tells_scripts_apart(tmp_path):
    with pytest.raises(UserError, match="does not fit"):
        rows(tmp_path, ("en", "sr"), a_po=po("sr@latin", MESSAGES))


@pytest.mark.parametrize(
    ("charset", "written"),
    [
        ("ISO-8859-2", "Mlýn"),
        ("ISO-8859-2", r"Ml\375n"),
        ("UTF-8", r"Ml\303\275n"),
        ("UTF-8", r"Ml\xc3\xbdn"),
        ("CHARSET", "Mlýn"),
    ],
)
def test_the_header_names_the_encoding_of_text_and_escapes(charset, written, tmp_path):
    text = po(
        f"cs\\nContent-Type: text/plain; charset={charset}",
        {"Mill": written, r"In C:\\101": r"\042V\042\vC:\\101"},
    )
    (path := tmp_path / "cs.po").write_bytes(text.encode(charset.replace("CHARSET", "utf-8")))
    corpus = own_corpus(train=str(path))
    assert list(rows_in(corpus.train[0], corpus.languages)) == [
        ("Mill", "Mlýn"),
        (r"In C:\101", r'"V" C:\101'),
    ]


def xliff(*units, source="en", target="cs"):
    body = "".join(f"<trans-unit {marks}>{inside}</trans-unit>" for marks, inside in units)
    languages = f'source-language="{source}"' + (f' target-language="{target}"' if target else "")
    return (
        f'<xliff xmlns:sdl="urn:sdl" xmlns:mq="urn:mq"><file {languages}><body>{body}</body></file></xliff>'
    )


def unit(name, source, target=None, marks=""):
    return f'id="{name}"', f"<source>{source}</source>" + (
        f"<target {marks}>{target}</target>" if target else ""
    )


KEYED = [unit(1, "mill.closed", "Mlýn je zavřený."), unit(2, "goats.feed", "Nakrm kozy.")]


@pytest.mark.parametrize(
    ("english", "czech"),
    [
        # Symfony: keys as sources, with ids that only count.
        (
            xliff(
                unit(2, "mill.closed", "The mill is closed."),
                unit(1, "goats.feed", "Feed the goats."),
                target="en",
            ),
            xliff(*KEYED),
        ),
        # Angular: a file of sources alone.
        (
            xliff(*(unit(at, each) for at, each in enumerate(MESSAGES)), target=""),
            xliff(*reversed([unit(at, *each) for at, each in enumerate(MESSAGES.items())])),
        ),
        # Each file in its own language.
        (
            xliff(*(unit(at, each) for at, each in enumerate(MESSAGES)), target=""),
            xliff(
                *reversed([unit(at, each) for at, each in enumerate(MESSAGES.values())]),
                source="cs",
                target="",
            ),
        ),
    ],
)
def test_two_xliff_files_are_joined_by_their_keys(english, czech, tmp_path):
    assert rows(tmp_path, en_xlf=english, cs_xlf=czech) == list(MESSAGES.items())


def test_a_translation_of_an_older_source_is_not_joined(tmp_path):
    english, czech = (
        xliff(unit(1, "Open the mill."), target=""),
        xliff(unit(1, *next(iter(MESSAGES.items())))),
    )
    assert rows(tmp_path, en_xlf=english, cs_xlf=czech) == [("Open the mill.", "")]


@pytest.mark.parametrize(
    "files",
    [{"cs_xlf": xliff(*KEYED)}, {"cs_po": po("cs", {"mill.closed": "Zavřeno.", "GOATS_FEED": "Krm."})}],
)
def test_keys_are_never_trained_on_as_english(files, tmp_path):
    with pytest.raises(UserError, match=r"has keys such as `mill\.closed`"):
        rows(tmp_path, **files)


@pytest.mark.parametrize(
    ("marks", "is_kept"),
    [
        ('state="needs-adaptation"', False),
        ('state="needs-l10n"', False),
        ('state="needs-review-translation"', False),
        ('state-qualifier="fuzzy-match"', False),
        ('state="translated" state-qualifier="fuzzy-match"', True),
        ('state="signed-off"', True),
    ],
)
def test_only_a_finished_target_is_kept(marks, is_kept, tmp_path):
    assert rows(tmp_path, a_xlf=xliff(unit(1, "Go home.", "Jdi domů.", marks))) == [
        ("Go home.", "Jdi domů." * is_kept)
    ]


def test_what_a_reviewer_deleted_or_has_not_confirmed_is_left_out(tmp_path):
    changed = '<mrk mtype="x-sdl-deleted">Nejdi</mrk><mrk mtype="x-sdl-added">Jdi</mrk> domů.'
    trados = (
        '<seg-source><mrk mtype="seg" mid="1">Go home.</mrk><mrk mtype="seg" mid="2">Now.</mrk></seg-source>'
        f'<target><mrk mtype="seg" mid="1">{changed}</mrk><mrk mtype="seg" mid="2">Zítra.</mrk></target>'
        '<sdl:seg-defs><sdl:seg id="1" conf="Translated"/><sdl:seg id="2" conf="Draft"/></sdl:seg-defs>'
    )
    memoq = unit(2, "Yes.", '<mrk mtype="x-mq-tc" mq:tctype="del">Ne</mrk>Ano.')
    expected = [("Go home.", "Jdi domů."), ("Now.", ""), ("Yes.", "Ano.")]
    assert rows(tmp_path, a_sdlxliff=xliff(('id="1"', trados), memoq)) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Go<ph>&lt;br /&gt;</ph>home", "Go home"),
        ("Go<ph>&#10;</ph>home", "Go home"),
        (r"Go<ph>\n</ph>home", "Go home"),
        ('Go<x equiv-text="&lt;br&gt;"/>home', "Go home"),
        ('Go.<x id="7"/>Now', "Go. Now"),
        ("Go h<ph>&amp;</ph>ome", "Go home"),
        ("Go <bpt>&lt;b&gt;</bpt>ho<ept>&lt;/b&gt;</ept>me", "Go home"),
        ('(<x id="7"/>home<x id="8"/>)', "(home)"),
        ('回<x id="7"/>家', "回家"),
    ],
)
def test_a_code_for_a_line_break_parts_words_and_others_do_not(written, expected, tmp_path):
    assert rows(tmp_path, a_xlf=xliff(unit(1, written, "Domů"))) == [(expected, "Domů")]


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
    <file><unit id="1"><originalData><data id="a">&lt;br/&gt;</data><data id="b">&amp;</data></originalData>
    <segment><source>Feed <pc id="1">the</pc><ph dataRef="a"/>go<ph dataRef="b"/>ats.</source>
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
