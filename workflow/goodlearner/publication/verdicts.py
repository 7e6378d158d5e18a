"""The published verdicts, which follow from the published statistics."""

from collections.abc import Collection

from goodlearner.core.files import Json
from goodlearner.pipeline.drawing.judging import NOT_RUN, Opinion, opinions_on, second_opinions_on
from goodlearner.publication.gallery import Gallery
from goodlearner.studies.claims import CLAIMS
from goodlearner.studies.claims.verdicts import Claim
from goodlearner.studies.second_opinion import PREFIX


def opinions(gallery: Gallery, claim: Claim) -> list[Opinion]:
    """Return the opinions on a claim. Those from the corpus that was chosen to decide it come first."""
    everything = {name: entry.configured for name, entry in gallery.entries.items()}
    published = {name: configured for name, configured in everything.items() if gallery.is_current(name)}
    if not everything.keys() >= set(claim.targets):
        return []
    first, second = opinions_on(claim, everything, published), list(second_opinions_on(claim, published))
    if claim.name in gallery.second_corpus_decides:
        return [*second, *(each for each in first if second and each.ruling.verdict != NOT_RUN)]
    return [*first, *second]


def rests_on(claim: Claim, targets: Collection[str]) -> bool:
    return any(target in targets or PREFIX + target in targets for target in claim.targets)


def verdict_rows(gallery: Gallery, claims: Collection[Claim] = CLAIMS) -> list[Json]:
    """Return the rows of the gallery's claims.csv, which has three more columns than a run's."""
    return [
        each.row
        | {
            "targets": " ".join(each.targets),
            "seeds": min(len(configured.seeds) for configured in each.configured_targets),
            "conditions": "; ".join(map(str, each.ruling.conditions)),
        }
        for claim in claims
        for each in opinions(gallery, claim)
    ]
