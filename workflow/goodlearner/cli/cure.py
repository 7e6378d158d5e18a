"""`goodlearner cure`: finds a model's faults, trains against them, and compares it with its parent."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from goodlearner.cli.bars import shown
from goodlearner.cli.choosing import Machine, Search, system_named
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.systems import HuggingFace, HuggingFaceTuning
from goodlearner.core.errors import UserError, warn
from goodlearner.core.files import Json, read_json, short_hash, write_json
from goodlearner.core.translator import SystemFault
from goodlearner.core.workspace import Workspace
from goodlearner.cure.budget import REPLAYED, SLOWER, TimeBudget, most_updates
from goodlearner.cure.diagnosis import diagnosis_of
from goodlearner.cure.texts import Pair, first, fit_to_teach, learned_and_held_out
from goodlearner.cure.training_examples import TrainingExamples
from goodlearner.cure.work_directory import STAGES, WorkDirectory, work_directory_for
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.comparing.comparison import Comparison
from goodlearner.probes.comparing.page import PAGE, write_comparison
from goodlearner.probes.report import Status
from goodlearner.probes.runner import ProbeRunner
from goodlearner.probes.suite import Suite
from goodlearner.probes.systems.naming import Options, checked_prompt, kind_of, named_language
from goodlearner.probes.systems.processes import HuggingFaceTranslator, Worker
from goodlearner.probes.test_set import TestSet

FIRST_LINES = 48  # that show whether a model can teach itself, and how fast it is
USUALLY_KEPT = ("fr", "de", "es")  # the first that is not one of its two languages
VALIDATION_BATCHES = 6
JOBS = 6  # that load the model after the first lines


@dataclass(frozen=True)
class ParentModel:
    name: str
    system: HuggingFace
    workspace: Workspace


def parent_named(name: str, options: Options, machine: Machine) -> ParentModel:
    if kind_of(name) != "hf":
        raise UserError("only a Hugging Face model can be cured. Give hf:NAME or hf:FOLDER.")
    system, workspace = system_named(name, options, machine, Search())
    assert isinstance(system, HuggingFace)
    return ParentModel(name, system, workspace)


def words_in(suite: Suite) -> int:
    """Count the words in all the inputs that the probes give a model."""
    probes = suite.probes().values()
    return sum({trial.text: trial.words for probe in probes for _, trial in probe.inputs()}.values())


def listed(title: str, sentences: Sequence[str]) -> None:
    if sentences:
        print(title, *(f"  - {sentence}" for sentence in sentences), sep="\n", flush=True)


@dataclass
class Cure:
    """One run of the command."""

    parent: ParentModel
    options: Options
    suite: Suite
    results: Path
    keep: Sequence[str]
    out: Path
    budget: TimeBudget
    margin: float
    updates: int | None = None
    work_directory: WorkDirectory = field(init=False)

    def direction(self, target: str | None) -> HuggingFace:
        """Return the parent, set to translate into `target` if one is named.

        A prompt must then hold {target}.
        """
        if target is None:
            return self.parent.system
        codes, prompt = (self.options.languages[0], target), self.options.prompt
        options = replace(
            self.options, languages=codes, prompt=prompt if "{target}" in (prompt or "") else None
        )
        return replace(
            self.parent.system,
            languages=tuple(map(named_language, codes)),
            prompt=checked_prompt(options, False),
        )

    def runner(self, test_set: TestSet, target: str | None = None, cured: bool = False) -> ProbeRunner:
        system = self.direction(target)
        suite = replace(self.suite, test_set=test_set, cache=self.work_directory.folder / "translations")
        if target:
            test_set = TestSet(
                test_set.sources, None, (test_set.languages[0], standard(target)), test_set.seed
            )
            suite = replace(suite, test_set=test_set, demanded=[TRANSLATION])
        name = f"hf:{self.out}" if cured else self.parent.name
        system = replace(system, name=str(self.work_directory.model)) if cured else system
        return suite.runner(HuggingFaceTranslator(name, system, self.parent.workspace))

    def worker(self, kept: Sequence[str] = ()) -> Worker:
        step = HuggingFaceTuning(
            self.parent.system, str(self.work_directory.folder), tuple(map(self.direction, kept))
        )
        return Worker(self.parent.name, step, self.parent.workspace)

    def own_pairs(self, test_set: TestSet, target: str | None = None) -> list[Pair]:
        """Return the model's sound translations. If few are sound, those are nonsense too, so return none."""
        runner, lines = self.runner(test_set, target), test_set.sources
        runner.ask(lines, f" into {target}, to keep that" if target else " to learn from")
        pairs = fit_to_teach(lines, runner.memory.known, runner.test_set.languages)
        return pairs if len(pairs) >= len(lines) / 3 else []

    def taught_pairs(self, text: TestSet, count: int) -> list[Pair]:
        """Return all the references, or else the model's own translations of the first `count` lines."""
        if text.references:
            return list(zip(text.sources, text.references, strict=True))
        if not (pairs := self.own_pairs(first(text, count))):
            raise UserError(
                "under a third of the model's translations are fit to learn from. "
                "Check `--languages` and `--prompt`, or give a `--reference`."
            )
        return pairs

    def kept_pairs(self, learned: TestSet) -> dict[str, list[Pair]]:
        """Return the pairs to replay for each other language.

        Without `--keep`, one is tried, and may be left out.
        """
        own = {each.code for each in learned.languages}
        usual, kept = next(code for code in USUALLY_KEPT if code not in own), {}
        for target in self.keep or [usual]:
            try:
                pairs = self.own_pairs(first(learned, REPLAYED), target)
            except SystemFault:
                if self.keep:
                    raise
                continue
            if pairs:
                kept[target] = pairs
            elif self.keep:
                raise UserError(
                    f"the model does not translate into `{target}`, so it has nothing there to keep"
                )
        return kept

    def expected_seconds(self, learned: TestSet, judged: TestSet, start_up: float) -> float:
        """Translate a few lines, and return the seconds that all further work but the training will need."""
        before, few = self.budget.spent, first(judged, FIRST_LINES)
        self.runner(few).ask(few.sources, " to see its speed")
        a_word = max(0, self.budget.spent - before - start_up) / sum(each.words for each in few.singles)
        taught = [] if learned.references else learned.singles[: self.budget.taught_lines]
        kept = max(1, len(self.keep)) * [*learned.singles[:REPLAYED], *judged.singles, *judged.singles]
        words = (1 + SLOWER) * words_in(replace(self.suite, test_set=judged)) + sum(
            each.words for each in taught + kept
        )
        return a_word * words + JOBS * start_up

    def prepared(self, learned: TestSet, judged: TestSet) -> Json | None:
        """Write the training examples, and return the plan, or None if nothing can be cured."""
        before = self.budget.spent
        (method,) = self.worker().call("weigh", [""])
        start_up = self.budget.spent - before
        needed = self.expected_seconds(learned, judged, start_up)
        self.taught_pairs(judged, FIRST_LINES)  # refuses a poor teacher before the long inputs
        if (overrun := self.budget.overrun(needed)) and not self.updates:
            warn(overrun)

        before = self.budget.spent
        diagnosis = diagnosis_of(self.runner(judged).measured(), self.suite.demanded)
        judging = SLOWER * (self.budget.spent - before) + 2 * start_up  # with saving the model
        listed("To be cured:", [f"{probe}: {sentence}" for probe, sentence in diagnosis.curable.items()])
        if not diagnosis.curable:
            listed("Beyond this cure:", diagnosis.incurable)
            return None
        pairs, kept = self.taught_pairs(learned, self.budget.taught_lines), self.kept_pairs(learned)
        held_out = TrainingExamples(self.taught_pairs(judged, len(judged.sources)), diagnosis, judged)
        examples = {
            "batches": list(TrainingExamples(pairs, diagnosis, learned).batches(most_updates(len(pairs)))),
            "held_out": list(held_out.batches(VALIDATION_BATCHES)),
            "kept": list(kept.values()),
        }
        write_json(self.work_directory.examples, examples, None)

        before = self.budget.spent
        for target in kept:
            self.runner(judged, target).ask_all()
        judging += self.budget.spent - before
        if (late := self.budget.overrun(judging + start_up)) and not (overrun or self.updates):
            warn(late)
        return {
            "parent": self.parent.name,
            "languages": self.options.languages,
            "seed": learned.seed,
            "minutes": self.budget.minutes,
            "lora": method == "lora",
            "faults": diagnosis.curable,
            "incurable": diagnosis.incurable,
            "kept": list(kept),
            "learned_lines": len(pairs),
            "judged_lines": len(judged.sources),
            "seconds": self.budget.training_seconds(judging + start_up),
            "updates": self.updates,
        }

    def train(self, plan: Json) -> None:
        length = f"{self.updates} updates" if self.updates else f"up to {plan['seconds'] / 60:.1f} minutes"
        with shown(self.parent.name, f"training for {length}", STAGES) as advance:
            for _ in self.worker(plan["kept"]).call("train", [""] * STAGES):
                advance(1)

    def compared(self, judged: TestSet, target: str | None) -> Comparison:
        parent, cured = self.runner(judged, target), self.runner(judged, target, cured=True)
        parent.ask_all()
        parent.memory.reused = 0  # they are this very cure's
        return Comparison.of(parent, cured, self.margin)

    def is_no_worse(self, record: Json, judged: TestSet) -> bool:
        """Compare the new model with its parent, say how that went, and write it down."""
        comparison = self.compared(judged, None)
        elsewhere = {each: self.compared(judged, each) for each in record["kept"]}
        for folder in (self.work_directory.model, self.results):
            write_comparison(comparison, folder)
        write_json(self.work_directory.model / "cure.json", record | {"verdict": comparison.report.verdict})
        print(f"\nOn {len(judged.sources)} lines that it never learned from:\n{comparison.report.summary}")
        for target, other in elsewhere.items():
            agreement = f"Its outputs agree with the parent's at {other.agreement:.0f} chrF."
            regressions = (each.sentence for each in other.report.findings)
            listed(f"Into {named_language(target).english_name}:", [*regressions, agreement])
        listed("Beyond this cure:", record["incurable"])
        return not any(each.verdict == "worse" for each in (comparison, *elsewhere.values()))

    def judge(self, plan: Json, judged: TestSet) -> Status:
        """Keep the new model only if it is at least as good as its parent."""
        record = plan | read_json(self.work_directory.outcome)
        updates, chosen = record["updates"], record["chosen_update"]
        print(f"It made {updates} updates. To repeat this cure exactly, add `--updates {updates}`.")
        if not chosen:
            print("No checkpoint had a lower loss on held-out text than the parent, so no model was written.")
            return Status.FOUND
        if chosen < updates:
            print(
                f"The checkpoint after {chosen} of them had the lowest loss on held-out text, and was kept."
            )
        if not self.is_no_worse(record, judged):
            shutil.rmtree(self.work_directory.model)
            print(f"The new model is worse than its parent, so it was not written. See {self.results / PAGE}")
            return Status.FOUND
        return Status.PASSED

    def run(self) -> Status:
        learned, held_out = learned_and_held_out(self.suite.test_set)
        judged, out = first(held_out, self.budget.judged_lines), self.out.expanduser().resolve()
        if self.results.resolve().is_relative_to(out):
            raise UserError(
                f"the comparison goes to {self.results}. Name another `--out`, or another `--name`."
            )
        with work_directory_for(out, Path(self.parent.system.name)) as self.work_directory:
            identity = HuggingFaceTranslator(
                self.parent.name, self.parent.system, self.parent.workspace
            ).identity()
            settings = [self.suite.demanded, [*self.keep], self.budget.minutes, self.updates]
            key = short_hash([identity, repr(self.suite.test_set), *settings])
            if plan := self.work_directory.resumed_plan(key):
                print("Going on with the cure that was interrupted.", file=sys.stderr)
            elif plan := self.prepared(learned, judged):
                write_json(self.work_directory.plan, plan | {"key": key})
            else:
                print("The probes found nothing that training can cure, so no model was written.")
                return Status.PASSED
            if not self.work_directory.outcome.exists():
                self.train(plan)
            status = self.judge(plan, judged)
        if status is Status.PASSED:
            print(f"Model: {self.out}\nSide by side: {self.out / PAGE}")
        return status
