"""The worst outputs behind a finding, with what is missing or added marked."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from math import log

from goodlearner.files import Json
from goodlearner.probes.answers import Answers, is_copied
from goodlearner.probes.findings import Finding
from goodlearner.probes.material import Trial
from goodlearner.systems.splitting import WORD, cut_at, word_count

EXAMPLES = 2
LONGEST_SHOWN = 120  # words; a shorter example of the same fault is easier to read
Marked = list[tuple[str, bool]]  # stretches of text, and whether each is marked


def spaced_words(text: str) -> list[str]:
    return cut_at(text, [word.start() for word in WORD.finditer(text)][1:])


def differences(expected: str, output: str) -> tuple[Marked, Marked]:
    """A word that is merely replaced is neither missing nor added."""
    old, new = spaced_words(expected), spaced_words(output)
    matcher = SequenceMatcher(
        None, [word.strip() for word in old], [word.strip() for word in new], autojunk=False
    )
    edits = [(old[a:b], new[c:d]) for _, a, b, c, d in matcher.get_opcodes()]
    return (
        [("".join(before), len(before) > 2 * len(after)) for before, after in edits],
        [("".join(after), len(after) > 2 * len(before)) for before, after in edits],
    )


def beyond(text: str, words: float) -> Marked:
    parts, count = spaced_words(text), round(words)
    return [("".join(parts[:count]), False), ("".join(parts[count:]), True)]


def around(text: str, part: str) -> Marked:
    before, found, after = text.partition(part) if part else (text, "", "")
    return [(before, False), (found, True), (after, False)]


def example(trial: Trial, probe: str, answers: Answers) -> Json:
    output, source = answers.of(trial), [(trial.text, False)]
    if trial.name:
        closest = max(
            output.split(), key=lambda word: SequenceMatcher(None, word, trial.name).ratio(), default=""
        )
        return {"input": around(trial.text, trial.name), "output": around(output, closest)}
    if len(trial.lines) > 1 or (answers.material.references and probe != "fragments"):
        expected, got = differences(
            answers.one_by_one(trial) if len(trial.lines) > 1 else answers.standard(trial), output
        )
        return {"input": source, "expected": expected, "output": got}
    # With nothing to compare, the lengths say how much is amiss, and the end is the likeliest place.
    covered = word_count(output) / max(answers.usual_ratio, 1e-9)
    return {"input": beyond(trial.text, covered), "output": beyond(output, answers.usual_ratio * trial.words)}


def badness(trial: Trial, answers: Answers) -> tuple[bool, float]:
    if trial.name:
        return not is_copied(trial.name, answers.of(trial)), -trial.words
    error = abs(log((word_count(answers.of(trial)) + 1) / (answers.usual_ratio * trial.words + 1)))
    return trial.words <= LONGEST_SHOWN and error > log(1.5), error


def worst(finding: Finding, answers: Answers) -> Sequence[Json]:
    distinct = {trial.text: trial for trial in finding.trials}.values()
    ranked = sorted(distinct, key=lambda trial: badness(trial, answers), reverse=True)
    return [example(trial, finding.probe, answers) for trial in ranked[:EXAMPLES]]
