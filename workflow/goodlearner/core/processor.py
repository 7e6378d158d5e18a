"""Reads the name and the features of this machine's processor."""

import platform
import re
from pathlib import Path

BF16_FLAG = "avx512_bf16"  # a processor without it is 16 times slower in bf16 than in fp32


def processor_description() -> str:
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""


def has_bf16_flag() -> bool:
    return BF16_FLAG in processor_description().split()


def processor_name() -> str:
    found = re.search(r"model name\s*: (.*)", processor_description())
    return found[1] if found else platform.machine()
