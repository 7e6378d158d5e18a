"""What a cure learns from."""

import re
import time
from dataclasses import replace

import pytest

import phrasebook
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.errors import UserError
from goodlearner.core.translator import Output
from goodlearner.cure.budget import TimeBudget
from goodlearner.cure.diagnosis import Diagnosis
from goodlearner.cure.texts import fit_to_teach, learned_and_held_out
from goodlearner.cure.training_examples import TrainingExamples
from goodlearner.cure.work_directory import work_directory_for
from goodlearner.probes.test_set import TestSet

ENGLISH, GERMAN = (phrasebook.sentences(300, language) for language in ("en", "de"))
TEST_SET = TestSet(ENGLISH, GERMAN, (standard("en"), standard("de")))
PAIRS = list(zip(ENGLISH, GERMAN, strict=True))


def examples(fault, unread="", levels=()):
    diagnosis = Diagnosis({fault: ""}, [], set(unread), {fault: list(levels)})
    return [pair for batch in TrainingExamples(PAIRS, diagnosis, TEST_SET).batches(150) for pair in batch]


def test_no_held_out_sentence_is_learned_in_any_spelling():
    twice = replace(TEST_SET, sources=[*ENGLISH, *map(str.upper, ENGLISH)], references=GERMAN * 2)
    learned, held_out = learned_and_held_out(twice)
    assert len(held_out.sources) > 50 and not {*map(str.upper, learned.sources)} & {
        *map(str.upper, held_out.sources)
    }
    assert {*zip(held_out.sources, held_out.references, strict=True)} <= {*PAIRS}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sources": ENGLISH[:100] * 3}, "needs 240 different sentences"),
        ({"sources": GERMAN}, "`--source` looks like German"),
        ({"references": ENGLISH}, "`--reference` looks like English"),
    ],
)
def test_unfit_text_is_refused(changes, message):
    with pytest.raises(UserError, match=message):
        learned_and_held_out(replace(TEST_SET, **changes))


def test_a_faulty_translation_teaches_nothing():
    outputs = {source: Output(target) for source, target in PAIRS}
    faulty = [
        Output(GERMAN[0][:20] + "."),
        Output(ENGLISH[1]),
        Output(GERMAN[2] * 3),
        Output(GERMAN[3], "runaway"),
    ]
    outputs |= zip(ENGLISH, [*faulty, Output(GERMAN[4], "", "ř")], strict=False)
    fit = fit_to_teach(ENGLISH, outputs, (standard("en"), standard("de")))
    assert len(fit) > 270 and {*fit} <= {*PAIRS[5:]}


def test_joined_examples_are_true_translations():
    pairs = examples("joined")
    assert all(phrasebook.translated(source) == target for source, target in pairs)
    assert {1, 6, 12} <= {source.count(".") for source, _ in pairs}


def test_both_sides_get_the_same_name_or_markup_and_nothing_unreadable():
    known = {word for pair in PAIRS for side in pair for word in side.split()}
    names = [[{*side.split()} - known for side in pair] for pair in examples("names")]
    assert any(source for source, _ in names) and all(source == target for source, target in names)
    tags = [[re.findall("<.*?>", side) for side in pair] for pair in examples("markup")]
    assert any(source for source, _ in tags) and all(source == target for source, target in tags)
    assert not any("<" in source for source, _ in examples("markup", unread="<"))


def test_no_folder_in_use_is_written_over(tmp_path):
    (parent := tmp_path / "parent").mkdir()
    (tmp_path / "file").write_text("")
    for out, message in [
        (parent / "inner", "own folder"),
        (tmp_path, "in use"),
        (tmp_path / "file", "in use"),
    ]:
        with pytest.raises(UserError, match=message), work_directory_for(out, parent):
            pass
    with work_directory_for(tmp_path / "new", parent) as first:
        assert first.resumed_plan("key") is None  # which clears the folder, but for its lock
        with pytest.raises(UserError, match="another cure"):
            work_directory_for(tmp_path / "new", parent).__enter__()
    assert {path.name for path in tmp_path.iterdir()} == {"parent", "file"}


def test_training_gets_the_time_that_is_left_and_at_least_half():
    budget = TimeBudget(10, started=time.monotonic() - 100)
    assert [round(budget.training_seconds(needed)) for needed in (80, 250, 500)] == [420, 330, 330]
    assert not budget.overrun(220) and "about 15.5 minutes, not 10" in budget.overrun(500)
