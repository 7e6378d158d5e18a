"""Keeps the training speeds that were measured on this user's machines, for the estimates of `plan`."""

import functools
from dataclasses import dataclass
from pathlib import Path

from goodlearner.core.descriptions.workloads import Workload
from goodlearner.core.files import read_json, write_json
from goodlearner.core.locations import writable_cache

# A batch's fixed seconds, and its floating-point operations a second.
ASSUMED = {"cpu": (0.015, 35e9), "cuda": (0.03, 50e12)}


@dataclass(frozen=True)
class Speed:
    fixed_seconds: float  # of a batch
    operations: float  # a second
    hardware: str = ""  # on which `goodlearner doctor` measured it


def record_speed(device: str, speed: Speed) -> None:
    write_json(writable_cache("speeds") / f"{device}.json", vars(speed))


@functools.cache
def speed_in(path: Path) -> Speed | None:
    return Speed(**read_json(path)) if path.exists() else None


def speed_of(device: str) -> Speed:
    return speed_in(writable_cache("speeds") / f"{device}.json") or Speed(*ASSUMED[device])


def trials_of(workload: Workload) -> Path:
    return writable_cache("speeds") / workload.digest


def tried_seconds(workload: Workload) -> float | None:
    """Return the seconds of an update in its fastest mode, on the GPU that last tried this workload."""
    paths = sorted(trials_of(workload).glob("[!.]*.json"), key=lambda path: path.stat().st_mtime)
    outcomes = [read_json(path) for path in paths]
    on_latest = (each for each in outcomes if each["hardware"] == outcomes[-1]["hardware"])
    return min((seconds for each in on_latest for seconds in each.get("seconds", {}).values()), default=None)
