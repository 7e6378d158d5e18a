"""A small part of benchmarks/zoo.py, on made-up sentences."""

import pytest

import phrasebook
import zoo

TEXTS = {language: phrasebook.sentences(112, language) for language in ("en", "de", "cs")}
HUMANS = dict(zoo.humans(TEXTS, {}, 0))
STATISTICS = {}


@pytest.mark.parametrize("name", HUMANS)
def test_a_sound_system_passes(name):
    assert zoo.verdict(HUMANS[name], None) == ("passed", [])


@pytest.mark.parametrize("fault", zoo.FAULTS)
def test_a_planted_fault_is_caught_without_a_reference(fault):
    assert zoo.verdict(HUMANS["en-de, block 0, no reference"], zoo.FAULTS[fault], STATISTICS)[0] == "findings"


def test_a_preamble_is_not_taken_for_a_loss():
    _, reasons = zoo.verdict(HUMANS["cs-en, block 0, no reference"], zoo.FAULTS["adds a preamble"])
    assert "the same text to most outputs: “Here is the translation:”" in reasons[0]
    assert not any("leaves text out" in each for each in reasons)
