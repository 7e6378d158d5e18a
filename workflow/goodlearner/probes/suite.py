"""The test set, the probes and the encoder that every system of one run is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from goodlearner.core.errors import UserError, nearest
from goodlearner.core.translator import Translator
from goodlearner.probes.base import Probe
from goodlearner.probes.catalogue import PROBES, Kinds, probes_for
from goodlearner.probes.meaning.encoder import SentenceEncoder
from goodlearner.probes.progress import Progress, quietly
from goodlearner.probes.runner import ProbeRunner
from goodlearner.probes.systems.cache import TranslationCache
from goodlearner.probes.systems.finished import FinishedTranslation
from goodlearner.probes.test_set import TestSet


def demanded_probes(only: Sequence[str], test_set: TestSet, kinds: Kinds) -> list[str]:
    """Return the probes that a user has named, with or without commas, if the test set can serve them."""
    asked = [name.strip() for name in chain(*(each.split(",") for each in only))]
    if unknown := [name for name in asked if name not in kinds]:
        raise UserError(f"there is no probe `{unknown[0]}`. {nearest(unknown[0], kinds)}")
    if "terms" in asked and not test_set.glossary:
        raise UserError("the probe `terms` needs `--glossary`")
    if ("similarity" in asked or test_set.likeness) and not (test_set.references and test_set.likeness):
        raise UserError("the probe `similarity` needs both `--training` and `--reference`")
    return asked


@dataclass(frozen=True)
class Suite:
    test_set: TestSet
    demanded: Sequence[str] = ()  # the probes to run; by default all
    kinds: Kinds = field(default_factory=lambda: PROBES)
    encoder: SentenceEncoder | None = None
    cache: Path | None = None  # the folder that keeps the translations of a system that can be known again
    fresh: bool = False  # translates again what that folder has
    max_words: int | None = None  # for the remedy
    progress: Callable[[str], Progress] = lambda name: quietly  # from a system's name

    def probes(self) -> dict[str, Probe]:
        return probes_for(self.demanded or self.kinds, self.test_set, self.kinds)

    def runner(self, translator: Translator, rival: Translator | None = None) -> ProbeRunner:
        """Return the runner for one system. With a `rival`, it gets only the inputs that both can answer."""
        return ProbeRunner(
            TranslationCache(translator, self.cache, self.fresh),
            self.test_set,
            self.probes(),
            self.progress(translator.name),
            self.max_words,
            self.demanded,
            self.encoder,
            only_own_sentences=any(isinstance(each, FinishedTranslation) for each in (translator, rival)),
            is_compared=rival is not None,
        )
