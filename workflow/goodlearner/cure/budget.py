"""Shares a cure's minutes out between translating, training and judging.

The amounts of text follow from the minutes alone, and never from the machine's speed. So only the number of
updates has to be given to repeat a cure exactly.
"""

import time
from dataclasses import dataclass, field

from goodlearner.cure.training_examples import SENTENCES
from goodlearner.probes.test_set import JOINED

TAUGHT_A_MINUTE, FEWEST_TAUGHT, MOST_TAUGHT = 60, 192, 10_000  # lines that the model translates to learn from
JUDGED_A_MINUTE, FEWEST_JUDGED = 4, 48  # lines
REPLAYED = 96  # lines in each language that is kept
PASSES, MOST_UPDATES = 12, 5000  # over the text; more would only overfit it
LEAST_TRAINING = 0.55  # of the minutes; over half, since the time of an update is only estimated
SLOWER = 1.3  # times its parent's time for the probes, since a cured model says all of a long input


@dataclass(frozen=True)
class TimeBudget:
    minutes: float
    started: float = field(default_factory=time.monotonic)

    @property
    def spent(self) -> float:
        """The seconds since the command began."""
        return time.monotonic() - self.started

    @property
    def taught_lines(self) -> int:
        return min(MOST_TAUGHT, max(FEWEST_TAUGHT, int(TAUGHT_A_MINUTE * self.minutes)))

    @property
    def judged_lines(self) -> int:
        passages = int(JUDGED_A_MINUTE * self.minutes) // JOINED[-1]
        return max(FEWEST_JUDGED, passages * JOINED[-1])

    def training_seconds(self, still_needed: float) -> float:
        """Return the time for training, if other work still needs so many seconds."""
        return max(LEAST_TRAINING * 60 * self.minutes, 60 * self.minutes - self.spent - still_needed)

    def overrun(self, still_needed: float) -> str:
        """Say so if the minutes cannot be kept to within a tenth, with half of them for training."""
        total = (self.spent + still_needed + self.training_seconds(still_needed)) / 60
        if total <= 1.1 * self.minutes:
            return ""
        return (
            f"this cure will take about {total:.1f} minutes, not {self.minutes:g}. Training gets over half "
            f"of `--minutes`, and other work takes {total - LEAST_TRAINING * self.minutes:.1f} here."
        )


def most_updates(lines: int) -> int:
    return min(MOST_UPDATES, PASSES * lines // SENTENCES)
