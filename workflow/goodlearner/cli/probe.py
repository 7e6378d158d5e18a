"""`goodlearner probe`: the thesis's faults in anyone's translator, with no config and no training."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import chain
from pathlib import Path

from goodlearner.cli.bars import shown
from goodlearner.core.errors import ERROR, UserError, nearest
from goodlearner.core.files import Json, atomically
from goodlearner.core.translator import SystemFault, Translator
from goodlearner.probes.base import Probe
from goodlearner.probes.catalogue import Kinds, probes_for
from goodlearner.probes.page import long_rows, summary_text, verdict_on, write_probes_page
from goodlearner.probes.runner import ProbeRunner
from goodlearner.probes.systems.cache import FOLDER, TranslationCache
from goodlearner.probes.systems.exchange import Awaited
from goodlearner.probes.test_set import TestSet
from goodlearner.report.tables import write_csv


class Status(IntEnum):
    """Of the process. Without a flag that asks for a gate, only a failure counts."""

    PASSED, FAILED, FOUND, UNTESTED = 0, 1, 3, 4

    def code(self, is_gate: bool) -> int:
        return self if is_gate or self is Status.FAILED else Status.PASSED


STATUSES = {"passed": Status.PASSED, "findings": Status.FOUND, "too little evidence": Status.UNTESTED}


def demanded_probes(only: Sequence[str], test_set: TestSet, kinds: Kinds) -> list[str]:
    asked = [name.strip() for name in chain(*(each.split(",") for each in only))]
    if unknown := [name for name in asked if name not in kinds]:
        raise UserError(f"there is no probe `{unknown[0]}`. {nearest(unknown[0], kinds)}")
    if "terms" in asked and not test_set.glossary:
        raise UserError("the probe `terms` needs `--glossary`")
    if ("similarity" in asked or test_set.likeness) and not (test_set.references and test_set.likeness):
        raise UserError("the probe `similarity` needs both `--training` and `--reference`")
    return asked


def results_folder(directory: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w.+-]{0,59}", name):
        raise UserError("`--name` needs a short name without spaces or slashes")
    return directory / "results" / name


@dataclass(frozen=True)
class Testing:
    """What every system of one command is given."""

    test_set: TestSet
    kinds: Kinds
    demanded: list[str]
    results: Path
    fresh: bool = False
    max_words: int | None = None

    def probes(self) -> dict[str, Probe]:
        return probes_for(self.demanded or self.kinds, self.test_set, self.kinds)

    def runner(self, translator: Translator) -> ProbeRunner:
        memory = TranslationCache(translator, self.results.parent / FOLDER, self.fresh)
        progress = partial(shown, translator.name)
        return ProbeRunner(memory, self.test_set, self.probes(), progress, self.max_words, self.demanded)


def write_outcomes(outcomes: dict[str, Json], testing: Testing) -> None:
    """An earlier run's files must not pass for this one's."""
    table, page = testing.results / "probes.csv", testing.results / "probes.html"
    if not outcomes:
        table.unlink(missing_ok=True)
        page.unlink(missing_ok=True)
        return
    testing.results.mkdir(parents=True, exist_ok=True)
    print(summary_text(outcomes))
    with atomically(table) as unfinished:
        write_csv(unfinished, long_rows(outcomes, testing.test_set.seed))
    write_probes_page(page, outcomes, testing.kinds)
    print(f"Plots and examples: {page}\nNumbers: {table}")


def probe(translators: Sequence[Translator], testing: Testing) -> Status:
    """A system that fails does not stop the others."""
    outcomes: dict[str, Json] = {}
    statuses = set()
    for translator in translators:
        try:
            outcomes[translator.name] = testing.runner(translator).run()
            statuses.add(STATUSES[verdict_on(outcomes[translator.name])])
        except Awaited as turn:
            print(f"{turn}\n  Verdict: too little evidence.\n")
            statuses.add(Status.UNTESTED)
        except SystemFault as fault:
            print(f"{ERROR}{fault}", file=sys.stderr)
            statuses.add(Status.FAILED)
    write_outcomes(outcomes, testing)
    return min(statuses - {Status.PASSED}, default=Status.PASSED)
