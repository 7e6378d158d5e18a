"""The `goodlearner` command. Each subcommand imports what it needs, so that the others start quickly."""

import argparse
import math
import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from goodlearner.errors import UserError, without_traceback
from goodlearner.locations import JOB, ROOT
from goodlearner.symbols import MOST_SUBWORDS

app = typer.Typer(add_completion=False, no_args_is_help=True)
PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}
SLURM_PROFILE = "profiles/slurm"


def require_writable(arguments: list[str]) -> None:
    """Snakemake writes to the working folder before it reads the workflow."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    folder = parser.parse_known_args(arguments)[0].directory.absolute() / ".snakemake"
    if not os.access(existing := next(each for each in [folder, *folder.parents] if each.exists()), os.W_OK):
        raise UserError(f"{existing} is read-only. Run in another folder, or name one with --directory.")


@app.callback()
def main() -> None:
    """Regenerate the tables and figures of Variš (2022)."""


@app.command(context_settings=PASS_THROUGH)
def run(context: typer.Context) -> None:
    """Build targets (by default `quickstart`) in the current folder. All arguments go to Snakemake.

    For example: goodlearner run figure_4_4 --cores 4 --config preset=smoke
    """
    profile = SLURM_PROFILE if Path(SLURM_PROFILE).exists() else str(ROOT / SLURM_PROFILE)
    arguments = [profile if argument == SLURM_PROFILE else argument for argument in context.args]
    with without_traceback():
        require_writable(arguments)
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *arguments])


@app.command(context_settings=PASS_THROUGH)
def plan(context: typer.Context) -> None:
    """List the models that targets (by default `all`) need, their state and their cost. Starts nothing.

    Takes --config, --configfile, --directory and --profile as `run` does.
    """
    from goodlearner.config.arguments import overrides, parse
    from goodlearner.pipeline.overview import Overview
    from goodlearner.pipeline.plan import Plan, Request
    from goodlearner.pipeline.quantiles import configured

    options = parse(context.args, "plan")
    with without_traceback():
        values, request = (
            overrides(options),
            Request(options.targets or ["all"], on_cluster=bool(options.profile)),
        )
        os.chdir(options.directory)
        print(Overview(Plan(configured(values), lambda: request)).text())


@app.command(context_settings=PASS_THROUGH)
def replot(context: typer.Context) -> None:
    """Draw targets (by default all that have scores) again from the score files. Never trains.

    Without --config or --configfile, each target is drawn under the config that last made it.
    """
    from goodlearner.config.arguments import overrides, parse
    from goodlearner.config.loading import load_config
    from goodlearner.pipeline import replot
    from goodlearner.pipeline.quantiles import without_quantiles

    options = parse(context.args, "replot")
    with without_traceback():
        values = overrides(options) if options.config or options.configfile else None
        os.chdir(options.directory)
        replot.replot(
            [load_config(without_quantiles(values))] if values else replot.configs_here(), options.targets
        )


@app.command(context_settings=PASS_THROUGH)
def doctor(context: typer.Context) -> None:
    """Check that training works on this machine, and time it for `plan`.

    Takes --config, --configfile and --directory as `run` does.
    """
    from goodlearner.commands.doctor import doctor
    from goodlearner.config.arguments import overrides, parse
    from goodlearner.config.loading import load_config
    from goodlearner.pipeline.quantiles import without_quantiles

    options = parse(context.args, "doctor")
    with without_traceback():
        values = overrides(options)
        os.chdir(options.directory)
        doctor(load_config(without_quantiles(values)))


@app.command()
def translate(
    model: Annotated[str, typer.Argument(help="A model's folder, or the start of its name.")],
    source: Annotated[str | None, typer.Option("--from", help="For a multilingual model.")] = None,
    target: Annotated[str | None, typer.Option("--to", help="For a multilingual model.")] = None,
    beam: Annotated[int | None, typer.Option(min=1, max=100, help="By default 4, and 1 for strings.")] = None,
    length_penalty: float = 0.6,
    max_length: Annotated[int, typer.Option(min=1, max=MOST_SUBWORDS, help="In subwords.")] = 200,
    checkpoint: Literal["chosen", "best", "last", "ensemble"] = "chosen",
    device: Literal["auto", "cpu", "cuda"] = "auto",
    threads: Annotated[int, typer.Option(min=1)] = 1,
    environment: Annotated[
        Path | None, typer.Option(exists=True, help="A ready environment for the engine.")
    ] = None,
    engine: Annotated[
        Literal["fairseq", "torch"] | None,
        typer.Option(help="By default the one that the model's folder last ran with."),
    ] = None,
) -> None:
    """Translate standard input with a trained model: plain text, one sentence a line."""
    from goodlearner.descriptions.models import Decoding, Translation
    from goodlearner.descriptions.sources import Strings
    from goodlearner.pipeline.gpus import resolved_device
    from goodlearner.pipeline.translate import check_usable, described, direction, model_folder, workspace_for

    with without_traceback():
        trained = described(folder := model_folder(model))
        edits_strings = any(any(step.parts(Strings)) for step in trained.ancestors.values())
        decoding = Decoding(beam or (1 if edits_strings else 4), length_penalty, max_length)
        step = Translation(trained, direction(trained, source, target), decoding, checkpoint)
        workspace = workspace_for(folder.parents[1], resolved_device(device), engine, environment)
        check_usable(trained, workspace)
        if not math.isfinite(length_penalty):
            raise UserError("`--length-penalty` must be a finite number")
        job = workspace.job(step)
    os.execv(
        sys.executable,
        [sys.executable, "-P", str(JOB), job, "--call", "translate", "--threads", str(threads)],
    )
