"""The checks of one line, on outputs that were written by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phrasebook
from goodlearner.probes import lint

LONG = "The committee met on Monday and rejected the proposal without any debate."
GERMAN = "Der Ausschuss tagte am Montag und lehnte den Vorschlag ohne jede Debatte ab."
PLURAL = "{n, plural, one {# file} other {# files}} in {folder}"


def faults(source, output, target="de", **options):
    return [each.fault.value for each in lint([source], [output], ("en", target), **options).lines]


@pytest.mark.parametrize(
    ("fault", "source", "output"),
    [
        ("empty", LONG, ""),
        ("empty", LONG, "..."),
        ("untranslated", LONG, LONG.upper()),
        ("language", LONG, "Le comité s'est réuni lundi et a rejeté la proposition sans aucun débat."),
        ("refusal", LONG, "I'm sorry, but I can't assist with that request."),
        ("refusal", LONG, "Es tut mir leid, aber ich kann diesen Text nicht übersetzen."),
        ("refusal", LONG, '{"error": {"code": 429}}'),
        ("repetition", LONG, "Der Ausschuss tagte am Montag" + " und lehnte den Vorschlag ab" * 4),
        (
            "omission",
            f"{LONG} Its chairman resigned two days later, and left the party.",
            "Der Ausschuss tagte.",
        ),
        ("hallucination", "Good morning.", GERMAN),
        ("number", "It costs 4,567 euros.", "Es kostet 4.576 Euro."),
        ("number", "It costs 4,567 euros.", "Es kostet -4.567 Euro."),
        ("number", "It costs 1.5 million euros.", "Es kostet 1,5 Milliarden Euro."),
        ("number", "It ends on 3/14/2035.", "Es endet am 14. Mai 2035."),
        ("placeholder", "%lld files in %@", "% lld Dateien in %@"),
        ("placeholder", "%s has %d files", "%d Dateien hat %s"),
        ("placeholder", "Hello, {name}!", "Hallo, {Name}!"),
        ("placeholder", PLURAL, "{n, Plural, eins {# Datei} andere {# Dateien}} in {folder}"),
        ("tag", "Open the <b>window</b>.", "Öffne das Fenster.<b></b>"),
        ("tag", 'Go <a href="/a">home</a>.', 'Geh <a href="/b">heim</a>.'),
        ("address", "Write to a@example.com.", "Schreib an xa@example.com.de."),
        ("escape", 'He said "no".', "Er sagte &quot;nein&quot;."),
        ("escape", "It is nice.", "Es ist schÃ¶n."),
        ("spacing", "It is nice.", "Es ist schön ."),
    ],
)
def test_a_fault_is_named(fault, source, output):
    assert faults(source, output) == [fault]


@pytest.mark.parametrize(
    ("source", "output", "target"),
    [
        (LONG, GERMAN, "de"),
        ("Bank of New York Mellon", "Bank of New York Mellon", "de"),
        ("I'm sorry, I cannot translate that.", "Es tut mir leid, das kann ich nicht übersetzen.", "de"),
        ("It has 3 rooms and cost $3.6bn.", "Es hat drei Zimmer und kostete 3,6 Milliarden Dollar.", "de"),
        ("We meet at 7:20 pm.", "Wir treffen uns um 19.20 Uhr.", "de"),
        ("Expect 1 to 4 inches of rain.", "Es gibt 2,5 bis 10 cm Regen.", "de"),
        ("It ends on 3/14/2035.", "สิ้นสุดวันที่ 14 มีนาคม พ.ศ. 2578", "th"),
        ("It left at 15:37.", "它在15：37离开。", "zh"),
        ("%s has %d files", "%2$d Dateien hat %1$s", "de"),
        ("It is 50% sure.", "Es ist 50%ig sicher.", "de"),
        (PLURAL, "{n, plural, one {# soubor} few {# soubory} other {# souborů}} v {folder}", "cs"),
        ('One<br/>two <img alt="cat">', 'Eins<br />zwei <img alt="Katze">', "de"),
        ("Fish &amp; chips", "Fisch &amp; Pommes", "de"),
    ],
)
def test_a_right_translation_is_not_accused(source, output, target):
    assert faults(source, output, target) == []


@pytest.mark.parametrize(
    ("translation", "language", "right", "wrong"),
    [
        ("aktivieren", "de", "ist aktiviert", "bitte deaktivieren"),
        ("Passwort", "de", "die Passwörter", "der Pass"),
        ("speichern", "de", "ist gespeichert", "ist gesichert"),
        ("Datei", "de", "die Textdatei", "die Datenbank"),
        ("účet", "cs", "na účtu", "na kontě"),
        ("složka", "cs", "ve složce", "v adresáři"),
    ],
)
def test_a_term_may_be_inflected_but_must_be_the_same_word(translation, language, right, wrong):
    found = [faults("the term", each, language, glossary={"term": translation}) for each in (right, wrong)]
    assert found == [[], ["term"]]


def test_an_acronym_is_not_found_in_a_word_of_the_same_letters():
    assert faults("Tell us about it.", "Erzähl uns davon.", glossary={"IT": "EDV", "US": "USA"}) == []


def test_the_worst_lines_come_first_and_some_may_be_allowed():
    sources, outputs = ["It is nice.", LONG, LONG], ["Es ist schön .", GERMAN, ""]
    assert [each.line for each in lint(sources, outputs, ("en", "de")).lines] == [3, 1]
    assert [lint(sources, outputs, ("en", "de"), allow=count).passed for count in (1, 2)] == [False, True]
    assert "no output at all (line 3)" in lint(sources, outputs, ("en", "de"), allow=2).summary
    assert lint(sources, outputs, ("en", "de"), ignore=["empty", "spacing"]).passed


MARKUP = st.sampled_from(
    ["%s", "%(n)d", "{0}", "{{name}}", "<br/>", "<b>X</b>", "4817", "https://a.example/b"]
)


@given(st.integers(0, 99), st.lists(MARKUP, min_size=1, max_size=3, unique=True))
def test_markup_may_move_but_not_go(line, items):
    source, output = (phrasebook.sentences(100, each)[line] for each in ("en", "de"))
    source = f"{source} {' '.join(items)}"
    assert faults(source, f"{' '.join(items)} {output}") == []
    assert faults(source, f"{' '.join(items[1:])} {output}") != []


@given(*2 * [st.text("ab %{}<>/&#;:,.-019٣万", max_size=30)], st.sampled_from(["de", "zh", "fa"]))
def test_no_text_breaks_a_check_and_none_differs_from_itself(source, output, target):
    faults(f"x{source}", output, target)
    assert not {"number", "placeholder", "tag", "address", "escape"} & {
        *faults(f"x{source}", f"x{source}", target)
    }
