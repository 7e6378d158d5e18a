"""Lists this machine's GPUs, and checks that an environment's PyTorch has kernels for them."""

import os
import subprocess
from dataclasses import dataclass, fields

from goodlearner.core.errors import UserError

OLDEST_DRIVER = 525  # the first for CUDA 12
# The oldest compute capability of each environment. tests/optional compares these with the real builds.
OLDEST_CAPABILITY = {"fairseq-cuda": 7.0, "comet-cuda": 7.0, "torch-cuda": 5.0, "transformers-cuda": 5.0}


@dataclass(frozen=True)
class Gpu:
    index: str
    uuid: str
    name: str
    compute_cap: str
    compute_mode: str
    driver_version: str

    def is_called(self, device: str) -> bool:
        """Tell whether an entry of CUDA_VISIBLE_DEVICES names this GPU."""
        return device == self.index or (device.startswith("GPU-") and self.uuid.startswith(device))

    @property
    def is_exclusive(self) -> bool:
        """Whether only one process at a time may use it."""
        return self.compute_mode.startswith("Exclusive")


def queried(names: str) -> list[str]:
    """Return a line of nvidia-smi's fields for each card, or nothing if there is no driver."""
    try:
        query = ["nvidia-smi", f"--query-gpu={names}", "--format=csv,noheader"]
        answer = subprocess.run(query, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return []
    return [line.strip() for line in answer.stdout.splitlines()]


def visible_cards() -> list[Gpu]:
    rows = (line.split(", ") for line in queried(",".join(each.name for each in fields(Gpu))))
    cards = [Gpu(*row) for row in rows if len(row) == len(fields(Gpu)) and "N/A" not in row[3]]
    if "CUDA_VISIBLE_DEVICES" not in os.environ:
        return cards
    return [card for card in cards if any(map(card.is_called, os.environ["CUDA_VISIBLE_DEVICES"].split(",")))]


def require_supported_cards(build: str) -> None:
    """Name a card that the environment `build` cannot use, before its gigabytes are downloaded."""
    for card in visible_cards() if build in OLDEST_CAPABILITY else ():
        ways_out = ["`device: cpu`", "an environment of your own under `environments:`"]
        if int(card.driver_version.partition(".")[0]) < OLDEST_DRIVER:
            problem = f"its driver is {card.driver_version}, and CUDA 12 needs {OLDEST_DRIVER} or newer"
        elif (capability := float(card.compute_cap)) < OLDEST_CAPABILITY[build]:
            problem = (
                f"it has compute capability {capability}, and that build needs {OLDEST_CAPABILITY[build]}"
            )
            if build == "fairseq-cuda" and capability >= OLDEST_CAPABILITY["torch-cuda"]:
                ways_out.insert(0, "`engine: torch`, whose build supports it")
        else:
            continue
        raise UserError(
            f"{build} cannot run on the {card.name}: {problem}. Use {', or '.join(ways_out)}. "
            "If you have other cards, name them in CUDA_VISIBLE_DEVICES."
        )
