"""The probes that can be asked for."""

from collections.abc import Iterable

from goodlearner.probes.base import Probe
from goodlearner.probes.kinds.copying import Characters, Markup, Terms
from goodlearner.probes.kinds.lengths import Fragments, Joined, Length
from goodlearner.probes.kinds.names import Names
from goodlearner.probes.kinds.numbers import Numbers
from goodlearner.probes.kinds.similarity import Similarity
from goodlearner.probes.kinds.translation import Translation
from goodlearner.probes.material import Material

TRANSLATION = "translation"
PROBES: dict[str, type[Probe]] = {
    TRANSLATION: Translation,
    "length": Length,
    "joined": Joined,
    "fragments": Fragments,
    "names": Names,
    "similarity": Similarity,
    "numbers": Numbers,
    "markup": Markup,
    "characters": Characters,
    "terms": Terms,
}


def probes_for(names: Iterable[str], material: Material) -> dict[str, Probe]:
    return {name: kind(material) for name, kind in PROBES.items() if name in (TRANSLATION, *names)}
