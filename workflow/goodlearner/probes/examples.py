"""Marks what is missing from an output or added to it, for the examples of a report."""

from difflib import SequenceMatcher
from math import log

from goodlearner.core.files import Json
from goodlearner.data.read.sentences import cut_at
from goodlearner.probes.answers import Answers
from goodlearner.probes.checks.checker import LineFinding
from goodlearner.probes.material import Trial
from goodlearner.probes.measures import WORD, word_count

LONGEST_SHOWN = 120  # words; a shorter example of the same fault is easier to read
Marked = list[tuple[str, bool]]  # stretches of text, and whether each is marked


def spaced_words(text: str) -> list[str]:
    return cut_at(text, [word.start() for word in WORD.finditer(text)][1:])


def word_edits(old: str, new: str) -> list[tuple[bool, list[str], list[str]]]:
    """Align the words of two texts in stretches, and tell for each pair of stretches whether it differs."""
    before, after = spaced_words(old), spaced_words(new)
    matcher = SequenceMatcher(None, [*map(str.strip, before)], [*map(str.strip, after)], autojunk=False)
    return [(kind != "equal", before[a:b], after[c:d]) for kind, a, b, c, d in matcher.get_opcodes()]


def differences(expected: str, output: str) -> tuple[Marked, Marked]:
    """Mark the missing words in `expected`, and the added ones in `output`. Replaced words are neither."""
    edits = word_edits(expected, output)
    return (
        [("".join(before), len(before) > 2 * len(after)) for _, before, after in edits],
        [("".join(after), len(after) > 2 * len(before)) for _, before, after in edits],
    )


def beyond(text: str, words: float) -> Marked:
    parts, count = spaced_words(text), round(words)
    return [("".join(parts[:count]), False), ("".join(parts[count:]), True)]


def around(text: str, part: str) -> Marked:
    before, found, after = text.partition(part) if part else (text, "", "")
    return [(before, False), (found, True), (after, False)]


def of_planted(trial: Trial, output: str, is_kept: bool) -> tuple[float, Json]:
    """Return an example's weight, and mark the word of the output that is closest to what was planted."""
    words = output.split()[:LONGEST_SHOWN]
    closest = max(words, key=lambda word: SequenceMatcher(None, word, trial.planted).ratio(), default="")
    example = {"input": around(trial.text, trial.planted), "output": around(output, closest)}
    return 0 if is_kept else 1 / trial.words, example


def of_lengths(trial: Trial, answers: Answers) -> tuple[float, Json]:
    """Return an example's weight, and mark the text that makes its output too short or too long."""
    output, expected_words = answers.of(trial), answers.usual_ratio * trial.words
    error = abs(log((word_count(output) + 1) / (expected_words + 1)))
    weight = error if trial.words <= LONGEST_SHOWN else min(error, log(1.5)) / trial.words
    is_whole = trial.text == answers.test_set.sources[trial.lines[0]]
    if len(trial.lines) > 1 or (answers.test_set.references and is_whole):
        standard = answers.one_by_one(trial) if len(trial.lines) > 1 else answers.standard(trial)
        expected, got = differences(standard, output)
        return weight, {"input": [(trial.text, False)], "expected": expected, "output": got}
    # With nothing to compare, the lengths say how much is amiss, and the end is the likeliest place.
    covered = word_count(output) / max(answers.usual_ratio, 1e-9)
    return weight, {"input": beyond(trial.text, covered), "output": beyond(output, expected_words)}


def of_a_line(finding: LineFinding) -> Json:
    """Return a line as an example, with the first text that its finding quotes marked."""
    quoted = finding.detail.partition("“")[2].partition("”")[0]
    return {
        "line": finding.line,
        "detail": finding.detail,
        "input": around(finding.source, quoted),
        "output": around(finding.output, quoted),
    }
