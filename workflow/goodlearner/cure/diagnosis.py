"""Sorts a model's faults into those that fine-tuning can cure and those that it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

from goodlearner.core.translator import truncation_notes
from goodlearner.probes.base import Evidence
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.runner import Measured

# Numbers, rare characters and placeholders were kept no better after training on examples of them.
CURABLE = ("length", "joined", "fragments", "names", "markup")  # probes
UNTAUGHT = ("placeholder",)  # levels of those
LIMITS = {
    "unread": "Training cannot give a tokeniser the characters that it lacks.",
    "input_limit": "Training cannot give a model more positions. Use `translate --max-words`.",
}


@dataclass(frozen=True)
class Diagnosis:
    """What a cure will train against, and what it cannot."""

    curable: dict[str, str]  # by probe, what it found
    incurable: list[str]
    unread: set[str]  # characters
    levels: dict[str, list[str]]  # by probe, those with the fault; without any, all are taught


def diagnosis_of(parent: Measured, demanded: Sequence[str]) -> Diagnosis:
    """Diagnose a model from its probes.

    A probe that was asked for by name is trained for even without a finding.
    """
    outputs, has_references = parent.answers.outputs, bool(parent.answers.test_set.references)
    curable = {name: "It was asked for." for name in demanded if name in CURABLE}
    incurable = []
    levels = {}
    for probe, finding in sorted(parent.found, key=lambda each: each[1].evidence):
        # Teaching a model to copy what it already copies can make it worse at that.
        if probe == "markup" and finding.evidence is Evidence.WEAK:
            continue
        readable = {trial for trial in finding.trials if not outputs[trial.text].unread}
        faulty = [each.level for each in parent.levels[probe] if readable & {*each.trials}]
        taught = [str(level) for level in faulty if level not in UNTAUGHT]
        if taught and (probe in CURABLE or (probe == TRANSLATION and has_references)):
            curable[probe], levels[probe] = finding.sentence, taught
        elif finding.evidence is Evidence.CLEAR:
            advice = " It needs a `--reference` to learn from." if probe == TRANSLATION else ""
            incurable.append(finding.sentence + advice)
    happened = truncation_notes(outputs.values())
    incurable += [
        f"{happened[cause].rstrip('.')}. {why}" for cause, why in LIMITS.items() if cause in happened
    ]
    unread = {each for output in outputs.values() for each in output.unread}
    return Diagnosis(curable, incurable, unread, levels)
