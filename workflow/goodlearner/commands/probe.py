"""`goodlearner probe`: the thesis's faults in anyone's translator, with no config and no training."""

import re
import sys
import time
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import get_args

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from goodlearner.config.corpora import local_file
from goodlearner.config.messages import nearest
from goodlearner.corpora.reading import plain_lines
from goodlearner.descriptions.languages import standard
from goodlearner.descriptions.systems import ProbeName
from goodlearner.errors import ERROR, UserError, warn
from goodlearner.files import Json, atomically
from goodlearner.probes.examination import Examination
from goodlearner.probes.likeness import highest_cosines
from goodlearner.probes.material import Material
from goodlearner.probes.page import long_rows, summary_text, write_probes_page
from goodlearner.report.tables import write_csv
from goodlearner.systems.base import SystemFault, Translator
from goodlearner.systems.exchange import Awaited
from goodlearner.systems.memory import Memory
from goodlearner.systems.splitting import word_count

TRANSLATIONS = ".translations"
MOST_WORDS = 2000  # in a line
PLAIN_REPORT_SECONDS = 20
FAILED, FOUND = 1, 3  # exit statuses


def lines_of(path: Path) -> list[str]:
    try:
        lines = list(plain_lines(local_file(str(path))))
    except ValueError as error:
        raise UserError(str(error)) from None
    while lines and not lines[-1]:
        lines.pop()
    return lines


def read_material(
    source: Path,
    reference: Path | None,
    training: Path | None,
    languages: Sequence[str],
    limit: int | None,
    seed: int,
) -> Material:
    sources, references = lines_of(source), lines_of(reference) if reference else None
    if references is not None and len(references) != len(sources):
        raise UserError(f"{source} has {len(sources)} lines, but {reference} has {len(references)}")
    if not (kept := [line for line, text in enumerate(sources[:limit]) if text]):
        raise UserError(f"{source} has no text")
    for line in kept:
        if word_count(sources[line]) > MOST_WORDS:
            raise UserError(
                f"{source}, line {line + 1}: over {MOST_WORDS:,} words. Give one sentence a line."
            )
        if references is not None and not references[line]:
            raise UserError(f"{reference}, line {line + 1}: the reference is empty")
    sources = [sources[line] for line in kept]
    if training and not training.is_file():
        raise UserError(f"there is no file {training}")
    likeness = highest_cosines(sources, plain_lines(local_file(str(training)))) if training else None
    spoken = standard(languages[0]), standard(languages[1])
    return Material(sources, references and [references[line] for line in kept], spoken, seed, likeness)


def chosen_probes(only: Sequence[str], has_reference: bool, has_training: bool) -> list[str]:
    known, asked = get_args(ProbeName), [name.strip() for name in chain(*(each.split(",") for each in only))]
    for name in (name for name in asked if name not in known):
        raise UserError(f"there is no probe `{name}`. {nearest(name, known)}")
    if ("similarity" in asked or has_training) and not (has_reference and has_training):
        raise UserError("the probe `similarity` needs both `--training` and `--reference`")
    return [name for name in known if name in asked or not asked]


def prompts_for(names: Sequence[str], prompts: Sequence[str]) -> list[str | None]:
    """One prompt is for the Hugging Face models or, in a run without any, for the commands and files."""
    if len(prompts) > 1 and len(prompts) != len(names):
        raise UserError("give `--prompt` once, or once for each system; '{text}' is no prompt")
    if len(prompts) != 1:
        return [*prompts] or [None] * len(names)
    has_model = any(name.startswith("hf:") for name in names)
    return [prompts[0] if name.startswith("hf:") or not has_model else None for name in names]


def with_progress(memory: Memory, lines: list[str], purpose: str) -> None:
    title, console = f"{memory.translator.name}, {purpose}", Console(stderr=True)
    columns = (
        TextColumn("{task.description:.60}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, reported = bar.add_task(title, total=len(lines)), time.monotonic()

        def advance() -> None:
            nonlocal reported
            bar.advance(task)
            if not console.is_terminal and time.monotonic() > reported + PLAIN_REPORT_SECONDS:
                print(f"{title}: {bar.tasks[0].completed:.0f} of {len(lines)}", file=sys.stderr, flush=True)
                reported = time.monotonic()

        if not console.is_terminal:
            print(f"{title}: translating {len(lines)} inputs", file=sys.stderr, flush=True)
        memory.translate(lines, advance)


def results_folder(directory: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w.+-]{0,59}", name):
        raise UserError("`--name` needs a short name without spaces or slashes")
    return directory / "results" / name


def probe(
    translators: Sequence[Translator],
    material: Material,
    probes: list[str],
    results: Path,
    max_words: int | None,
    fresh: bool,
) -> tuple[bool, bool]:
    """Whether a system failed, and whether one has a finding. A failure does not stop the others."""
    outcomes: dict[str, Json] = {}
    has_failed = False
    if len(material.sources) < 48:
        warn(f"{len(material.sources)} sentences are few, so a fault may go unnoticed. About 200 are enough.")
    for translator in translators:
        try:
            memory = Memory(translator, results.parent / TRANSLATIONS, fresh)
            outcomes[translator.name] = Examination(memory, material, probes, with_progress, max_words).run()
        except Awaited as turn:
            print(turn, end="\n\n")
        except SystemFault as fault:
            print(f"{ERROR}{fault}\nWhat it had finished is kept for the next run.", file=sys.stderr)
            has_failed = True
    if outcomes:
        results.mkdir(parents=True, exist_ok=True)
        print(summary_text(outcomes))
        with atomically(results / "probes.csv") as partial:
            write_csv(partial, long_rows(outcomes, material.seed))
        write_probes_page(results / "probes.html", outcomes)
        print(f"Plots and examples: {results / 'probes.html'}\nNumbers: {results / 'probes.csv'}")
    return has_failed, any(outcome["findings"] for outcome in outcomes.values())
