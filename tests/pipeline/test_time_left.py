from pathlib import Path

import pytest

from goodlearner.pipeline.running.eta import Forecast

CORPUS, FIRST, SECOND = map(Path, "abc")


def test_the_time_left_is_shown_only_once_training_has_a_pace(monkeypatch):
    clock = iter([0, 100, 110, 160])
    monkeypatch.setattr("time.monotonic", lambda: next(clock))
    forecast = Forecast(lambda: {CORPUS: None, FIRST: 100, SECOND: 300})
    assert forecast.left({}) is None
    forecast.finished.add(CORPUS)
    assert forecast.left({FIRST: 0.0}) is None and forecast.left({FIRST: 0.05}) is None
    assert forecast.left({FIRST: 0.3}) == pytest.approx(2 * 370), "it is half as quick as its price"
