"""How far a long command has come: as a bar in a terminal, and else as a line now and then."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

PLAIN_REPORT_SECONDS = 10


@contextmanager
def shown(subject: str, purpose: str, total: int | None) -> Iterator[Callable[[int], None]]:
    title, console, stopped = f"{subject}: {purpose}", Console(stderr=True), threading.Event()
    name = TextColumn("{task.description:.70}", markup=False)
    columns = name, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True)
    task = bar.add_task(title, total=total)

    def report_in_lines() -> None:
        while not stopped.wait(PLAIN_REPORT_SECONDS):
            print(f"{title}, {bar.tasks[0].completed:,.0f} done", file=sys.stderr, flush=True)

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
