"""Hands out a workstation's GPUs, which Snakemake counts but does not assign."""

import os
import socket
import sys
import time

from goodlearner.core.errors import UserError
from goodlearner.core.locations import writable_cache
from goodlearner.core.locks import try_lock
from goodlearner.core.workspace import Workspace
from goodlearner.runtime.cards import queried, visible_cards

WAITING = "Waiting for a GPU that another goodlearner job is using."


def visible_gpus() -> list[str]:
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return [gpu for gpu in os.environ["CUDA_VISIBLE_DEVICES"].split(",") if gpu not in ("", "-1")]
    return queried("uuid")


def resolved_device(device: str, on_cluster: bool = False) -> str:
    """Turn `auto` into `cpu` or `cuda`. A cluster is taken to have GPUs, which its login node cannot see."""
    if device != "auto":
        return device
    return "cuda" if on_cluster or visible_gpus() else "cpu"


def require_visible_gpus(wanted: int) -> list[str]:
    if not (gpus := visible_gpus()):
        raise UserError("the config says `device: cuda`, but no GPU is visible. Use `device: cpu` here.")
    if len(gpus) < wanted:
        raise UserError(f"`gpu.per_model` is {wanted}, but only {len(gpus)} GPU(s) are visible")
    return gpus


def release(locks: list[int | None]) -> None:
    for lock in locks:
        if lock is not None:
            os.close(lock)


def try_claim(gpus: list[str], wanted: int, share: int) -> dict[str, list[int | None]]:
    """Return the locks of `wanted` GPUs, or nothing if too few are free.

    `share` jobs may use one GPU at once.
    """
    claimed: dict[str, list[int | None]] = {}
    for seat in range(share):  # an idle GPU before a second seat on a busy one
        for gpu in (gpu for gpu in gpus if gpu not in claimed):
            name = f"{socket.gethostname()}-{gpu.replace('/', '-')}"
            locks = [
                try_lock(writable_cache("gpus") / name, shared=share > 1),
                try_lock(writable_cache("gpus") / f"{name}.{seat}"),
            ]
            if None in locks:
                release(locks)
                continue
            claimed[gpu] = locks
            if len(claimed) == wanted:
                return claimed
    for locks in claimed.values():
        release(locks)
    return {}


def await_gpus(wanted: int, share: int) -> dict[str, list[int | None]]:
    """Wait until `wanted` GPUs are free, and return their locks. A log says when the wait begins and ends."""
    gpus = require_visible_gpus(wanted)
    if any(card.is_exclusive for card in visible_cards()):
        share = 1
    if not (claimed := try_claim(gpus, wanted, share)):
        print(WAITING, file=sys.stderr, flush=True)
        while not (claimed := try_claim(gpus, wanted, share)):
            time.sleep(1)
        print("A GPU is free now.", file=sys.stderr, flush=True)
    return claimed


def claim_gpus(wanted: int, share: int) -> list[str]:
    """Wait for GPUs and return their names. The claim ends with this process, and outlasts its `exec`."""
    claimed = await_gpus(wanted, share)
    for lock in (lock for locks in claimed.values() for lock in locks if lock is not None):
        os.set_inheritable(lock, True)
    return list(claimed)


def await_turn(workspace: Workspace) -> None:
    """Wait where the user sees it, before starting a job whose own output is hidden."""
    if workspace.device == "cuda" and not workspace.scheduled:
        for locks in await_gpus(workspace.gpus, workspace.gpu_share).values():
            release(locks)
