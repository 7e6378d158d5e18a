"""The verdicts on a results folder: each claim on its own corpus, and perhaps on a second one."""

from dataclasses import dataclass, replace
from itertools import pairwise

from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.files import Json
from goodlearner.pipeline.swept import Swept
from goodlearner.pipeline.targets import Product
from goodlearner.studies.claims import CLAIMS
from goodlearner.studies.claims.verdicts import Claim, judge, on_published_values
from goodlearner.studies.second_opinion import PREFIX

NOT_RUN = "not run"
BUILT_IN = ("software", "django", "multi30k", "opus")


def verdict(claim: Claim, computed: dict[str, Product]) -> Json:
    if lacking := [target for target in claim.targets if target not in computed]:
        return {"claim": claim.name, "verdict": NOT_RUN, "evidence": f"It needs {' and '.join(lacking)}."}
    needed = [computed[target] for target in claim.targets]
    for swept in (each for each in needed if isinstance(each, Swept) and each.varied):
        evidence = (
            f"{swept.target.name} was made under a sweep of `{swept.varied[0]}`. A claim needs one setting."
        )
        return {"claim": claim.name, "verdict": NOT_RUN, "evidence": evidence}
    if any(
        a.seeds != b.seeds or (a.study == b.study and a.settings != b.settings) for a, b in pairwise(needed)
    ):
        evidence = f"{' and '.join(claim.targets)} were made under different configs."
        return {"claim": claim.name, "verdict": NOT_RUN, "evidence": evidence}
    seeds = [[(each.settings, each.summaries(seed)) for each in needed] for seed in needed[0].steps_by_seed]
    return dict(zip(("claim", "verdict", "evidence"), (claim.name, *judge(claim, seeds)), strict=True))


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
    row, needed = verdict(claim, computed), [everything[target] for target in claim.targets]
    is_provisional = row["verdict"] != NOT_RUN and len(needed[0].seeds) == 1
    return Opinion(
        claim.targets, row | {"corpus": corpus_behind(needed), "provisional": str(is_provisional).lower()}
    )


def judgements(everything: dict[str, Product], computed: dict[str, Product]) -> list[Judgement]:
    """A second opinion appears only once it is computed."""
    found = []
    for claim in CLAIMS:
        second = replace(claim, targets=tuple(PREFIX + target for target in claim.targets))
        claims = [claim, second] if computed.keys() >= set(second.targets) else [claim]
        found.append(Judgement(claim, [opinion(each, everything, computed) for each in claims]))
    return found
