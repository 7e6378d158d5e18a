"""The probe that plants a number, a date or a time in a sentence, and looks for its value in the output."""

import random
from datetime import date, time
from decimal import Decimal

from goodlearner.probes.checks.line import Line
from goodlearner.probes.checks.locales import Value, locales_of, plain, written
from goodlearner.probes.checks.numbers import changed_numbers
from goodlearner.probes.faults import Fault
from goodlearner.probes.kinds.copying import Keeping, with_aside
from goodlearner.probes.material import Trial


def drawn(level: str, generator: random.Random) -> Value:
    """Draw a value. A day is over 12, so that it cannot be taken for a month, and no fraction ends in 0."""
    fraction = Decimal(10 * generator.randrange(10) + generator.randrange(1, 10)) / 100
    values: dict[str, Value] = {
        "integer": Decimal(generator.randrange(3000, 10_000)),
        "decimal": generator.randrange(13, 1000) + fraction,
        "grouped": generator.randrange(1_000_000, 10_000_000) + generator.choice([Decimal(0), fraction]),
        "date": date(generator.randrange(2032, 2040), generator.randint(1, 12), generator.randint(13, 28)),
        "time": time(
            generator.randint(13, 20), generator.choice([each for each in range(11, 59) if each % 5])
        ),
    }
    return values[level]


class Numbers(Keeping):
    """Plants a number of each kind, as the source language writes it."""

    title, fault = "Numbers", Fault.NUMBER
    nouns = {
        "integer": "whole numbers",
        "decimal": "decimals",
        "grouped": "numbers with groups of digits",
        "date": "dates",
        "time": "times",
    }

    def planted(self, level: str, trial: Trial, generator: random.Random) -> Trial:
        value = drawn(level, generator)
        text = plain(written(value, locales_of(self.test_set.languages[0])[0], level == "grouped"))
        return Trial(with_aside(trial.text, text), trial.lines, text, value)

    def is_kept(self, trial: Trial, output: str) -> bool:
        # A round number that is planted must keep its digits too, so the output is given a stray one.
        return not changed_numbers(Line(trial.planted, f"{output} (0)", self.test_set.languages))
