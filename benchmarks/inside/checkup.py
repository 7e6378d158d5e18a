"""The checks of `goodlearner doctor`, in a Python that has only PyTorch."""

import argparse
import sys

from throughput import BASE, STRINGS

from goodlearner.core.descriptions.workloads import Checkup
from goodlearner.core.errors import without_traceback
from goodlearner.core.workspace import Workspace
from goodlearner.engine.speed.checkup import findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    on_gpu = (device := parser.parse_args().device) == "cuda"
    workspace = Workspace("", device, engine="torch", graphs=on_gpu, compiles=on_gpu)
    is_sound = True
    for name, found in findings(Checkup(BASE if on_gpu else STRINGS, seconds=2), workspace):
        print(f"{name}: {found}", flush=True)
        if name == "errors" and isinstance(found, dict):
            is_sound = all(error <= tolerance for error, tolerance in found.values())
    return 0 if is_sound else 1


if __name__ == "__main__":
    with without_traceback():
        sys.exit(main())
