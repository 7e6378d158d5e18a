"""Writes a comparison: as sentences, as long-form rows, and as a page with the inputs that changed most."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sacrebleu.metrics import CHRF

from goodlearner import __version__
from goodlearner.core.files import Json, atomically
from goodlearner.probes.base import trials_of
from goodlearner.probes.catalogue import TRANSLATION
from goodlearner.probes.comparing.comparison import Comparison, shown, with_interval
from goodlearner.probes.examples import LONGEST_SHOWN, Marked, word_edits
from goodlearner.probes.material import Trial
from goodlearner.probes.runner import with_ends
from goodlearner.probes.test_set import spread
from goodlearner.report.page import write_html
from goodlearner.report.tables import write_csv

TEMPLATE = Path(__file__).with_name("page.html")
TABLE, PAGE = "comparison.csv", "comparison.html"
SHOWN_SENTENCES, SHOWN_FOR_A_PROBE, CANDIDATES = 8, 2, 2000


def summary_text(comparison: Comparison) -> str:
    old, new = comparison.names
    lines = [f"{new} against {old}", *(f"  - {sentence}" for sentence in comparison.sentences())]
    return "\n".join([*lines, f"  {comparison.tested()}", f"  Verdict: {comparison.conclusion()}.", ""])


def long_rows(comparison: Comparison) -> Iterator[Json]:
    for change in comparison.changes:
        values = with_ends({change.metric: change.difference}, change.count)
        keys = {"probe": change.probe, "level": change.level, "seed": comparison.runner.test_set.seed}
        yield from (keys | {"metric": metric, "value": value} for metric, value in values.items())


def side_by_side(old: str, new: str) -> tuple[Marked, Marked]:
    """Each with the words marked that the other lacks."""
    edits = word_edits(old, new)
    return (
        [("".join(words), differs) for differs, words, _ in edits],
        [("".join(words), differs) for differs, _, words in edits],
    )


def most_changed(comparison: Comparison, trials: Sequence[Trial], count: int) -> Iterator[Json]:
    old, new, chrf = comparison.old.answers, comparison.new.answers, CHRF()
    changed = [*{each.text: each for each in trials if old.of(each) != new.of(each)}.values()]

    def likeness(trial: Trial) -> tuple[bool, float]:
        return trial.words > LONGEST_SHOWN, chrf.sentence_score(new.of(trial), [old.of(trial)]).score

    for trial in sorted(spread(changed, CANDIDATES), key=likeness)[:count]:
        before, after = side_by_side(old.of(trial), new.of(trial))
        yield {"input": trial.text, "old": before, "new": after}


def telling_trials(comparison: Comparison, probe: str, level: int | str) -> list[Trial]:
    """Those that only one of the systems got right, if the probe can say that."""
    levels, kind = comparison.new.levels[probe], comparison.runner.probes[probe]
    trials = trials_of([each for each in levels if each.level == level] or levels)
    systems = comparison.old.answers, comparison.new.answers
    differing = [each for each in trials if len({bool(kind.example(each, its)[0]) for its in systems}) > 1]
    return differing or trials


def examples(comparison: Comparison) -> Iterator[tuple[str, list[Json]]]:
    singles = comparison.runner.test_set.singles
    yield "Your sentences", list(most_changed(comparison, singles, SHOWN_SENTENCES))
    for probe, change in (comparison.clearest("better") | comparison.clearest("worse")).items():
        if probe not in (TRANSLATION, "length"):  # whose inputs are those sentences
            trials, title = (
                telling_trials(comparison, probe, change.level),
                comparison.runner.probes[probe].title,
            )
            yield title, list(most_changed(comparison, trials, SHOWN_FOR_A_PROBE))


def measures(comparison: Comparison) -> Iterator[Json]:
    for change, judgement in sorted(comparison.judged, key=lambda each: not each[0].is_overall):
        yield {
            "name": f"{change.probe}, {change.level}: {change.metric}",
            "old": shown(change.old[0], change.metric),
            "new": shown(change.new[0], change.metric),
            "difference": with_interval(change),
            "judgement": judgement,
            "is_notable": change.is_overall or judgement not in ("same", "unclear"),
        }


def write_comparison(comparison: Comparison, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with atomically(folder / TABLE) as unfinished:
        write_csv(unfinished, list(long_rows(comparison)))
    write_html(
        folder / PAGE,
        TEMPLATE,
        comparison=comparison,
        measures=list(measures(comparison)),
        examples=[(title, found) for title, found in examples(comparison) if found],
        version=__version__,
    )
