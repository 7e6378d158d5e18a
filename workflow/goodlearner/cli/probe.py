"""`goodlearner probe`: the thesis's faults in anyone's translator, with no config and no training."""

import re
import sys
from collections.abc import Sequence
from enum import IntEnum
from functools import partial
from itertools import chain
from pathlib import Path

from goodlearner.cli.bars import shown
from goodlearner.core.errors import ERROR, UserError, nearest
from goodlearner.core.files import Json, atomically
from goodlearner.core.translator import SystemFault, Translator
from goodlearner.probes.catalogue import PROBES, probes_for
from goodlearner.probes.examination import Examination
from goodlearner.probes.material import Material
from goodlearner.probes.page import long_rows, summary_text, verdict_on, write_probes_page
from goodlearner.probes.systems.exchange import Awaited
from goodlearner.probes.systems.memory import FOLDER, Memory
from goodlearner.report.tables import write_csv


class Status(IntEnum):
    """Of the process. Without a flag that asks for a gate, only a failure counts."""

    PASSED, FAILED, FOUND, UNTESTED = 0, 1, 3, 4

    def code(self, is_gate: bool) -> int:
        return self if is_gate or self is Status.FAILED else Status.PASSED


STATUSES = {"passed": Status.PASSED, "findings": Status.FOUND, "too little evidence": Status.UNTESTED}


def demanded_probes(only: Sequence[str], material: Material) -> list[str]:
    asked = [name.strip() for name in chain(*(each.split(",") for each in only))]
    if unknown := [name for name in asked if name not in PROBES]:
        raise UserError(f"there is no probe `{unknown[0]}`. {nearest(unknown[0], PROBES)}")
    if "terms" in asked and not material.glossary:
        raise UserError("the probe `terms` needs `--glossary`")
    if ("similarity" in asked or material.likeness) and not (material.references and material.likeness):
        raise UserError("the probe `similarity` needs both `--training` and `--reference`")
    return asked


def results_folder(directory: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w.+-]{0,59}", name):
        raise UserError("`--name` needs a short name without spaces or slashes")
    return directory / "results" / name


def write_outcomes(outcomes: dict[str, Json], results: Path, seed: int) -> None:
    """An earlier run's files must not pass for this one's."""
    table, page = results / "probes.csv", results / "probes.html"
    if not outcomes:
        table.unlink(missing_ok=True)
        page.unlink(missing_ok=True)
        return
    results.mkdir(parents=True, exist_ok=True)
    print(summary_text(outcomes))
    with atomically(table) as unfinished:
        write_csv(unfinished, long_rows(outcomes, seed))
    write_probes_page(page, outcomes)
    print(f"Plots and examples: {page}\nNumbers: {table}")


def probe(
    translators: Sequence[Translator],
    material: Material,
    demanded: list[str],
    results: Path,
    max_words: int | None,
    fresh: bool,
) -> Status:
    """A system that fails does not stop the others."""
    outcomes: dict[str, Json] = {}
    statuses, probes = set(), probes_for(demanded or PROBES, material)
    for translator in translators:
        try:
            memory, progress = (
                Memory(translator, results.parent / FOLDER, fresh),
                partial(shown, translator.name),
            )
            outcome = Examination(memory, material, probes, progress, max_words, demanded).run()
            outcomes[translator.name] = outcome
            statuses.add(STATUSES[verdict_on(outcome)])
        except Awaited as turn:
            print(f"{turn}\n  Verdict: too little evidence.\n")
            statuses.add(Status.UNTESTED)
        except SystemFault as fault:
            print(f"{ERROR}{fault}", file=sys.stderr)
            statuses.add(Status.FAILED)
    write_outcomes(outcomes, results, material.seed)
    return min(statuses - {Status.PASSED}, default=Status.PASSED)
