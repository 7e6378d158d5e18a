"""Draws on a warm worker: `draw.py target NAME CONFIG` or `draw.py report CONFIG`. A config is JSON."""

import json
import os
import sys
from functools import partial

from goodlearner.core.errors import exit_status
from goodlearner.runtime import warm


def main() -> int:
    """Only the worker pays for these imports."""
    from goodlearner.pipeline.drawing.render import render
    from goodlearner.pipeline.drawing.reporting import report
    from goodlearner.pipeline.products import products
    from goodlearner.studies.loading import load_config

    config = load_config(json.loads(sys.argv[-1]))
    if sys.argv[1] == "report":
        report(config)
    else:
        render(products(config)[sys.argv[2]])
    return 0


def preload() -> None:
    """A first config and a first figure fill the caches of pydantic and matplotlib."""
    import goodlearner.pipeline.drawing.reporting  # noqa: F401
    from goodlearner.report.figures import warm_up
    from goodlearner.studies.loading import load_config

    load_config({"preset": "smoke"})
    warm_up()


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        warm.serve(int(sys.argv[2]), partial(exit_status, main), preload)
    status = warm.run_warm([sys.executable, "-P", __file__], sys.argv[1:], dict(os.environ))
    os._exit(exit_status(main) if status is None else status)
