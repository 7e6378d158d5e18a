"""`goodlearner ARGUMENT...` on a warm worker, which spares each test the seconds of Snakemake's imports."""

import os
import sys
from functools import partial

from goodlearner.core.errors import exit_status
from goodlearner.runtime import warm


def main():
    from goodlearner.cli.app import app

    sys.stdout = os.fdopen(1, "w", closefd=False)  # the server's still believes that it can seek
    app(prog_name="goodlearner")


def preload():
    import snakemake.cli

    import goodlearner.cli.app
    import goodlearner.pipeline.drawing.replot
    import goodlearner.pipeline.running.setup  # noqa: F401
    from goodlearner.studies.loading import load_config

    snakemake.cli.get_argument_parser()
    load_config({"preset": "smoke"})


if sys.argv[1] == "--serve":
    warm.serve(int(sys.argv[2]), partial(exit_status, main), preload)
status = warm.run_warm([sys.executable, __file__], sys.argv[1:], dict(os.environ))
os._exit(exit_status(main) if status is None else status)
