"""Data-parallel training: the processes that train one model together, each on a GPU of its own."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

import torch
import torch.distributed as distributed

from goodlearner.core.errors import ExitStatus
from goodlearner.core.workspace import HELPER, Workspace
from goodlearner.nn.devices import require_gpu

LONGEST_WAIT = timedelta(hours=2)  # the helpers wait while the leader validates
WATCH_SECONDS = 1


@dataclass(frozen=True)
class ProcessGroup:
    rank: int = 0
    size: int = 1

    @property
    def is_rank_zero(self) -> bool:
        return self.rank == 0

    def broadcast(self, compute: Callable[[], Any]) -> Any:
        """Call `compute` on rank 0 alone, and return its result in every process."""
        result = [compute() if self.is_rank_zero else None]
        if self.size > 1:
            distributed.broadcast_object_list(result)
        return result[0]


@contextmanager
def watching(failure: Callable[[], int | None], helpers: list[subprocess.Popen]) -> Iterator[None]:
    """End this process, and its `helpers`, as soon as `failure` gives an exit status.

    Under NCCL a process would wait for a dead one until `LONGEST_WAIT` is over, and keep its card meanwhile.
    """
    is_over = threading.Event()

    def watch() -> None:
        while not is_over.wait(WATCH_SECONDS):
            if status := failure():
                for process in helpers:
                    process.kill()
                os._exit(status % 256)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def failed_helper(helpers: list[subprocess.Popen]) -> int | None:
    """Return the exit status of a helper that has failed. A killed one has left no message of its own."""
    for rank, process in enumerate(helpers, 1):
        if status := process.poll():
            if status < 0:
                print(f"the process on GPU {rank} was ended by signal {-status}", file=sys.stderr, flush=True)
            return status
    return None


@contextmanager
def process_group(workspace: Workspace) -> Iterator[ProcessGroup]:
    """Start a process for each further GPU, and yield the group. Only rank 0 outlives the block."""
    if workspace.device == "cuda":
        require_gpu(workspace.gpus)
    if workspace.gpus == 1:
        yield ProcessGroup()
        return
    with ExitStack() as stack:
        rank, _, folder = os.environ.get(HELPER, "0").partition(" ")
        group = ProcessGroup(int(rank), workspace.gpus)
        if group.is_rank_zero:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            helpers = []
            for helper in range(1, group.size):
                variables = os.environ | {HELPER: f"{helper} {folder}"}
                helpers.append(stack.enter_context(subprocess.Popen(sys.orig_argv, env=variables)))
                stack.callback(helpers[-1].kill)
            stack.enter_context(watching(partial(failed_helper, helpers), helpers))
        else:
            leader = os.getppid()
            stack.enter_context(watching(lambda: None if os.getppid() == leader else ExitStatus.CRASHED, []))
        if workspace.device == "cuda":
            torch.cuda.set_device(group.rank)
        distributed.init_process_group(
            "nccl" if workspace.device == "cuda" else "gloo",
            store=distributed.FileStore(f"{folder}/meeting", group.size),
            rank=group.rank,
            world_size=group.size,
            timeout=LONGEST_WAIT,
        )
        yield group
        distributed.barrier()
        distributed.destroy_process_group()
    if not group.is_rank_zero:
        sys.exit()
