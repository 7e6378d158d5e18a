"""What this machine says of its processor."""

import platform
import re
from pathlib import Path


def processor_description() -> str:
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""


def processor_name() -> str:
    found = re.search(r"model name\s*: (.*)", processor_description())
    return found[1] if found else platform.machine()
