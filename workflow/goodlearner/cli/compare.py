"""`goodlearner compare`: whether a new translator is better than an old one."""

from collections.abc import Sequence
from pathlib import Path

from goodlearner.cli.probe import Status, Testing
from goodlearner.core.translator import Translator
from goodlearner.probes.comparing.comparison import Comparison
from goodlearner.probes.comparing.page import PAGE, TABLE, summary_text, write_comparison
from goodlearner.probes.systems.exchange import Awaited


def status_of(comparison: Comparison) -> Status:
    if comparison.verdict == "worse":
        return Status.FOUND
    return Status.UNTESTED if any(comparison.doubts()) else Status.PASSED


def show(comparison: Comparison, folder: Path) -> None:
    write_comparison(comparison, folder)
    print(summary_text(comparison))
    print(f"Side by side: {folder / PAGE}\nNumbers: {folder / TABLE}")


def compare(translators: Sequence[Translator], testing: Testing, margin: float) -> Status:
    for name in (TABLE, PAGE):  # an earlier run's files must not pass for this one's
        (testing.results / name).unlink(missing_ok=True)
    old, new = map(testing.runner, translators)
    awaited = []
    for each in (old, new):  # so that two folders get their inputs in one run
        try:
            each.ask_all()
        except Awaited as turn:
            awaited.append(str(turn))
    if awaited:
        print(*awaited, "  Verdict: too little evidence.", sep="\n")
        return Status.UNTESTED
    comparison = Comparison.of(old, new, margin)
    show(comparison, testing.results)
    return status_of(comparison)
