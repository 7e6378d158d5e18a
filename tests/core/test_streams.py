import threading

import pytest

from goodlearner.core.streams import as_they_come


def test_a_slow_writer_is_answered_before_it_goes_on():
    answered = threading.Event()

    def lines():
        yield "first"
        answered.wait()
        yield from "abcde"

    batches = as_they_come(lines(), most=3)
    assert next(batches) == ["first"]
    answered.set()
    rest = list(batches)
    assert sum(rest, []) == list("abcde") and max(map(len, rest)) <= 3  # noqa: RUF017


def test_what_came_before_a_failure_is_handed_on():
    batches = as_they_come((1 // number for number in (1, 1, 0, 1)), most=9)
    assert next(batches) == [1, 1]
    with pytest.raises(ZeroDivisionError):
        next(batches)
