"""Groups the items of a stream into batches, without making a slow writer wait for a full one."""

import threading
from collections.abc import Iterable, Iterator
from queue import Empty, Queue
from typing import Any, TypeVar

Item = TypeVar("Item")
PAUSE_SECONDS = 0.1  # without a new item, after which a batch is handed on


class Ended(Exception):
    pass


def batches_from_stream(items: Iterable[Item], most: int) -> Iterator[list[Item]]:
    """Yield batches of up to `most` items, and a smaller one whenever the stream pauses.

    If the stream raises an error, the items that came before it are yielded first.
    """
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
