"""Predicts which steps a run will make, and why, for its price, its messages and a cluster's requests."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from goodlearner.core.descriptions.corpora import Vocabulary
from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.steps import Step, as_made_under, lineage
from goodlearner.core.store.records import Records, key_of
from goodlearner.core.store.reuse import ReusableSteps


@dataclass(frozen=True)
class PredictedJob:
    step: Step
    # The job of a check ends at once, unless the data behind its step turns out to have changed.
    kind: Literal["make", "force", "reuse", "check"]
    reason: str = ""

    @property
    def is_work(self) -> bool:
        return self.kind in ("make", "force")

    def __str__(self) -> str:
        if not self.is_work:
            return f"{'Reusing an equal step as' if self.kind == 'reuse' else 'Checking'} {self.step.folder}"
        doing = f"{self.step.verb} {self.step.folder}"
        return f"{doing} again: {self.reason}" if self.reason else doing


@dataclass
class Prediction:
    records: Records
    is_forced: Callable[[Step], bool]
    earlier_revisions: list[dict[str, int]]

    def tasks(self, wanted: Iterable[Step]) -> dict[str, PredictedJob]:
        """Return the tasks by folder, each after those that it needs."""
        wanted = list(wanted)
        steps = lineage(wanted)
        due = {
            folder for folder, step in steps.items() if self.records.is_spoiled(step) or self.is_forced(step)
        }
        due |= {step.folder for step in wanted if not self.records.is_finished(step)}
        due |= {each.folder for step in steps.values() for each in self.lost_vocabularies(step)}
        while more := self.drawn_in(due, steps) - due:
            due |= more
        return self.described([step for folder, step in steps.items() if folder in due])

    def lost_vocabularies(self, step: Step) -> list[Step]:
        """Return the damaged or missing vocabularies of a finished model, which it needs in order to
        translate.
        """
        if not isinstance(step, Model) or self.records.fault(step):
            return []
        vocabularies = (each for each in step.ancestors.values() if isinstance(each, Vocabulary))
        return [each for each in vocabularies if self.records.fault(each)]

    def drawn_in(self, due: set[str], steps: dict[str, Step]) -> set[str]:
        """Return what the due steps need and lack, and what was made from one that may come out anew."""
        needed = {
            name
            for folder in due
            for name, each in steps[folder].ancestors.items()
            if self.records.fault(each)
        }
        renewed = {folder for folder in due if steps[folder].is_learned or self.is_forced(steps[folder])}
        return needed | {
            folder
            for folder, step in steps.items()
            if self.records.is_finished(step) and not renewed.isdisjoint(step.ancestors)
        }

    def described(self, due: list[Step]) -> dict[str, PredictedJob]:
        tasks: dict[str, PredictedJob] = {}
        expected: dict[str, str | None] = {}  # contents
        reusable = ReusableSteps(self.records.workspace)
        for step in due:
            origins = {
                folder: expected[folder] if folder in tasks else self.records.content(each)
                for folder, each in step.ancestors.items()
            }
            equal_step = None if self.is_forced(step) else reusable.of(step, key_of(step, origins))
            expected[step.folder] = equal_step.content if equal_step else None
            fault = self.records.fault(step)
            remade = [
                folder for folder, each in step.ancestors.items() if folder in tasks and each.is_learned
            ]
            remade = [folder for folder in remade if tasks[folder].is_work]
            if self.is_forced(step):
                is_news = self.records.is_finished(step) and not step.is_volatile
                task = PredictedJob(step, "force", "it was forced" if is_news else "")
            elif equal_step:
                task = PredictedJob(step, "reuse" if fault else "check")
            elif fault and not self.records.lost_summary(step):
                task = PredictedJob(step, "make", fault.reason or self.older_revision(step))
            else:
                task = (
                    PredictedJob(step, "make", f"{remade[0]} is made again")
                    if remade
                    else PredictedJob(step, "check")
                )
            tasks[step.folder] = task
        return tasks

    def older_revision(self, step: Step) -> str:
        for revisions in self.earlier_revisions:
            older = as_made_under(revisions, step)
            if older.folder != step.folder and self.records.is_finished(older):
                return f"{older.folder} is of an older revision, and is left as it is"
        return ""
