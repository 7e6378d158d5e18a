"""Batches from a pipe, which answer a slow writer at once and a fast one in bulk."""

import threading
from collections.abc import Iterable, Iterator
from queue import Empty, Queue
from typing import Any, TypeVar

Item = TypeVar("Item")
PAUSE_SECONDS = 0.1  # without a new item, after which a batch is handed on


class Ended(Exception):
    pass


def as_they_come(items: Iterable[Item], most: int) -> Iterator[list[Item]]:
    """If `items` fails, those that came before are handed on first."""
    waiting: Queue[Any] = Queue(most)

    def read() -> None:
        try:
            for item in items:
                waiting.put(item)
            waiting.put(Ended())
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    batch: list[Item] = []
    while True:
        try:
            item = waiting.get(timeout=PAUSE_SECONDS if batch else None)
        except Empty:
            yield batch
            batch = []
            continue
        if isinstance(item, Exception):
            yield from [batch] if batch else []
            if isinstance(item, Ended):
                return
            raise item
        batch.append(item)
        if len(batch) == most:
            yield batch
            batch = []
