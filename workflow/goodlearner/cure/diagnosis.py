"""Which of a model's faults training can cure, and which it cannot."""

from dataclasses import dataclass

from goodlearner.core.translator import mishaps
from goodlearner.cure.lessons import CURABLE
from goodlearner.probes.base import Evidence
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.examination import Measured

LIMITS = {
    "unread": "Training cannot give a tokeniser the characters that it lacks.",
    "input_limit": "Training cannot give a model more positions. Use `translate --max-words`.",
}


@dataclass(frozen=True)
class Diagnosis:
    curable: dict[str, str]  # by probe, what it found
    incurable: list[str]
    unread: set[str]  # characters


def diagnosis_of(parent: Measured, demanded: list[str]) -> Diagnosis:
    """A probe that was asked for by name gets its lessons even without a finding."""
    outputs, has_references = parent.answers.outputs, bool(parent.answers.material.references)
    curable = {name: "It was asked for." for name in demanded if name in CURABLE}
    incurable = []
    for probe, finding in sorted(parent.found, key=lambda each: each[1].evidence):
        has_lessons = probe in CURABLE or (probe == TRANSLATION and has_references)
        if has_lessons and not all(outputs[trial.text].unread for trial in finding.trials):
            curable[probe] = finding.sentence
        elif finding.evidence is Evidence.CLEAR:
            advice = " It needs a `--reference` to learn from." if probe == TRANSLATION else ""
            incurable.append(finding.sentence + advice)
    happened = mishaps(outputs.values())
    incurable += [
        f"{happened[cause].rstrip('.')}. {why}" for cause, why in LIMITS.items() if cause in happened
    ]
    return Diagnosis(curable, incurable, {each for output in outputs.values() for each in output.unread})
