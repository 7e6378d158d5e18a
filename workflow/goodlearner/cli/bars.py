"""Shows how far a long command has come: as a bar in a terminal, and else as a line now and then."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

PLAIN_REPORT_SECONDS = 10
SPEED_SECONDS = 300  # over which the speed is taken, since work comes in large batches


@contextmanager
def shown(subject: str, purpose: str, total: int | None) -> Iterator[Callable[[int], None]]:
    title, console, stopped = f"{subject}: {purpose}", Console(stderr=True), threading.Event()
    name = TextColumn("{task.description:.70}", markup=False)
    columns = name, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, speed_estimate_period=SPEED_SECONDS)
    task = bar.add_task(title, total=total)

    def report_in_lines() -> None:
        while not stopped.wait(PLAIN_REPORT_SECONDS):
            seconds = bar.tasks[0].time_remaining
            left = f", about {timedelta(seconds=seconds)} left" if seconds else ""
            print(f"{title}, {bar.tasks[0].completed:,.0f} done{left}", file=sys.stderr, flush=True)

    if console.is_terminal:
        with bar:
            yield partial(bar.advance, task)
        return
    print(title, file=sys.stderr, flush=True)
    threading.Thread(target=report_in_lines, daemon=True).start()
    try:
        yield partial(bar.advance, task)
    finally:
        stopped.set()
