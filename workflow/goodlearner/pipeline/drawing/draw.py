"""Runs on a warm worker the jobs that read the whole config, which is given as JSON.

draw.py target NAME CONFIG
draw.py report CONFIG
draw.py briefing RUN CONFIG
"""

import os
import sys
from functools import partial

from goodlearner.core.arguments import json_argument
from goodlearner.core.errors import exit_status
from goodlearner.runtime import warm


def main() -> int:
    """Do the job that the arguments name. The imports are here so that only the warm worker pays for them."""
    from goodlearner.pipeline.drawing.briefing import brief
    from goodlearner.pipeline.drawing.render import render
    from goodlearner.pipeline.drawing.reporting import report
    from goodlearner.pipeline.saved import save_config_of_drawing
    from goodlearner.pipeline.targets import configured_targets
    from goodlearner.studies.loading import load_config

    config = load_config(json_argument(sys.argv[-1]))
    match sys.argv[1:-1]:
        case ["target", name]:
            render(configured_targets(config)[name])
            save_config_of_drawing(config, name)
        case ["report"]:
            report(config)
        case ["briefing", argument]:
            run, everything = json_argument(argument), configured_targets(config)
            brief([everything[name] for name in run["targets"]], set(run["pending"]))
    return 0


def preload() -> None:
    """Fill the caches of pydantic and matplotlib, by loading a first config and drawing a first figure."""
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
