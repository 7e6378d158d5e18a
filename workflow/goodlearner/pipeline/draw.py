"""Starts `render.py` or `report.py` on a warm worker: `draw.py MODULE ARGUMENT...`."""

import gc
import os
import sys
from functools import partial
from importlib import import_module

from goodlearner import warm
from goodlearner.errors import exit_status


def main() -> int:
    import_module(f"goodlearner.pipeline.{sys.argv[1]}").main(*sys.argv[2:])
    return 0


def preload() -> None:
    """A first config and a first figure fill the caches of pydantic and matplotlib."""
    import_module("goodlearner.pipeline.report").load_config({"preset": "smoke"})
    import_module("goodlearner.report.figures").warm_up()
    gc.freeze()


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        warm.serve(int(sys.argv[2]), partial(exit_status, main), [preload])
    status = warm.run_warm([sys.executable, "-P", __file__], sys.argv[1:], dict(os.environ))
    os._exit(exit_status(main) if status is None else status)
