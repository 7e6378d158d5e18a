"""Tables 6.3 and 6.4: people judge three systems without knowing which is which."""

import random
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import combinations

from pydantic import InstanceOf, PositiveInt, field_validator

from goodlearner.config.corpora import NamedFile
from goodlearner.config.section import Section, Seeds
from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import UserError
from goodlearner.core.files import short_hash
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.judgements import MARKS, read_sheet
from goodlearner.report.views import Sheet, Table
from goodlearner.studies import modular_translation as modular
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

CORPUS_INDEX = {"table_6_3": 0, "table_6_4": 1}  # German and Chinese, in the thesis
PLAIN = modular.Variant(modular.MANY_TO_ONE)


class Settings(Section):
    modular_translation: InstanceOf[modular.Settings]
    seeds: Seeds = [1]  # one set of models is judged, however many others there are
    sentences: PositiveInt
    table_6_3: list[NamedFile] = []
    table_6_4: list[NamedFile] = []

    @field_validator("table_6_3", "table_6_4")
    @classmethod
    def each_sheet_once(cls, sheets: list[File]) -> list[File]:
        for first, second in combinations(sheets, 2):
            if first.identity == second.identity:
                which = (
                    first.path if first.path == second.path else f"{first.path} and its copy {second.path}"
                )
                raise ValueError(f"one sheet is listed twice, and would count twice: {which}")
        return sheets

    @property
    def judged(self) -> modular.Variant:
        """The modular system that people judge, as in row 8 of Table 6.1: the first controller on the last
        blocks.
        """
        grid = self.modular_translation
        return modular.Variant(modular.MANY_TO_ONE, grid.controllers[0], grid.blocks[-1])


def systems(table: str, settings: Settings, seed: int) -> Steps:
    grid = settings.modular_translation
    direction = grid.direction(modular.MANY_TO_ONE, seed)
    bilingual = direction.evaluation(direction.bilingual(grid.multilingual.corpora[CORPUS_INDEX[table]]))
    others = modular.for_choosing(modular.candidates(grid, [PLAIN, settings.judged], seed))
    return others | {("translations", "bilingual"): bilingual}


def blind_rows(table: str, settings: Settings, summaries: Summaries) -> Iterator[tuple[str, str, str, str]]:
    """Yield the id, system, source and translation of each row to judge.

    An id is a hash that includes the translation, so a sheet for other models is noticed.
    """
    grid = settings.modular_translation
    test = grid.direction(modular.MANY_TO_ONE).test_name(grid.multilingual.corpora[CORPUS_INDEX[table]])
    keys = {
        "bilingual": "bilingual",
        "multilingual": (PLAIN, None),
        "modular": modular.chosen(grid, summaries, settings.judged),
    }
    scored = {system: Scored.of(summaries["translations", key], test) for system, key in keys.items()}
    generator, sources = random.Random(table), scored["bilingual"]["source"]
    for line in generator.sample(range(len(sources)), len(sources))[: settings.sentences]:
        for system in generator.sample(list(scored), len(scored)):
            output = scored[system]["output"][line]
            yield f"t{short_hash([line, system, sources[line], output])}", system, sources[line], output


def sheet_or_tally(table: str, settings: Settings, summaries: Summaries) -> Rows:
    rows = list(blind_rows(table, settings, summaries))
    if not getattr(settings, table):
        return [({"id": id, "source": source}, {"translation": output}) for id, _, source, output in rows]
    system_of = {id: system for id, system, _, _ in rows}
    counts: Counter[tuple[str, str]] = Counter()
    for file in getattr(settings, table):
        verdicts = read_sheet(file)
        if not verdicts:
            raise UserError(f"{file.path} has no judgements yet")
        if unknown := sorted(verdicts.keys() - system_of.keys()):
            raise UserError(
                f"{file.path}: the id {unknown[0]!r} is from another table's sheet, or other models"
            )
        counts.update((system_of[id], verdict) for id, verdict in verdicts.items())
    names = ("bilingual", "multilingual", "modular")
    return [({"system": system}, {verdict: counts[system, verdict] for verdict in MARKS}) for system in names]


def view(table: str, settings: Settings) -> Table | Sheet:
    return Table(("system",), ("metric",)) if getattr(settings, table) else Sheet()


STUDY = Study(
    Settings,
    [
        Target(
            name,
            "human judgements",
            partial(systems, name),
            partial(sheet_or_tally, name),
            partial(view, name),
            in_groups=False,
        )
        for name in CORPUS_INDEX
    ],
    builds_on="modular_translation",
)
