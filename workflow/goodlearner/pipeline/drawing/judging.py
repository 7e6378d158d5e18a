"""The verdicts on a results folder: each claim on its own corpus, and perhaps on a second one."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Final

from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.files import Json
from goodlearner.pipeline.swept import Swept
from goodlearner.pipeline.targets import Product
from goodlearner.studies.claims import CLAIMS
from goodlearner.studies.claims.verdicts import Claim, Ruling, judge, on_published_values
from goodlearner.studies.second_opinion import PREFIX

NOT_RUN: Final = "not run"
BUILT_IN = ("software", "django", "multi30k", "opus")


def ruling(claim: Claim, computed: dict[str, Product]) -> Ruling:
    if lacking := [target for target in claim.targets if target not in computed]:
        return Ruling(NOT_RUN, f"It needs {' and '.join(lacking)}.")
    needed = [computed[target] for target in claim.targets]
    for swept in (each for each in needed if isinstance(each, Swept) and each.varied):
        made = f"{swept.target.name} was made under a sweep of `{swept.varied[0]}`"
        return Ruling(NOT_RUN, f"{made}. A claim needs one setting.")
    if any(
        a.seeds != b.seeds or (a.study == b.study and a.settings != b.settings) for a, b in pairwise(needed)
    ):
        return Ruling(NOT_RUN, f"{' and '.join(claim.targets)} were made under different configs.")
    seeds = [[(each.settings, each.summaries(seed)) for each in needed] for seed in needed[0].steps_by_seed]
    return judge(claim, seeds)


def corpus_behind(products: list[Product]) -> str:
    """The parts of a built-in corpus, such as `software-de` and `software-zh`, count as one."""
    names = {
        "strings" if any(step.parts(Strings)) else step.name
        for product in products
        for step in product.lineage.values()
        if isinstance(step, Cleaned)
    }
    stems = {name: name.partition("-")[0] for name in names}
    return " and ".join(sorted({stem if stem in BUILT_IN else name for name, stem in stems.items()}))


@dataclass(frozen=True)
class Opinion:
    targets: tuple[str, ...]
    row: Json  # of claims.csv


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    opinions: list[Opinion]

    @property
    def published(self) -> str:
        return on_published_values(self.claim)

    @property
    def disagreement(self) -> str:
        rows = [each.row for each in self.opinions if each.row["verdict"] != NOT_RUN]
        if len({row["verdict"] for row in rows}) < 2:
            return ""
        return (
            f"The corpora disagree: {', but '.join(row['verdict'] + ' on ' + row['corpus'] for row in rows)}."
        )


def opinion(claim: Claim, everything: dict[str, Product], computed: dict[str, Product]) -> Opinion:
    verdict, evidence, open_because = ruling(claim, computed)
    needed = [everything[target] for target in claim.targets]
    row = {
        "claim": claim.name,
        "verdict": verdict,
        "evidence": evidence,
        "corpus": corpus_behind(needed),
        "provisional": str(verdict != NOT_RUN and len(needed[0].seeds) == 1).lower(),
        "open_because": open_because,
    }
    return Opinion(claim.targets, row)


def judgements(everything: dict[str, Product], computed: dict[str, Product]) -> list[Judgement]:
    """A second opinion appears only once it is computed."""
    found = []
    for claim in CLAIMS:
        second = replace(claim, targets=tuple(PREFIX + target for target in claim.targets))
        claims = [claim, second] if computed.keys() >= set(second.targets) else [claim]
        found.append(Judgement(claim, [opinion(each, everything, computed) for each in claims]))
    return found
