"""`probe` and `compare` as functions."""

import re
import subprocess
import sys

import pytest

import phrasebook
from goodlearner.core.errors import UserError
from goodlearner.core.locations import ROOT
from goodlearner.probes import compare, probe
from goodlearner.probes.faults import Fault
from goodlearner.probes.reading import make_test_set
from goodlearner.probes.suite import Suite
from goodlearner.probes.systems.function import FunctionTranslator
from making import write

ENGLISH, GERMAN = (phrasebook.sentences(96, each) for each in ("en", "de"))
PAIR = ("en", "de")


def sound(lines):
    return list(map(phrasebook.translated, lines))


def refusing(lines):
    return [
        "I'm sorry, I cannot translate this." if line == ENGLISH[40] else phrasebook.translated(line)
        for line in lines
    ]


def test_the_manuals_example_passes(tmp_path, monkeypatch):
    (code,) = re.findall(r"```python\n(.+?)```", (ROOT / "docs/probing.md").read_text(), re.S)
    write(tmp_path / "test.en", ENGLISH), write(tmp_path / "test.de", GERMAN)
    monkeypatch.chdir(tmp_path)
    exec(re.sub("from my_.*", "", code), names := {"translate": sound})
    names["test_long_inputs_lose_nothing"]()
    names["translate"] = lambda lines: [line[:150] for line in sound(lines)]
    with pytest.raises(AssertionError, match="leaves text out"):
        names["test_long_inputs_lose_nothing"]()


def test_it_imports_nothing_heavy():
    code = "from goodlearner.probes import probe; import sys; probe(list, ['a b'], ('en', 'de'))"
    code += "; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"snakemake", "pandas", "matplotlib", "torch", "openai", "ctranslate2"} & {*loaded.split()}


def test_one_refusal_fails_unless_it_is_allowed_and_is_named_either_way():
    strict, lenient = (
        probe(refusing, ENGLISH, PAIR, GERMAN, only=["length"], allow=count) for count in (0, 1)
    )
    assert [each.fault for each in strict.findings] == [Fault.REFUSAL] and lenient.passed
    assert all("in place of a translation (line 41)" in each.summary for each in (strict, lenient))
    assert compare(sound, refusing, ENGLISH, PAIR, GERMAN, only=["length"]).verdict == "worse"
    assert compare(refusing, refusing, ENGLISH, PAIR, GERMAN, only=["length"]).passed


def test_a_line_keeps_its_number_among_blank_ones():
    (found,) = probe(refusing, ["", "", *ENGLISH], PAIR, only=["length"]).lines
    assert found.line == 43


def test_a_finished_translation_may_answer_one_source_in_two_ways():
    report = probe([*GERMAN, ""], [*ENGLISH, ENGLISH[0]], PAIR)
    assert [each.line for each in report.lines] == [97] and not report.doubts


def test_the_translation_of_a_common_first_word_is_no_added_text():
    sources = [
        f"Please {word} {line}" for word, line in zip(32 * ["go,", "wait,", "look,"], ENGLISH, strict=True)
    ]
    outputs = [
        f"Bitte sehr {word} {line}"
        for word, line in zip(32 * ["geh,", "warte,", "schau,"], GERMAN, strict=True)
    ]
    assert probe(outputs, sources, PAIR).passed


def test_lost_negations_are_found():
    sources, right = [f"Not so: {line}" for line in ENGLISH], [f"Nicht so: {line}" for line in GERMAN]
    assert probe(right, sources, PAIR).passed
    wrong = [f"Genau so: {line}" for line in GERMAN]
    assert [each.fault for each in probe(wrong, sources, PAIR).findings] == [Fault.NEGATION]


def test_the_safe_length_ends_where_single_lines_begin_to_lose_text():
    """A tenth of the long lines lose half, which hardly moves their mean length."""
    long = [" ".join(ENGLISH[start : start + 4]) for start in range(92)]

    def careless(lines):
        return [
            phrasebook.translated(line[: len(line) // 2] if line in long[::10] else line) for line in lines
        ]

    suite = Suite(make_test_set([*ENGLISH, *long], None, PAIR), ["joined"])
    safe = [
        suite.runner(FunctionTranslator("", each)).run()["rows"][-1]["values"]["safe_words"]
        for each in (sound, careless)
    ]
    assert safe[0] > 500 and 20 <= safe[1] <= max(len(each.split()) for each in long[::10])


@pytest.mark.parametrize(
    ("translate", "sources", "cause"),
    [
        (lambda lines: lines[1:], ENGLISH, "returned 95 translations for 96"),
        (lambda lines: "text", ENGLISH, "must return a list of strings"),
        (sound, "one text", "`sources` must be a list of strings"),
        (GERMAN[1:], ENGLISH, "has 96 lines, but the translator has 95"),
    ],
)
def test_a_mistake_is_named(translate, sources, cause):
    with pytest.raises(UserError, match=cause):
        probe(translate, sources, PAIR, only=["length"])
