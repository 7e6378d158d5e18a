"""The processes that train one model together, each on a GPU of its own."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as distributed

from goodlearner.core.workspace import HELPER, Workspace
from goodlearner.nn.devices import require_gpu

LONGEST_WAIT = timedelta(hours=2)  # the helpers wait while the leader validates


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def from_leader(self, compute: Callable[[], Any]) -> Any:
        """The leader's result, in every process."""
        result = [compute() if self.leads else None]
        if self.size > 1:
            distributed.broadcast_object_list(result)
        return result[0]


@contextmanager
def teamed_up(workspace: Workspace) -> Iterator[Team]:
    """The leader starts this same job again for each helper. Only the leader outlives the block."""
    if workspace.device == "cuda":
        require_gpu(workspace.gpus)
    if workspace.gpus == 1:
        yield Team()
        return
    with ExitStack() as stack:
        rank, _, folder = os.environ.get(HELPER, "0").partition(" ")
        team = Team(int(rank), workspace.gpus)
        if team.leads:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            for helper in range(1, team.size):
                variables = os.environ | {HELPER: f"{helper} {folder}"}
                process = stack.enter_context(subprocess.Popen(sys.orig_argv, env=variables))
                stack.callback(process.kill)
        if workspace.device == "cuda":
            torch.cuda.set_device(team.rank)
        distributed.init_process_group(
            "nccl" if workspace.device == "cuda" else "gloo",
            store=distributed.FileStore(f"{folder}/meeting", team.size),
            rank=team.rank,
            world_size=team.size,
            timeout=LONGEST_WAIT,
        )
        yield team
        distributed.barrier()
        distributed.destroy_process_group()
    if not team.leads:
        sys.exit()
