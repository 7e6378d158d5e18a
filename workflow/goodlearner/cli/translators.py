"""The options of the commands that work on anyone's translator. Each imports what it needs."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer

from goodlearner.core.errors import without_traceback
from goodlearner.symbols import MOST_SUBWORDS


def a_number(value: float) -> float:
    """NaN passes any range."""
    if math.isnan(value):
        raise typer.BadParameter("it must be a number")
    return value


SYSTEM = "One of our models, hf:NAME_OR_FOLDER, openai:MODEL@URL, cmd:COMMAND, files:FOLDER or output:PATH."
Languages = Annotated[tuple[str, str] | None, typer.Option(metavar="SOURCE TARGET", help="Such as: en de.")]
Beam = Annotated[int | None, typer.Option(min=1, max=100, help="By default the model's own; ours take 4.")]
Device = Literal["auto", "cpu", "cuda"]
Threads = Annotated[int | None, typer.Option(min=1, help="By default all for hf:, and one for our models.")]
Environment = Annotated[Path | None, typer.Option(exists=True, help="A ready environment for the model.")]
RemoteCode = Annotated[bool, typer.Option("--trust-remote-code", help="Let an hf: model run its own code.")]
Timeout = Annotated[
    float, typer.Option(min=0.1, help="The seconds for which a command or a server may be silent.")
]
Steering = Annotated[float, typer.Option(min=0, help="Leads our models towards the expected length.")]
WholeNames = Annotated[bool, typer.Option("--whole-names", help="Our models finish a name that they begin.")]
PROMPT = "Such as 'translate English to German: {text}'."
Pair = Annotated[tuple[str, str], typer.Option(metavar="SOURCE TARGET", help="Such as: en de.")]
Source = Annotated[Path, typer.Option(help="Sentences, one a line.")]
Reference = Annotated[Path | None, typer.Option(help="Their translations.")]
Training = Annotated[
    Path | None, typer.Option(help="The source side of the training text, for `similarity`.")
]
Glossary = Annotated[Path | None, typer.Option(help="Terms and their translations, for `terms`.")]
Prompts = Annotated[list[str] | None, typer.Option(help=f"{PROMPT} Once, or once for each system.")]
Only = Annotated[
    list[str] | None,
    typer.Option(help="Among length,joined,fragments,names,similarity,numbers,markup,characters,terms."),
]
Limit = Annotated[int | None, typer.Option(min=1, help="Use only so many source lines.")]
Name = Annotated[str, typer.Option(help="The results go to results/NAME/.")]
Directory = Annotated[Path, typer.Option("--directory", "-d", help="The folder that holds results/.")]
Labels = Annotated[list[str] | None, typer.Option(help="A name for each system, in their order.")]
Versions = Annotated[
    list[str] | None, typer.Option(help="Lets a command's or server's answers be reused while this stays.")
]
Plugins = Annotated[list[Path] | None, typer.Option(help="A Python file that adds a probe.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Translate everything again.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Of the made-up names and numbers.")]
Margin = Annotated[
    float, typer.Option(min=0, max=100, callback=a_number, help="The least change in chrF that matters.")
]
Concurrency = Annotated[int, typer.Option(min=1, max=256, help="How many requests a server gets at once.")]
Encoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The model that checks the meaning, or none. By default LaBSE (1.9 GB)."
    ),
]
Allow = Annotated[int, typer.Option(min=0, help="How many lines may have a severe fault, such as a refusal.")]
JUnit = Annotated[Path | None, typer.Option(help="Also write the verdict to this file, as JUnit's XML.")]


def given_options(context: typer.Context) -> list[str]:
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return [name for name, source in sources.items() if source and source.name == "COMMANDLINE"]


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
    concurrency: Concurrency = 8,
) -> None:
    """Translate standard input with any system: plain text, a line for each line."""
    from goodlearner.cli.choosing import Machine, Search, labels_for, refuse_idle_options, system_named
    from goodlearner.cli.translate import translate
    from goodlearner.probes.systems.naming import Options

    with without_traceback():
        refuse_idle_options(given_options(context), [model])
        codes = languages or (source or "", target or "")
        options, search = (
            Options(codes, prompt, beam, trust_remote_code, concurrency=concurrency),
            Search(length_penalty, max_length, checkpoint, steering, whole_names),
        )
        system, workspace = system_named(
            model, options, Machine(device, threads, engine, environment), search
        )
        translate(labels_for([model], [])[0], system, workspace, codes, max_words, timeout)


def probe(
    context: typer.Context,
    systems: Annotated[list[str], typer.Argument(metavar="SYSTEM...", help=SYSTEM)],
    languages: Pair,
    source: Source,
    reference: Reference = None,
    training: Training = None,
    glossary: Glossary = None,
    prompt: Prompts = None,
    only: Only = None,
    limit: Limit = None,
    name: Name = "probe",
    directory: Directory = Path(),
    fail_on_finding: Annotated[
        bool,
        typer.Option("--fail-on-finding", help="End with 3 on a finding, and with 4 on too little evidence."),
    ] = False,
    label: Labels = None,
    system_version: Versions = None,
    plugin: Plugins = None,
    max_words: Annotated[
        int | None, typer.Option(min=1, help="For the remedy; by default the safe length.")
    ] = None,
    fresh: Fresh = False,
    seed: Seed = 1,
    beam: Beam = None,
    device: Device = "auto",
    threads: Threads = None,
    environment: Environment = None,
    trust_remote_code: RemoteCode = False,
    timeout: Timeout = 600,
    steering: Steering = 0,
    whole_names: WholeNames = False,
    concurrency: Concurrency = 8,
    encoder: Encoder = None,
    allow: Allow = 0,
    junit: JUnit = None,
) -> None:
    """Test translators for text that is left out or added, and for what they miscopy."""
    from goodlearner.cli.choosing import Lineup, Machine, Search, refuse_idle_options
    from goodlearner.cli.probe import FILES, probe
    from goodlearner.cli.reports import cleared_folder, ending, suite_in
    from goodlearner.probes.reading import read_test_set
    from goodlearner.probes.systems.naming import Options

    with without_traceback():
        folder = cleared_folder(directory, name, FILES, junit)
        refuse_idle_options(given_options(context), systems)
        test_set = read_test_set(source, reference, languages, limit, seed, training, glossary, allow)
        translators = Lineup(systems, label or [], prompt or [], system_version or []).translators(
            test_set,
            Options(languages, None, beam, trust_remote_code, concurrency=concurrency),
            Machine(device, threads, None, environment, directory),
            Search(steering=steering, whole_names=whole_names),
            timeout,
        )
        suite = suite_in(folder, test_set, only or [], plugin or [], encoder, fresh, max_words)
        status = probe(translators, suite, folder)
    raise ending(status, fail_on_finding)


def compare(
    context: typer.Context,
    old: Annotated[str, typer.Argument(help=SYSTEM)],
    new: Annotated[str, typer.Argument(help="Likewise.")],
    languages: Pair,
    source: Source,
    reference: Reference = None,
    margin: Margin = 0.5,
    fail_on_regression: Annotated[
        bool,
        typer.Option("--fail-on-regression", help="End with 3 if NEW is worse, and with 4 if it may be."),
    ] = False,
    training: Training = None,
    glossary: Glossary = None,
    prompt: Prompts = None,
    only: Only = None,
    limit: Limit = None,
    name: Name = "compare",
    directory: Directory = Path(),
    label: Labels = None,
    system_version: Versions = None,
    plugin: Plugins = None,
    fresh: Fresh = False,
    seed: Seed = 1,
    beam: Beam = None,
    device: Device = "auto",
    threads: Threads = None,
    environment: Environment = None,
    trust_remote_code: RemoteCode = False,
    timeout: Timeout = 600,
    concurrency: Concurrency = 8,
    encoder: Encoder = None,
    allow: Allow = 0,
    junit: JUnit = None,
) -> None:
    """Say whether NEW is better or worse than OLD, in overall quality and in every probe."""
    from goodlearner.cli.choosing import Lineup, Machine, Search, refuse_idle_options
    from goodlearner.cli.compare import FILES, compare
    from goodlearner.cli.reports import cleared_folder, ending, suite_in
    from goodlearner.probes.reading import read_test_set
    from goodlearner.probes.systems.naming import Options

    with without_traceback():
        folder = cleared_folder(directory, name, FILES, junit)
        refuse_idle_options(given_options(context), [old, new])
        test_set = read_test_set(source, reference, languages, limit, seed, training, glossary, allow)
        translators = Lineup([old, new], label or [], prompt or [], system_version or []).translators(
            test_set,
            Options(languages, None, beam, trust_remote_code, concurrency=concurrency),
            Machine(device, threads, None, environment, directory),
            Search(),
            timeout,
        )
        suite = suite_in(folder, test_set, only or [], plugin or [], encoder, fresh)
        status = compare(translators, suite, margin, folder)
    raise ending(status, fail_on_regression)


def lint(
    languages: Pair,
    file: Annotated[Path | None, typer.Argument(help="A PO, XLIFF or TMX file.")] = None,
    source: Annotated[Path | None, typer.Option(help="In place of that: sentences, one a line.")] = None,
    output: Annotated[Path | None, typer.Option(help="Their translations.")] = None,
    glossary: Annotated[Path | None, typer.Option(help="Terms and their translations.")] = None,
    fail_on_finding: Annotated[
        bool, typer.Option("--fail-on-finding", help="End with 3 on a finding.")
    ] = False,
    allow: Annotated[int, typer.Option(min=0, help="How many lines may have a fault.")] = 0,
    ignore: Annotated[
        list[str] | None, typer.Option(help="Faults to leave out, such as spacing,term.")
    ] = None,
    encoder: Encoder = None,
    junit: JUnit = None,
    name: Name = "lint",
    directory: Directory = Path(),
) -> None:
    """List the faulty lines of a finished translation, the worst first."""
    from goodlearner.cli.lint import FILES, checker_for, lint
    from goodlearner.cli.reports import cleared_folder, ending, progress_of
    from goodlearner.probes.linting import Linting, faults_named
    from goodlearner.probes.meaning.encoder import encoder_named

    with without_traceback():
        folder, title = cleared_folder(directory, name, FILES, junit), str(file or output)
        ignored, checker = faults_named(ignore or []), checker_for(file, source, output, languages, glossary)
        status = lint(
            Linting(title, checker, encoder_named(encoder), allow, ignored, progress_of(title)), folder
        )
    raise ending(status, fail_on_finding)


def cure(
    model: Annotated[str, typer.Argument(metavar="hf:NAME", help="A Hugging Face model or its folder.")],
    languages: Pair,
    source: Source,
    out: Annotated[Path, typer.Option(help="A new folder for the cured model.")],
    reference: Annotated[
        Path | None, typer.Option(help="Their translations; by default the model's.")
    ] = None,
    minutes: Annotated[
        float, typer.Option(min=0.01, max=10_000, callback=a_number, help="For the whole command.")
    ] = 20,
    updates: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="Train so long, to repeat an earlier cure exactly.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(help="Another target language that the model must not forget.")
    ] = None,
    prompt: Annotated[str | None, typer.Option(help=PROMPT)] = None,
    only: Only = None,
    limit: Limit = None,
    name: Name = "cure",
    directory: Directory = Path(),
    margin: Margin = 0.5,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Of the training.")] = 1,
    beam: Beam = None,
    device: Device = "auto",
    threads: Threads = None,
    environment: Environment = None,
    trust_remote_code: RemoteCode = False,
) -> None:
    """Fine-tune a model against the faults that the probes find. It ends with 3 if that makes it worse."""
    from goodlearner.cli.choosing import Machine
    from goodlearner.cli.cure import Cure, parent_named
    from goodlearner.cli.reports import cleared_folder, suite_in
    from goodlearner.cure.budget import TimeBudget
    from goodlearner.probes.comparing.page import PAGE, TABLE
    from goodlearner.probes.reading import read_test_set
    from goodlearner.probes.systems.naming import Options

    with without_traceback():
        budget, options = TimeBudget(minutes), Options(languages, prompt, beam, trust_remote_code)
        parent = parent_named(model, options, Machine(device, threads, None, environment, directory))
        test_set = read_test_set(source, reference, languages, limit, seed)
        folder = cleared_folder(directory, name, (PAGE, TABLE))
        suite = suite_in(folder, test_set, only or [], [], "none")
        status = Cure(parent, options, suite, folder.path, keep or [], out, budget, margin, updates).run()
    raise typer.Exit(status)
