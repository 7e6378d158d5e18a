"""`goodlearner trace`: says where the cells of a table or a figure came from."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from goodlearner.core.descriptions.corpora import Encoded
from goodlearner.core.descriptions.data import SIDES, DatasetView, Side
from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.steps import Step, lineage
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json, write_lines
from goodlearner.core.store.origins import MADE_BY
from goodlearner.core.store.records import Records
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.round_trip import decoded
from goodlearner.data.select.selection import plain_text, selected_lines
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.remembered import remembered_targets
from goodlearner.pipeline.targets import configured_targets, named_targets
from goodlearner.pipeline.tracing import TestName, Trace, tests_in, traces
from goodlearner.report.tables import csv_cell
from goodlearner.studies.loading import Config

MOST_CELLS = 8  # that are shown for one step
UNRECORDED = "not recorded by the release that made it"
EXPORTED = {"source": "sources", "output": "outputs", "target": "references"}  # by a test's columns


def model_behind(step: Step) -> Model | None:
    return step if isinstance(step, Model) else next(step.parts(Model), None)


def traced_tests(trace: Trace, workspace: Workspace) -> dict[TestName, tuple[Json, list[int]]]:
    """Return each test behind the cells, with its lines. Cells that name no lines rest on all."""
    tests = tests_in(trace.step, workspace.summary(trace.step))
    lines = trace.lines or {
        name: set(range(len(each["sentences"]["output"]))) for name, each in tests.items()
    }
    return {name: (tests[name], sorted(own)) for name, own in lines.items()}


def text_in_words(text: DatasetView) -> str:
    languages = " to ".join(filter(None, [text.source, text.target]))
    return f"{text.slug} ({languages})"


def facts(trace: Trace, workspace: Workspace) -> Iterator[tuple[str, str]]:
    for row in trace.cells[:MOST_CELLS]:
        keys = " ".join(f"{key}={value}" for key, value in row.items() if key not in ("metric", "value"))
        yield "cell", f"{keys}: {row['metric']} = {csv_cell(row['value'])}"
    if len(trace.cells) > MOST_CELLS:
        yield "cell", f"and {len(trace.cells) - MOST_CELLS} more"
    model = model_behind(trace.step)
    summary = workspace.summary(model or trace.step)
    if model:
        yield "seed", str(model.seed)
        yield (
            "training text",
            f"{', '.join(map(text_in_words, model.train))}: {summary['pairs']['trained_on']:,} pairs",
        )
        yield from (("started from", str(workspace.folder(parent.model))) for parent in model.parents)
    for (checkpoint, name), (test, lines) in traced_tests(trace, workspace).items():
        outputs = workspace.folder(trace.step) / f"{name}.{checkpoint}.txt"
        counted = f"{len(lines):,} of its {len(test['sentences']['output']):,} lines"
        yield "outputs", f"{outputs if outputs.exists() else workspace.summary_path(trace.step)}, {counted}"
        yield from (("signature", f"{metric} {each}") for metric, each in test["signatures"].items())
    made_by = summary.get(MADE_BY, {})
    yield "commit", made_by.get("commit") or UNRECORDED
    listing = f"{workspace.results}/{made_by['environment']}" if made_by else UNRECORDED
    versions = ", ".join(f"{name} {each}" for name, each in summary.get("versions", {}).items())
    yield "environment", f"{listing} ({versions})" if versions else listing
    yield "processor", summary.get("hardware") or made_by.get("processor") or UNRECORDED


def training_text(text: DatasetView, side: Side, workspace: Workspace) -> list[str]:
    """Return one side of a training set as text. Concatenated pairs exist only as ids, and are decoded."""
    if isinstance(text.ids, Encoded):
        return plain_text(text, side, workspace)
    return decoded(text.ids, text.split, text.language(side), selected_lines(text, workspace), workspace)


def export(trace: Trace, workspace: Workspace, folder: Path) -> None:
    """Write the training text, and the cells' sources, outputs and references, a sentence a line."""
    model, records = model_behind(trace.step), Records(workspace)
    folder = folder / Path((model or trace.step).folder).name
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(model.train if model else (), 1):
        if any(records.fault(each) for each in lineage(text.parts(Step)).values()):
            raise UserError(
                f"{workspace.results} has lost the files of {text.slug}, so it cannot be exported"
            )
        stem = f"train{number}" if model and len(model.train) > 1 else "train"
        for side in SIDES if text.source else SIDES[1:]:
            write_lines(folder / f"{stem}.{text.language(side)}", training_text(text, side, workspace))
    for (checkpoint, name), (test, lines) in traced_tests(trace, workspace).items():
        # A model may be tested in several ways, such as with two beams.
        stem = f"{name}.{checkpoint}.{trace.step.digest}"
        for column, ending in EXPORTED.items():
            write_lines(folder / f"{stem}.{ending}", (test["sentences"][column][line] for line in lines))


def traced_target(target: str, config: Config, is_stated: bool) -> ConfiguredTarget:
    """Return the target to trace. Without a stated config, it is under the one that last made it."""
    everything = configured_targets(config) if is_stated else remembered_targets(config.results, None, config)
    found = named_targets(everything, [target])
    if len(found) != 1:
        raise UserError(f"`trace` takes one table or figure, and `{target}` is none")
    if not found[0].is_computed:
        raise UserError(
            f"{config.results} has no scores for {target} under this config. Run that target first."
        )
    if obstacle := found[0].outdated(Records(config.workspace)):
        raise UserError(f"{target} is out of date: {obstacle}. Run that target again.")
    return found[0]


def trace(arguments: Sequence[str], config: Config, is_stated: bool, folder: Path | None) -> None:
    """Print what is behind some cells. `arguments` are the target, and any number of KEY=VALUE."""
    if not arguments or not all("=" in each for each in arguments[1:]):
        raise UserError("`trace` takes a target, and then keys of its CSV, as in `figure_4_4 train_bin=10`")
    wanted = {key: value for key, _, value in (each.partition("=") for each in arguments[1:])}
    configured, workspace = traced_target(arguments[0], config, is_stated), config.workspace
    for each in traces(configured, wanted):
        print(workspace.folder(model_behind(each.step) or each.step))
        print(*(f"  {name:<14} {fact}" for name, fact in facts(each, workspace)), "", sep="\n")
        if folder:
            export(each, workspace, folder)
    if folder:
        print(f"The texts are in {folder}.")
