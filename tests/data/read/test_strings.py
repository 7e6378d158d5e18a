from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.errors import UserError
from goodlearner.data.read.string_edits import EDITS, sample_strings, string_rows


def test_edits_by_hand():
    edited = {task: edit("aab", "b") for task, edit in EDITS.items()}
    assert edited == {
        "copy": "aab",
        "push": "aabb",
        "pop": "aa",
        "shift": "ab",
        "unshift": "baab",
        "reverse": "baa",
        "rotate": "baa",
        "interleave": "aba",
        "flip": "bba",
        "flip_reverse": "abb",
    }
    assert [EDITS[task]("12345", "") for task in ("rotate", "interleave")] == ["45123", "14253"]


def test_each_seed_draws_other_strings():
    first, second = (set(sample_strings(Strings("copy", 20, 30, (50,), 0, seed=seed))) for seed in (1, 2))
    assert len(first) == len(second) == 50 and first.isdisjoint(second)


def test_inputs_carry_operation_and_argument():
    assert set(string_rows(Strings("pop", 0, 2, (6,), 0))) == {
        (f"pop - | {first} {second}", first) for first in "ab" for second in "ab"
    }
    for source, target in string_rows(Strings("push", 2, 3, (8,), 0)):
        _, argument, _, *letters = source.split()
        assert target.split() == [*letters, argument]


@given(st.integers(3, 12), st.integers(1, 3), st.lists(st.integers(1, 5), min_size=3, max_size=3))
def test_splits_are_disjoint_across_tasks_and_inside_their_bin(low, width, sizes):
    tasks = ["copy", "reverse", "pop"]
    drawn = [sample_strings(Strings(task, low, low + width, tuple(sizes), n)) for n, task in enumerate(tasks)]
    strings = [string for sample in drawn for string in sample]
    assert len(set(strings)) == sum(sizes)
    assert all(low < len(string) <= low + width for string in strings)


def test_sampling_is_uniform_over_strings_not_lengths():
    lengths = Counter(map(len, sample_strings(Strings("copy", 10, 15, (10_000,), 0))))
    assert [lengths[n] / 10_000 for n in range(11, 16)] == pytest.approx(
        [2**n / 31 for n in range(5)], abs=0.015
    )


def test_too_few_strings_is_said():
    with pytest.raises(UserError, match="only 6 strings"):
        sample_strings(Strings("copy", 0, 2, (7,), 0))


def test_long_strings_are_distinct_and_of_their_length():
    strings = sample_strings(Strings("copy", 69, 250, (300,), 0))
    assert len(set(strings)) == 300 and all(69 < len(string) <= 250 for string in strings)
