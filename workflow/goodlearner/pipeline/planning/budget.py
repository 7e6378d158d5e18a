"""`goodlearner plan --hours`: the targets and seeds that judge the most claims within a budget."""

import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, count, islice

from goodlearner.core.descriptions.steps import lineage
from goodlearner.pipeline.planning.plan import Plan
from goodlearner.pipeline.planning.prices import Price, cores_for, in_words, price_of, total
from goodlearner.studies.claims import CLAIMS

FEWEST_SEEDS, MOST_SEEDS = 3, 20  # with two, an interval is too wide to decide anything
MOST_COMBINED = 10  # goals, of which every combination is priced
Goals = dict[str, Sequence[str]]  # the targets of each


@dataclass(frozen=True)
class Choice:
    goals: Sequence[str]
    targets: list[str]
    seeds: list[int]
    price: Price


class Budget:
    def __init__(self, plan: Plan, hours: float | None, disk: float | None) -> None:
        self.plan = plan
        self.limit = Price(3600 * (hours or math.inf) * cores_for(plan), disk or math.inf)
        self.lacking = cache(self.prices_of)
        asked = [each.target.name for each in plan.checked_request()]
        self.claims: Goals = {claim.name: claim.targets for claim in CLAIMS if {*claim.targets} <= {*asked}}
        self.goals: Goals = self.claims or {name: [name] for name in asked}

    def prices_of(self, target: str, seed: int) -> dict[str, Price]:
        steps = lineage(self.plan.configured_targets[target].steps_for(seed).values())
        return {
            folder: price_of(each, self.plan)
            for folder, each in steps.items()
            if not self.plan.is_finished(each)
        }

    def choice(self, goals: Sequence[str], seeds: int) -> Choice:
        """Price some goals on a number of seeds, of which the config's own come first."""
        own = self.plan.config.general.seeds
        chosen = [*own, *islice(count(max(own) + 1), seeds)][:seeds]
        targets = list(dict.fromkeys(target for goal in goals for target in self.goals[goal]))
        prices = {
            folder: price
            for target in targets
            for seed in chosen
            for folder, price in self.lacking(target, seed).items()
        }
        return Choice(goals, targets, chosen, total(prices.values()))

    def load(self, choice: Choice) -> tuple[float, float]:
        """Return the largest share that a choice takes of the time or the disk, and then its seconds."""
        return max(
            choice.price.seconds / self.limit.seconds, choice.price.disk / self.limit.disk
        ), choice.price.seconds

    def lightest(self, choices: Iterable[Choice]) -> Choice:
        return min(choices, key=self.load)

    def best(self) -> Choice | None:
        """Return the choice with the most goals that fit, and among those the most seeds."""
        alone = sorted(self.goals, key=lambda goal: self.load(self.choice([goal], FEWEST_SEEDS)))
        best = None
        for size in range(1, len(alone) + 1):
            groups = combinations(alone, size) if len(alone) <= MOST_COMBINED else [tuple(alone[:size])]
            if self.load(choice := self.lightest(self.choice(each, FEWEST_SEEDS) for each in groups))[0] > 1:
                break
            best = choice
        while best and len(best.seeds) < MOST_SEEDS:
            if self.load(more := self.choice(best.goals, len(best.seeds) + 1))[0] > 1:
                break
            best = more
        return best

    def command(self, choice: Choice, options: Sequence[str], entries: Sequence[str]) -> str:
        others = [entry for entry in entries if not entry.startswith("seeds=")]
        seeds = f"seeds=[{','.join(map(str, choice.seeds))}]"
        report = ["report"] if self.claims else []
        return shlex.join(
            ["goodlearner", "run", *choice.targets, *report, *options, "--config", *others, seeds]
        )

    def text(self, options: Sequence[str], entries: Sequence[str]) -> str:
        """Describe the best choice, with its command.

        That repeats the user's `options` and `--config` `entries`.
        """
        fitting = self.best()
        choice = fitting or self.lightest(self.choice([goal], FEWEST_SEEDS) for goal in self.goals)
        verb = "judge" if self.claims else "make"
        deed = f"{verb} {', '.join(sorted(choice.goals))} on {len(choice.seeds)} seeds"
        opening = (
            f"Within that you can {deed}. It" if fitting else f"Nothing fits. The least is to {deed}, which"
        )
        return "\n".join(
            [
                f"{opening} takes {in_words(choice.price, self.plan)}:\n",
                f"    {self.command(choice, options, entries)}\n",
                *(f"Missing: {problem}" for problem in self.plan.obstacles),
            ]
        ).rstrip()
