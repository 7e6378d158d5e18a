"""Collects the verdicts on a results folder: each claim on its own corpus, and perhaps on a second one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Final

from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.files import Json
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.swept import SweptTarget
from goodlearner.studies.claims import CLAIMS
from goodlearner.studies.claims.verdicts import Claim, Part, Ruling, judge, judge_whole, on_published_values
from goodlearner.studies.second_opinion import PREFIX

NOT_RUN: Final = "not run"
BUILT_IN = ("software", "django", "multi30k", "opus", "europarl")
ConfiguredTargets = Mapping[str, ConfiguredTarget]


def ruling_on(part: Part, computed: ConfiguredTargets) -> Ruling:
    if lacking := [target for target in part.targets if target not in computed]:
        return Ruling(NOT_RUN, f"It needs {' and '.join(lacking)}.")
    needed = [computed[target] for target in part.targets]
    for swept in (each for each in needed if isinstance(each, SweptTarget) and each.varied):
        made = f"{swept.target.name} was made under a sweep of `{swept.varied[0]}`"
        return Ruling(NOT_RUN, f"{made}. A claim needs one setting.")
    if any(
        a.seeds != b.seeds or (a.study == b.study and a.settings != b.settings) for a, b in pairwise(needed)
    ):
        return Ruling(NOT_RUN, f"{' and '.join(part.targets)} were made under different configs.")
    seeds = [[(each.settings, each.summaries(seed)) for each in needed] for seed in needed[0].steps_by_seed]
    return judge(part, seeds)


def corpus_behind(configured_targets: Iterable[ConfiguredTarget]) -> str:
    """Name the corpora. Parts of a built-in one, such as `software-de` and `software-zh`, count as one."""
    names = {
        "strings" if any(step.parts(Strings)) else step.name
        for configured in configured_targets
        for step in configured.lineage.values()
        if isinstance(step, Cleaned)
    }
    stems = {name: name.partition("-")[0] for name in names}
    return " and ".join(sorted({stem if stem in BUILT_IN else name for name, stem in stems.items()}))


@dataclass(frozen=True)
class Opinion:
    """The ruling on one part of a claim, or on the claim as a whole, from the results of some targets."""

    claim: Claim
    part: Part | None  # None for a claim of several parts as a whole
    ruling: Ruling
    configured_targets: list[ConfiguredTarget]

    @property
    def letter(self) -> str:
        return self.part.letter if self.part else ""

    @property
    def kind(self) -> str:
        return self.part.kind if self.part else "thesis"

    @property
    def decides_the_claim(self) -> bool:
        return (self.letter, self.kind) == ("", "thesis")

    @property
    def corpus(self) -> str:
        return corpus_behind(self.configured_targets)

    @property
    def targets(self) -> list[str]:
        return [configured.target.name for configured in self.configured_targets]

    @property
    def is_provisional(self) -> bool:
        return self.ruling.verdict != NOT_RUN and any(
            len(each.seeds) == 1 for each in self.configured_targets
        )

    @property
    def published(self) -> str:
        return on_published_values(self.part) if self.part and self.part.kind == "thesis" else ""

    @property
    def row(self) -> Json:
        """Its row of claims.csv."""
        return {
            "claim": self.claim.name,
            "verdict": self.ruling.verdict,
            "evidence": self.ruling.evidence,
            "corpus": self.corpus,
            "provisional": str(self.is_provisional).lower(),
            "open_because": self.ruling.open_because,
            "part": self.letter,
            "kind": self.kind,
        }


def opinions_on(claim: Claim, everything: ConfiguredTargets, computed: ConfiguredTargets) -> list[Opinion]:
    """Return the opinion on the claim as a whole, and then those on its parts and its controls."""
    found = [
        Opinion(claim, part, ruling_on(part, computed), [everything[target] for target in part.targets])
        for part in claim.parts
    ]
    if len(claim.deciding) == 1:
        return found
    whole = judge_whole({each.letter: each.ruling for each in found if each.kind == "thesis"})
    return [Opinion(claim, None, whole, [everything[target] for target in claim.targets]), *found]


def second_opinions_on(claim: Claim, computed: ConfiguredTargets) -> Iterator[Opinion]:
    """Yield the opinions from a second corpus. The claim as a whole gets one only if all its parts do."""
    again = (replace(part, targets=tuple(PREFIX + each for each in part.targets)) for part in claim.parts)
    second = replace(claim, parts=[part for part in again if computed.keys() >= set(part.targets)])
    if not second.parts:
        return
    judged = [each for each in opinions_on(second, computed, computed) if each.ruling.verdict != NOT_RUN]
    is_whole = sum(each.part in second.deciding for each in judged) == len(claim.deciding)
    yield from (each for each in judged if is_whole or not each.decides_the_claim)


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    opinions: list[Opinion]  # the first is that on the claim as a whole, from its own corpus

    @property
    def disagreement(self) -> str:
        """Say so if two corpora give different verdicts on the claim as a whole."""
        judged = [each for each in self.opinions if each.decides_the_claim and each.ruling.verdict != NOT_RUN]
        if len({each.ruling.verdict for each in judged}) < 2:
            return ""
        verdicts = (f"{each.ruling.verdict} on {each.corpus}" for each in judged)
        return f"The corpora disagree: {', but '.join(verdicts)}."


def judgements(everything: ConfiguredTargets, computed: ConfiguredTargets) -> list[Judgement]:
    return [
        Judgement(claim, [*opinions_on(claim, everything, computed), *second_opinions_on(claim, computed)])
        for claim in CLAIMS
    ]
