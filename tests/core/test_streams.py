import threading

import pytest

from goodlearner.core.streams import batches_from_stream


def test_a_slow_writer_is_answered_before_it_goes_on():
    answered = threading.Event()

    def lines():
        yield "first"
        answered.wait()
        yield from "abcde"

    batches = batches_from_stream(lines(), most=3)
    assert next(batches) == ["first"]
    answered.set()
    rest = list(batches)
    assert sum(rest, []) == list("abcde") and max(map(len, rest)) <= 3  # noqa: RUF017


def test_what_came_before_a_failure_is_handed_on():
    batches = batches_from_stream((1 // number for number in (1, 1, 0, 1)), most=9)
    assert next(batches) == [1, 1]
    with pytest.raises(ZeroDivisionError):
        next(batches)
