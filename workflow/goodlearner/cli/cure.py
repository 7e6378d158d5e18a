"""`goodlearner cure`: finds a model's faults, trains against them, and compares it with its parent."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from goodlearner.cli.bars import shown
from goodlearner.cli.choosing import Machine, Search, system_named
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.systems import HuggingFace, HuggingFaceTuning
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, read_json, short_hash, write_json
from goodlearner.core.translator import SystemFault
from goodlearner.core.workspace import Workspace
from goodlearner.cure.diagnosis import diagnosis_of
from goodlearner.cure.texts import Pair, first, fit_to_teach, learned_and_held_out
from goodlearner.cure.training_examples import TrainingExamples
from goodlearner.cure.work_directory import STAGES, WorkDirectory, work_directory_for
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.comparing.comparison import Comparison
from goodlearner.probes.comparing.page import PAGE, write_comparison
from goodlearner.probes.runner import ProbeRunner
from goodlearner.probes.suite import Suite
from goodlearner.probes.systems.naming import Options, checked_prompt, kind_of, named_language
from goodlearner.probes.systems.processes import HuggingFaceTranslator, Worker
from goodlearner.probes.test_set import JOINED, TestSet

DIAGNOSED = 48  # lines, which is also the fewest that judge a cure
FEWEST_TAUGHT, MOST_TAUGHT, REPLAYED = 192, 10_000, 200  # lines
USUALLY_KEPT = ("fr", "de", "es")  # the first that is not one of its two languages
TEACHING, JUDGING, LEAST_TRAINING = 0.15, 0.4, 0.2  # shares of the time
SLOWER = 2  # times as long as its parent, since a cured model says all of a long input
CLOSING_SECONDS = 20  # to load and save the model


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
    parent: ParentModel
    options: Options
    suite: Suite
    results: Path
    keep: Sequence[str]
    out: Path
    minutes: float
    margin: float
    started: float = field(default_factory=time.monotonic)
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
        """Return the model's sound translations.

        If few are sound, return none, since those are then nonsense too.
        """
        runner = self.runner(test_set, target)
        for lines in (test_set.sources[:DIAGNOSED], test_set.sources):  # a model that loops is slow
            runner.ask(lines, f" into {target}, to keep that" if target else " to learn from")
            pairs = fit_to_teach(lines, runner.memory.known, runner.test_set.languages)
            if len(pairs) < len(lines) / 3:
                return []
        return pairs

    def taught_pairs(self, learned: TestSet, count: int) -> list[Pair]:
        """Return all the references, or else the model's own translations of the first `count` lines."""
        if learned.references:
            return list(zip(learned.sources, learned.references, strict=True))
        if not (pairs := self.own_pairs(first(learned, count))):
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

    def taught_lines(self, learned: TestSet, seconds_a_word: float) -> int:
        """Return how many lines the model can translate in that stage's share of the time."""
        seconds_a_line = seconds_a_word * sum(each.words for each in learned.singles) / len(learned.sources)
        return min(MOST_TAUGHT, max(FEWEST_TAUGHT, int(TEACHING * 60 * self.minutes / seconds_a_line)))

    def judged_lines(self, held_out: TestSet, seconds_a_word: float) -> int:
        """Return on how many lines both models can be probed in that stage's share of the time."""
        for count in range(len(held_out.sources), DIAGNOSED, -JOINED[-1]):
            seconds = seconds_a_word * words_in(replace(self.suite, test_set=first(held_out, count)))
            if (1 + SLOWER) * seconds <= JUDGING * 60 * self.minutes:
                return count
        return DIAGNOSED

    def prepared(self, learned: TestSet, held_out: TestSet) -> Json | None:
        """Write the training examples, and return the plan, or None if nothing can be cured."""
        (method,) = self.worker().call("weigh", [""])
        before = time.monotonic()
        self.taught_pairs(learned, DIAGNOSED)  # refuses a poor teacher before the long inputs
        runner = self.runner(first(learned, DIAGNOSED))
        diagnosis = diagnosis_of(runner.measured(), self.suite.demanded)
        seconds_a_word = (time.monotonic() - before) / words_in(replace(self.suite, test_set=runner.test_set))
        listed("To be cured:", [f"{probe}: {sentence}" for probe, sentence in diagnosis.curable.items()])
        if not diagnosis.curable:
            listed("Beyond this cure:", diagnosis.incurable)
            return None
        pairs = self.taught_pairs(learned, self.taught_lines(learned, seconds_a_word))
        kept, lessons = self.kept_pairs(learned), TrainingExamples(pairs, diagnosis, learned)
        write_json(
            self.work_directory.lessons,
            {"batches": list(lessons.batches()), "kept": list(kept.values())},
            None,
        )

        judged, before = first(held_out, self.judged_lines(held_out, seconds_a_word)), time.monotonic()
        for target in (None, *kept):
            self.runner(judged, target).ask_all()
        reserved = SLOWER * (time.monotonic() - before) + CLOSING_SECONDS
        left = 60 * self.minutes - (time.monotonic() - self.started) - reserved
        if left < (least := LEAST_TRAINING * 60 * self.minutes):
            print(
                f"Probing this model is slow, so it will take about {(least - left) / 60:.1f} minutes more."
            )
        return {
            "parent": self.parent.name,
            "languages": self.options.languages,
            "seed": learned.seed,
            "lora": method == "lora",
            "faults": diagnosis.curable,
            "incurable": diagnosis.incurable,
            "kept": list(kept),
            "learned_lines": len(pairs),
            "judged_lines": len(judged.sources),
            "seconds": max(least, left),
        }

    def train(self, plan: Json) -> None:
        with shown(
            self.parent.name, f"training for up to {plan['seconds'] / 60:.1f} minutes", STAGES
        ) as advance:
            for _ in self.worker(plan["kept"]).call("train", [""] * STAGES):
                advance(1)

    def compared(self, judged: TestSet, target: str | None) -> Comparison:
        parent, cured = self.runner(judged, target), self.runner(judged, target, cured=True)
        comparison = Comparison.of(parent, cured, self.margin)
        parent.memory.reused = cured.memory.reused = 0  # they are this very cure's
        return comparison

    def judge(self, plan: Json, held_out: TestSet) -> None:
        judged = first(held_out, plan["judged_lines"])
        comparison = self.compared(judged, None)
        elsewhere = {each: self.compared(judged, each) for each in plan["kept"]}
        for folder in (self.work_directory.model, self.results):
            write_comparison(comparison, folder)
        outcome = read_json(self.work_directory.outcome) | {"verdict": comparison.report.verdict}
        write_json(self.work_directory.model / "cure.json", plan | outcome)
        print(
            f"\nOn {len(judged.sources)} lines that it never learned from:",
            comparison.report.summary,
            sep="\n",
        )
        for target, other in elsewhere.items():
            agreement = f"Its outputs agree with the parent's at {other.agreement:.0f} chrF."
            listed(
                f"Into {named_language(target).english_name}:",
                [*(each.sentence for each in other.report.findings), agreement],
            )
        listed("Beyond this cure:", plan["incurable"])
        if any(each.regressions() for each in (comparison, *elsewhere.values())):
            print("The new model has got worse somewhere. Do not ship it before you have looked.")
        elif not comparison.improvements():
            print("The new model is no better than its parent.")

    def run(self) -> None:
        learned, held_out = learned_and_held_out(self.suite.test_set)
        with work_directory_for(
            self.out.expanduser().resolve(), Path(self.parent.system.name)
        ) as self.work_directory:
            identity = HuggingFaceTranslator(
                self.parent.name, self.parent.system, self.parent.workspace
            ).identity()
            key = short_hash(
                [identity, repr(self.suite.test_set), self.suite.demanded, [*self.keep], self.minutes]
            )
            if plan := self.work_directory.resumed_plan(key):
                print("Going on with the cure that was interrupted.", file=sys.stderr)
            elif plan := self.prepared(learned, held_out):
                write_json(self.work_directory.plan, plan | {"key": key})
            else:
                print("The probes found nothing that training can cure, so no model was written.")
                return
            if not self.work_directory.outcome.exists():
                self.train(plan)
            self.judge(plan, held_out)
        print(f"Model: {self.out}\nSide by side: {self.out / PAGE}")
