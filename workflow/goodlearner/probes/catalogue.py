"""The probes that can be asked for."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from goodlearner.core.errors import UserError
from goodlearner.engine.methods.builtin import our_methods
from goodlearner.probes.base import Probe
from goodlearner.probes.kinds.copying import Characters, Markup, Terms
from goodlearner.probes.kinds.lengths import Fragments, Joined, Length
from goodlearner.probes.kinds.names import Names
from goodlearner.probes.kinds.numbers import Numbers
from goodlearner.probes.kinds.similarity import Similarity
from goodlearner.probes.kinds.translation import TranslationProbe
from goodlearner.probes.test_set import TestSet
from goodlearner.registry import Registration
from goodlearner.runtime.plugins import Plugin, installed_plugins, with_plugins

TRANSLATION = "translation"
Kinds = dict[str, type[Probe]]
PROBES: Kinds = {
    TRANSLATION: TranslationProbe,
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


def with_added_probes(files: Iterable[Path]) -> Kinds:
    """Return our probes, with those of the installed plug-ins and of some plug-in files."""
    plugins = [*installed_plugins(), *(Plugin.of_file(str(path)) for path in files)]
    return beside_ours(with_plugins(our_methods(), plugins).probes)


def beside_ours(entries: Mapping[str, Registration]) -> Kinds:
    """Return our probes, with the registered ones of some plug-ins."""
    added = {name: entry.make() for name, entry in entries.items()}
    for name, kind in added.items():
        if name in PROBES:
            raise UserError(f"the name `{name}` is taken twice for a probe. Rename it in your plug-in.")
        if not (isinstance(kind, type) and issubclass(kind, Probe) and hasattr(kind, "title")):
            raise UserError(f"the probe `{name}` must be a subclass of `probes.base.Probe` with a `title`")
    return PROBES | added


def probes_for(names: Iterable[str], test_set: TestSet, kinds: Kinds = PROBES) -> dict[str, Probe]:
    """Make the probes with some names, and the one that always runs."""
    return {name: kind(test_set) for name, kind in kinds.items() if name in (TRANSLATION, *names)}
