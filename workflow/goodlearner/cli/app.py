"""The `goodlearner` command. Each subcommand imports what it needs, so that the others start quickly."""

import argparse
import gc
import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from goodlearner.core.errors import UserError, without_traceback
from goodlearner.core.locations import ROOT
from goodlearner.symbols import MOST_SUBWORDS

app = typer.Typer(add_completion=False, no_args_is_help=True)
PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}
SLURM_PROFILE = "profiles/slurm"
COLLECTED_AFTER = 100_000  # new objects; at the usual 700, a third of the start goes into looking for garbage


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
    sys.argv = ["snakemake", "--snakefile", str(ROOT / "Snakefile"), *arguments]
    gc.set_threshold(COLLECTED_AFTER)
    from snakemake.cli import main

    main()


@app.command(context_settings=PASS_THROUGH)
def plan(context: typer.Context) -> None:
    """List the models that targets (by default `all`) need, their state and their cost. Starts nothing.

    Takes --config, --configfile, --directory and --profile as `run` does.
    """
    from goodlearner.config.arguments import overrides, parse
    from goodlearner.pipeline.planning.plan import Plan, Request
    from goodlearner.pipeline.planning.prices import Overview
    from goodlearner.pipeline.planning.quantiles import configured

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
    from goodlearner.pipeline.drawing import replot
    from goodlearner.pipeline.planning.quantiles import without_quantiles
    from goodlearner.studies.loading import load_config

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
    from goodlearner.cli.doctor import doctor
    from goodlearner.config.arguments import overrides, parse
    from goodlearner.pipeline.planning.quantiles import without_quantiles
    from goodlearner.studies.loading import load_config

    options = parse(context.args, "doctor")
    with without_traceback():
        values = overrides(options)
        os.chdir(options.directory)
        doctor(load_config(without_quantiles(values)))


@app.command("list", context_settings=PASS_THROUGH)
def list_(context: typer.Context) -> None:
    """List the `targets` with their state, the trained `models`, or both.

    Takes --config, --configfile and --directory as `run` does. Without a config, it lists all models.
    """
    from goodlearner.cli.listing import models_text, targets_text
    from goodlearner.config.arguments import overrides, parse
    from goodlearner.pipeline.planning.quantiles import without_work

    options = parse(context.args, "list")
    with without_traceback():
        kinds, values = options.targets or ["targets", "models"], overrides(options)
        if unknown := set(kinds) - {"targets", "models"}:
            raise UserError(f"`list` takes `targets` or `models`, not `{min(unknown)}`")
        os.chdir(options.directory)
        config = without_work(values)
        folders = (
            [config.results] if options.config or options.configfile else sorted(Path("results").glob("*/"))
        )
        if "targets" in kinds:
            print(targets_text(config))
        if "models" in kinds:
            print(*models_text(folders), sep="\n")


@app.command(context_settings=PASS_THROUGH)
def clean(
    context: typer.Context, yes: Annotated[bool, typer.Option("--yes", help="Remove them.")] = False
) -> None:
    """List the models and data that no saved config needs. It removes them only with --yes.

    Takes --directory as `run` does. With --config or --configfile, it looks only at that config's folder.
    """
    from goodlearner.cli.clean import clean
    from goodlearner.config.arguments import overrides, parse
    from goodlearner.pipeline.planning.quantiles import without_work

    options = parse(context.args, "clean")
    with without_traceback():
        if options.targets:
            raise UserError("`clean` takes no targets. To name a folder, give `--config name=NAME`.")
        values = overrides(options) if options.config or options.configfile else None
        os.chdir(options.directory)
        clean([without_work(values).results] if values else sorted(Path("results").glob("*/")), yes)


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


SYSTEM = "One of our models, hf:NAME_OR_FOLDER, cmd:COMMAND or files:FOLDER."
Languages = Annotated[tuple[str, str] | None, typer.Option(metavar="SOURCE TARGET", help="Such as: en de.")]
Beam = Annotated[int | None, typer.Option(min=1, max=100, help="By default the model's own; ours take 4.")]
Device = Literal["auto", "cpu", "cuda"]
Threads = Annotated[int | None, typer.Option(min=1, help="By default all for hf:, and one for our models.")]
Environment = Annotated[Path | None, typer.Option(exists=True, help="A ready environment for the model.")]
RemoteCode = Annotated[bool, typer.Option("--trust-remote-code", help="Let an hf: model run its own code.")]
Timeout = Annotated[float, typer.Option(min=0.1, help="The seconds for which a command may be silent.")]
Steering = Annotated[float, typer.Option(min=0, help="Leads our models towards the expected length.")]
WholeNames = Annotated[bool, typer.Option("--whole-names", help="Our models finish a name that they begin.")]
PROMPT = "Such as 'translate English to German: {text}'."


def given_options(context: typer.Context) -> list[str]:
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return [name for name, source in sources.items() if source and source.name == "COMMANDLINE"]


@app.command()
def translate(
    context: typer.Context,
    model: Annotated[str, typer.Argument(metavar="SYSTEM", help=SYSTEM)],
    source: Annotated[str | None, typer.Option("--from", help="For a multilingual model.")] = None,
    target: Annotated[str | None, typer.Option("--to", help="For a multilingual model.")] = None,
    beam: Beam = None,
    length_penalty: float = 0.6,
    max_length: Annotated[int, typer.Option(min=1, max=MOST_SUBWORDS, help="In subwords.")] = 200,
    checkpoint: Literal["chosen", "best", "last", "ensemble"] = "chosen",
    device: Device = "auto",
    threads: Threads = None,
    environment: Environment = None,
    engine: Annotated[
        Literal["fairseq", "torch"] | None,
        typer.Option(help="By default the one that the model's folder last ran with."),
    ] = None,
    max_words: Annotated[
        int | None, typer.Option(min=1, help="Split longer lines, and join them again.")
    ] = None,
    languages: Languages = None,
    prompt: Annotated[str | None, typer.Option(help=PROMPT)] = None,
    trust_remote_code: RemoteCode = False,
    timeout: Timeout = 600,
    steering: Steering = 0,
    whole_names: WholeNames = False,
) -> None:
    """Translate standard input with any system: plain text, a line for each line."""
    from goodlearner.cli.choosing import Machine, Search, labels_for, refuse_idle_options, system_named
    from goodlearner.cli.translate import translate
    from goodlearner.probes.systems.naming import Options

    with without_traceback():
        refuse_idle_options(given_options(context), [model])
        codes = languages or (source or "", target or "")
        options, search = (
            Options(codes, prompt, beam, trust_remote_code),
            Search(length_penalty, max_length, checkpoint, steering, whole_names),
        )
        system, workspace = system_named(
            model, options, Machine(device, threads, engine, environment), search
        )
        translate(labels_for([model], [])[0], system, workspace, codes, max_words, timeout)


@app.command()
def probe(
    context: typer.Context,
    systems: Annotated[list[str], typer.Argument(metavar="SYSTEM...", help=SYSTEM)],
    languages: Annotated[tuple[str, str], typer.Option(metavar="SOURCE TARGET", help="Such as: en de.")],
    source: Annotated[Path, typer.Option(help="Test sentences, one a line.")],
    reference: Annotated[Path | None, typer.Option(help="Their translations.")] = None,
    training: Annotated[
        Path | None, typer.Option(help="The source side of the training text, for `similarity`.")
    ] = None,
    glossary: Annotated[Path | None, typer.Option(help="Terms and their translations, for `terms`.")] = None,
    prompt: Annotated[list[str] | None, typer.Option(help=f"{PROMPT} Once, or once for each system.")] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(help="Among length,joined,fragments,names,similarity,numbers,markup,characters,terms."),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Use only so many source lines.")] = None,
    name: Annotated[str, typer.Option(help="The results go to results/NAME/.")] = "probe",
    directory: Annotated[
        Path, typer.Option("--directory", "-d", help="The folder that holds results/.")
    ] = Path(),
    fail_on_finding: Annotated[
        bool,
        typer.Option("--fail-on-finding", help="End with 3 on a finding, and with 4 on too little evidence."),
    ] = False,
    label: Annotated[list[str] | None, typer.Option(help="A name for each system, in their order.")] = None,
    system_version: Annotated[
        list[str] | None, typer.Option(help="Lets a command's answers be reused for as long as this stays.")
    ] = None,
    max_words: Annotated[
        int | None, typer.Option(min=1, help="For the remedy; by default the safe length.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Translate everything again.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="Of the made-up names and numbers.")] = 1,
    beam: Beam = None,
    device: Device = "auto",
    threads: Threads = None,
    environment: Environment = None,
    trust_remote_code: RemoteCode = False,
    timeout: Timeout = 600,
    steering: Steering = 0,
    whole_names: WholeNames = False,
) -> None:
    """Test translators for the thesis's faults: text left out or added, and miscopied names."""
    from goodlearner.cli import choosing
    from goodlearner.cli import probe as command
    from goodlearner.probes.reading import read_material
    from goodlearner.probes.systems.naming import Options
    from goodlearner.probes.systems.translators import translator_for

    with without_traceback():
        choosing.refuse_idle_options(given_options(context), systems)
        results = command.results_folder(directory, name)
        material = read_material(source, reference, languages, limit, seed, training, glossary)
        demanded = command.demanded_probes(only or [], material)
        machine = choosing.Machine(device, threads, None, environment, directory)
        search, translators = choosing.Search(steering=steering, whole_names=whole_names), []
        for each, own_label, own_prompt, version in zip(
            systems,
            choosing.labels_for(systems, label or []),
            choosing.prompts_for(systems, prompt or []),
            choosing.for_each(systems, system_version or [], "system-version"),
            strict=True,
        ):
            options = Options(languages, own_prompt, beam, trust_remote_code, version)
            system, workspace = choosing.system_named(each, options, machine, search)
            translators.append(translator_for(own_label, system, workspace, timeout))
        status = command.probe(translators, material, demanded, results, max_words, fresh)
    raise typer.Exit(status.code(fail_on_finding))
