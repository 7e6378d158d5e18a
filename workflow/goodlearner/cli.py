"""The `goodlearner` command."""

import os
import sys

import typer

from goodlearner.locations import ROOT

app = typer.Typer(add_completion=False, no_args_is_help=True)
PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.callback()
def main() -> None:
    """Regenerate the tables and figures of Variš (2022)."""


@app.command(context_settings=PASS_THROUGH)
def run(context: typer.Context) -> None:
    """Build targets (by default `quickstart`) in the current folder. All arguments go to Snakemake.

    For example: goodlearner run figure_4_4 --cores 4 --config preset=smoke
    """
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *context.args])
