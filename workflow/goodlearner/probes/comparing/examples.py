"""Picks the inputs that show best how two systems differ."""

from collections.abc import Sequence

from sacrebleu.metrics import CHRF

from goodlearner.core.files import Json
from goodlearner.probes.answers import Answers
from goodlearner.probes.examples import LONGEST_SHOWN, Marked, word_edits
from goodlearner.probes.material import Trial
from goodlearner.probes.test_set import spread

CANDIDATES = 500


def side_by_side(old: str, new: str) -> tuple[Marked, Marked]:
    """Return two texts, each with the words marked that the other lacks."""
    edits = word_edits(old, new)
    return (
        [("".join(words), differs) for differs, words, _ in edits],
        [("".join(words), differs) for differs, _, words in edits],
    )


def most_changed(old: Answers, new: Answers, trials: Sequence[Trial], count: int) -> list[Json]:
    """Return the inputs that lost most chrF or, where there is no reference, whose outputs differ most."""
    changed, chrf = [*{each.text: each for each in trials if old.of(each) != new.of(each)}.values()], CHRF()
    test_set = new.test_set

    def gain(trial: Trial) -> tuple[bool, float]:
        has_reference = test_set.references and (test_set.is_own(trial) or len(trial.lines) > 1)
        standard = new.standard(trial) if has_reference else old.of(trial)
        before, after = (chrf.sentence_score(each.of(trial), [standard]).score for each in (old, new))
        return trial.words > LONGEST_SHOWN, (after - before) * min(trial.words, 10)

    def example(trial: Trial) -> Json:
        before, after = side_by_side(old.of(trial), new.of(trial))
        line = {"line": new.checker.number_of(trial.lines[0])} if test_set.is_own(trial) else {}
        return line | {"input": [(trial.text, False)], "old": before, "output": after}

    return [example(trial) for trial in sorted(spread(changed, CANDIDATES), key=gain)[:count]]
