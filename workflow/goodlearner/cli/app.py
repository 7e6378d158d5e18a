"""The `goodlearner` command. Each subcommand imports what it needs, so that the others start quickly."""

import gc
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from goodlearner.cli import translators
from goodlearner.cli.preflight import prepare_for_snakemake
from goodlearner.core.errors import UserError, without_traceback
from goodlearner.core.locations import ROOT

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_show_locals=False)
PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}
SLURM_PROFILE = "profiles/slurm"
COLLECTED_AFTER = 100_000  # new objects; at the usual 700, a third of the start goes into looking for garbage


@app.callback()
def main() -> None:
    """Regenerate the tables and figures of Variš (2022)."""
    gc.set_threshold(COLLECTED_AFTER)
    # A finding may quote characters that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


@app.command(context_settings=PASS_THROUGH)
def run(context: typer.Context) -> None:
    """Build targets (by default `quickstart`) in the current folder. All arguments go to Snakemake.

    For example: goodlearner run figure_4_4 --cores 4 --config preset=smoke
    """
    profile = SLURM_PROFILE if Path(SLURM_PROFILE).exists() else str(ROOT / SLURM_PROFILE)
    arguments = [profile if argument == SLURM_PROFILE else argument for argument in context.args]
    with without_traceback():
        prepare_for_snakemake(arguments)
    sys.argv = ["snakemake", "--snakefile", str(ROOT / "Snakefile"), *arguments]
    from snakemake.cli import main

    main()


@app.command(context_settings=PASS_THROUGH)
def plan(
    context: typer.Context,
    hours: Annotated[
        float | None, typer.Option(help="Choose what judges the most claims in this time.")
    ] = None,
    disk: Annotated[str | None, typer.Option(help="Likewise within a size, such as 50GB.")] = None,
    models: Annotated[bool, typer.Option("--models", help="List every model too.")] = False,
) -> None:
    """Show the state and the cost of targets (by default `all`). Starts nothing.

    Takes --config, --configfile, --directory and --profile as `run` does.
    """
    from goodlearner.cli.plan import plan_text

    with without_traceback():
        text = plan_text(context.args, hours, disk, models)
    print(text)


@app.command(context_settings=PASS_THROUGH)
def replot(context: typer.Context) -> None:
    """Draw targets (by default all that have scores) again from the score files. Never trains.

    Without --config or --configfile, each target is drawn under the config that last made it.
    """
    from goodlearner.cli.config_options import Invocation
    from goodlearner.pipeline.drawing import replot

    with without_traceback():
        given = Invocation.enter("replot", context.args)
        replot.replot([given.config()] if given.is_stated else replot.configs_here(), given.arguments)


@app.command(context_settings=PASS_THROUGH)
def doctor(context: typer.Context) -> None:
    """Check that training works on this machine, and time it for `plan`.

    Takes --config, --configfile and --directory as `run` does.
    """
    from goodlearner.cli.config_options import Invocation
    from goodlearner.cli.doctor import doctor

    with without_traceback():
        doctor(Invocation.enter("doctor", context.args).config())


@app.command("list", context_settings=PASS_THROUGH)
def list_(context: typer.Context) -> None:
    """List the `targets` with their state, the trained `models`, or both.

    Takes --config, --configfile and --directory as `run` does. Without a config, it lists all models.
    """
    from goodlearner.cli.config_options import Invocation
    from goodlearner.cli.listing import models_text, targets_text

    with without_traceback():
        given = Invocation.enter("list", context.args)
        kinds = given.arguments or ["targets", "models"]
        if unknown := set(kinds) - {"targets", "models"}:
            raise UserError(f"`list` takes `targets` or `models`, not `{min(unknown)}`")
        if "targets" in kinds:
            print(targets_text(given.config()))
        if "models" in kinds:
            print(*models_text(given.results_folders()), sep="\n")


@app.command(context_settings=PASS_THROUGH)
def clean(
    context: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", help="Remove them.")] = False,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Also give up the earlier runs that never finished.")
    ] = False,
) -> None:
    """List the models and data that no saved config needs. It removes them only with --yes.

    Takes --directory as `run` does. With --config or --configfile, it looks only at that config's folder.
    """
    from goodlearner.cli.clean import clean
    from goodlearner.cli.config_options import Invocation

    with without_traceback():
        given = Invocation.enter("clean", context.args)
        if given.arguments:
            raise UserError("`clean` takes no targets. To name a folder, give `--config name=NAME`.")
        clean(given.results_folders(), yes, keeps_unfinished=not unfinished)


@app.command(context_settings=PASS_THROUGH)
def trace(
    context: typer.Context,
    export: Annotated[
        Path | None, typer.Option(help="Write the training text, sources, outputs and references here.")
    ] = None,
) -> None:
    """Show the models, texts and code behind some cells of a target.

    For example: goodlearner trace figure_4_4 train_bin=10 test_bin=20

    Takes --config, --configfile and --directory as `run` does, after the keys.
    """
    from goodlearner.cli.config_options import Invocation
    from goodlearner.cli.trace import trace

    folder = export.absolute() if export else None
    with without_traceback():
        given = Invocation.enter("trace", context.args)
        trace(given.arguments, given.config(), given.is_stated, folder)


@app.command()
def verify(
    targets: Annotated[list[str] | None, typer.Argument(help="By default, all and the pages too.")] = None,
) -> None:
    """Compute the published scores, intervals and verdicts again, without training.

    They follow from the statistics of each test sentence. It names what differs, and then ends with status 1.
    """
    from goodlearner.publication.verify import docs_folder, verify

    with without_traceback():
        agrees = verify(docs_folder(), targets or [])
    raise typer.Exit(0 if agrees else 1)


@app.command()
def export(
    model: Annotated[str, typer.Argument(help="A model's folder, or the start of its name.")],
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    to: Annotated[Literal["fairseq", "ctranslate2"], typer.Option(help="The toolkit.")],
    checkpoint: Literal["chosen", "best", "last"] = "chosen",
) -> None:
    """Write a model, with its vocabulary, for stock fairseq or CTranslate2."""
    from goodlearner.cli.exporting import export

    with without_traceback():
        export(model, to, folder, checkpoint)


@app.command()
def schema() -> None:
    """Print the JSON Schema of the config, for an editor."""
    print((ROOT / "resources/config.schema.json").read_text(encoding="utf-8"), end="")


for command in (
    translators.translate,
    translators.probe,
    translators.compare,
    translators.lint,
    translators.cure,
):
    app.command()(command)
