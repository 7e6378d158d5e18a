"""Section 5.3.3: does EWC keep high-resource languages while low-resource ones are learned?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any, Literal, get_args

from pydantic import PositiveFloat, PositiveInt, model_validator

from goodlearner.config.corpora import Parallel, Pretrained
from goodlearner.config.section import Grid, Section, with_updates
from goodlearner.core.descriptions.corpora import Cleaned, Encoded, Subwords, Vocabulary
from goodlearner.core.descriptions.data import CorpusStatistics, DatasetView
from goodlearner.core.descriptions.models import (
    Comet,
    Decoding,
    Evaluation,
    EwcSpec,
    Fisher,
    InitFrom,
    Model,
    Normalization,
    Penalty,
    Recipe,
)
from goodlearner.core.descriptions.steps import Step
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Table
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

METRICS = ("bleu", "chrf")


class Updates(Section):
    """The numbers of updates for the systems that train longer or shorter than the recipe says."""

    joint: PositiveInt | None = None  # on all corpora, or all high-resource ones
    low: PositiveInt | None = None  # on low-resource corpora alone
    fine_tuning: PositiveInt | None = None


class Settings(Section):
    high: Grid[Parallel]
    low: Grid[Parallel]
    subwords: Subwords
    recipe: Recipe
    updates: Updates
    strength: dict[Normalization, PositiveFloat]  # λ
    valid_size: PositiveInt | None = None  # of each corpus
    fisher_size: PositiveInt | None = None
    test_size: PositiveInt | None = None
    validate_new: bool = False  # each variant of EWC on the new languages alone, to choose one
    decoding: Decoding
    comet: dict[Literal["comet", "comet_qe"], Pretrained | None] = {}

    @model_validator(mode="after")
    def corpora_fit_together(self) -> "Settings":
        if set(self.high) & set(self.low):
            raise ValueError("no corpus can be both `high` and `low`")
        if not set.intersection(*(set(corpus.languages) for corpus in self.corpora)):
            raise ValueError("all `high` and `low` corpora must have one language in common")
        return self

    @property
    def corpora(self) -> list[Cleaned]:
        return [*self.high, *self.low]

    @property
    def pivot(self) -> str:
        shared = (each for each in self.high[0].languages if all(each in c.languages for c in self.corpora))
        return next(shared)

    def other_language(self, corpus: Cleaned) -> str:
        return next(language for language in corpus.languages if language != self.pivot)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The joint vocabulary, which holds the tokens and the tags of all languages from the start."""
        languages = sorted({language for corpus in self.corpora for language in corpus.languages})
        return Vocabulary.of(*self.corpora, subwords=self.subwords, tags=tuple(languages))


@dataclass(frozen=True)
class System:
    name: str
    model: Model
    tested_on: Sequence[Cleaned]
    tagged: bool


@dataclass(frozen=True)
class Direction:
    """All systems that translate from the shared language, or all that translate into it."""

    settings: Settings
    from_pivot: bool
    seed: int

    def text(self, corpus: Cleaned, split: str, tagged: bool, limit: int | None = None) -> DatasetView:
        languages = self.settings.pivot, self.settings.other_language(corpus)
        source, target = languages if self.from_pivot else reversed(languages)
        return DatasetView(
            Encoded.of(corpus, self.settings.vocabulary), split, source, target, limit=limit, tagged=tagged
        )

    def test_name(self, corpus: Cleaned) -> str:
        """Name a corpus's test set, such as `de-en`.

        Domains of one language pair are told apart by their corpus.
        """
        text, other = self.text(corpus, "test", False), self.settings.other_language
        has_twin = [other(each) for each in self.settings.corpora].count(other(corpus)) > 1
        direction = f"{text.source}-{text.target}"
        return f"{direction} {corpus.name}" if has_twin else direction

    def arrow(self, group: str) -> str:
        return f"{self.settings.pivot}→{group}" if self.from_pivot else f"{group}→{self.settings.pivot}"

    def group_name(self, corpora: Sequence[Cleaned]) -> str:
        if len(corpora) > 1:
            return self.arrow("low")
        return self.test_name(corpora[0]).replace("-", "→", 1)

    def system(
        self, name: str, corpora: Sequence[Cleaned], updates: int | None, *parents: InitFrom
    ) -> System:
        """Describe a system that trains on `corpora`.

        One with parents is validated and tested on the old ones too.
        """
        settings, known = self.settings, [*(self.settings.high if parents else []), *corpora]
        many_targets = len({settings.other_language(corpus) for corpus in settings.corpora}) > 1
        tagged = self.from_pivot and many_targets and (len(known) > 1 or name == self.arrow("high"))
        train = tuple(self.text(corpus, "train", tagged) for corpus in corpora)
        valid = tuple(self.text(corpus, "valid", tagged, settings.valid_size) for corpus in known)
        return System(
            name,
            Model(train, valid, with_updates(settings.recipe, updates), self.seed, parents),
            known,
            tagged,
        )

    def bilingual(self, corpus: Cleaned) -> System:
        updates = self.settings.updates.low if corpus in self.settings.low else None
        return self.system(self.group_name([corpus]), [corpus], updates)

    def joint(self) -> System:
        return self.system(self.arrow("all"), self.settings.corpora, self.settings.updates.joint)

    def systems(self) -> Iterator[System]:
        """Yield the systems in the order of the thesis's rows."""
        settings, updates = self.settings, self.settings.updates
        yield from map(self.bilingual, settings.corpora)
        yield self.joint()
        new_groups = [[corpus] for corpus in settings.low]
        if len(settings.low) > 1:
            yield self.system(self.arrow("low"), settings.low, updates.low)
            new_groups.insert(0, settings.low)
        high = self.system(self.arrow("high"), settings.high, updates.joint)
        yield replace(high, tested_on=settings.corpora)

        old_valid = tuple(
            self.text(corpus, "valid", high.tagged, settings.fisher_size) for corpus in settings.high
        )
        fisher, plain = Fisher(high.model, old_valid), InitFrom(high.model, continues=True)
        for group in new_groups:
            yield self.system(f"high ⇒ {self.group_name(group)}", group, updates.fine_tuning, plain)
        for group, normalization, penalty in product(new_groups, get_args(Normalization), get_args(Penalty)):
            ewc = EwcSpec(fisher, settings.strength[normalization], normalization, penalty)
            name = f"high ⇒ {self.group_name(group)}, EWC {normalization} {penalty}"
            yield self.system(name, group, updates.fine_tuning, replace(plain, ewc=ewc))

    def evaluation(self, system: System) -> Evaluation:
        tests = tuple(
            (self.test_name(corpus), self.text(corpus, "test", system.tagged, self.settings.test_size))
            for corpus in system.tested_on
        )
        return Evaluation(system.model, tests, self.settings.decoding, METRICS, ("chosen", "last"))

    def validations(self) -> dict[tuple[str, int], Evaluation]:
        """Return, by row, a validation on the new languages of each variant of EWC that learns them all."""
        settings, found = self.settings, {}
        for number, system in enumerate(self.systems() if settings.validate_new else (), 1):
            has_ewc = any(parent.ewc for parent in system.model.parents)
            if has_ewc and len(system.model.train) == len(settings.low):
                tests = tuple(
                    (self.test_name(each), self.text(each, "valid", system.tagged)) for each in settings.low
                )
                found["validation", number] = replace(self.evaluation(system), tests=tests, metrics=("bleu",))
        return found


def with_comet(settings: Settings, evaluations: dict[Any, Evaluation]) -> dict[tuple[str, Any], Step]:
    steps: dict[tuple[str, Any], Step] = {("translations", key): each for key, each in evaluations.items()}
    if scorers := tuple((metric, model) for metric, model in sorted(settings.comet.items()) if model):
        steps |= {("comet", key): Comet(each, scorers) for key, each in evaluations.items()}
    return steps


def all_scores(summaries: Summaries, key: Any, test: str) -> dict[str, float]:
    comet = summaries["comet", key]["scores"][test] if ("comet", key) in summaries else {}
    return estimates(Scored.of(summaries["translations", key], test), METRICS) | comet


def scored_systems(from_pivot: bool, settings: Settings, seed: int) -> Steps:
    direction = Direction(settings, from_pivot, seed)
    evaluations = dict(enumerate(map(direction.evaluation, direction.systems()), 1))
    return {**with_comet(settings, evaluations), **direction.validations()}


def scores(settings: Settings, summaries: Summaries) -> Rows:
    for (kind, number), summary in summaries.items():
        for test in summary["checkpoints"]["chosen"] if kind == "translations" else []:
            last = estimates(Scored.of(summary, test, "last"), METRICS, "_last")
            yield {"system": number, "direction": test}, all_scores(summaries, number, test) | last


def score_table(from_pivot: bool, settings: Settings) -> Table:
    systems = Direction(settings, from_pivot, seed=0).systems()
    names = {str(number): f"{number}: {system.name}" for number, system in enumerate(systems, 1)}
    return Table(("system",), ("direction", "metric"), ("bleu", "bleu_last", "comet", "comet_qe"), names)


def counted(settings: Settings, seed: int) -> Steps:
    direction = Direction(settings, False, seed)
    texts = tuple(
        (direction.test_name(corpus), direction.text(corpus, "train", False)) for corpus in settings.corpora
    )
    return {"census": CorpusStatistics(texts, setting="multilingual.low")}


def sizes(settings: Settings, summaries: Summaries) -> Rows:
    rows = {
        name: {
            "pairs": text["pairs"],
            "source_tokens": text["source"]["tokens"],
            "target_tokens": text["target"]["tokens"],
        }
        for name, text in summaries["census"]["texts"].items()
    }
    yield from (({"direction": name}, row) for name, row in rows.items())
    yield (
        {"direction": "total"},
        {metric: sum(row[metric] for row in rows.values()) for metric in next(iter(rows.values()))},
    )


def systems_table(name: str, title: str, from_pivot: bool) -> Target:
    return Target(
        name,
        title,
        partial(scored_systems, from_pivot),
        scores,
        partial(score_table, from_pivot),
        intervals=METRICS,
    )


STUDY = Study(
    Settings,
    [
        Target(
            "table_5_2",
            "training corpora, in pairs and subwords",
            counted,
            sizes,
            Table(("direction",), ("metric",)),
        ),
        systems_table("table_5_3", "one-to-many translation, by the chosen and the last checkpoint", True),
        systems_table("table_5_4", "many-to-one translation, by the chosen and the last checkpoint", False),
    ],
)
