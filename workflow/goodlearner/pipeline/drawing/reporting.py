"""Writes claims.csv and report.html from whatever has been computed."""

import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from goodlearner import __version__
from goodlearner.core.descriptions.models import Evaluation
from goodlearner.core.errors import UserError, warn
from goodlearner.core.files import atomically, write_lines
from goodlearner.core.workspace import Workspace
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.drawing.judging import judgements
from goodlearner.pipeline.drawing.paragraphs import write_methods
from goodlearner.pipeline.drawing.render import render
from goodlearner.pipeline.drawing.reportable import STAMP, Reportable
from goodlearner.pipeline.targets import configured_targets, models_by_study
from goodlearner.report.figures import draw
from goodlearner.report.page import Exhibit, write_page
from goodlearner.report.pivot import Grid, pivot
from goodlearner.report.published import published
from goodlearner.report.tables import write_csv
from goodlearner.report.views import Examples, Panels, Sheet, Table
from goodlearner.studies.loading import Config, load_config


def seed_list(seeds: list[int]) -> str:
    return f"{'seeds' if len(seeds) > 1 else 'seed'} {', '.join(map(str, seeds))}"


def exhibits(configured: ConfiguredTarget, at_full_size: ConfiguredTarget) -> list[Exhibit]:
    """Return a target's tables or pictures for the report: ours, and then the thesis's published values."""
    view, ours = configured.view, f"Ours ({configured.config.label}; {seed_list(configured.seeds)})"
    if isinstance(view, Table | Examples):
        shown = [Exhibit(ours, grid=pivot(configured.rows(), view, configured.presentation))]
    else:
        shown = [Exhibit(ours, png=configured.shown.read_bytes())]
    for companion in configured.companions:
        if isinstance(table := companion.view, Table):
            shown.append(
                Exhibit(
                    "Paired differences, with 95% intervals",
                    pivot(companion.rows(), table, configured.presentation),
                )
            )
        else:
            shown.append(Exhibit(ours, png=companion.shown.read_bytes()))
    if not (theirs := published(configured.target.name)):
        return shown
    source, view = (
        f"Published ({theirs.scale})",
        view if isinstance(at_full_size.view, Sheet) else at_full_size.view,
    )
    if isinstance(view, Table):
        return [*shown, Exhibit(source, grid=pivot(theirs.rows, view), doubt=theirs.doubt)]
    assert isinstance(view, Panels)
    view = replace(view, metrics=tuple(dict.fromkeys(row["metric"] for row in theirs.rows)))
    with tempfile.TemporaryDirectory() as scratch:
        draw(theirs.rows, view, f"{configured.caption} (published)", Path(scratch, "figure"))
        return [*shown, Exhibit(source, png=Path(scratch, "figure.png").read_bytes(), doubt=theirs.doubt)]


def records(computed: list[ConfiguredTarget], workspace: Workspace) -> dict[str, Grid]:
    """Return the report's tables of the compute spent, the versions and hardware, and the metrics'
    signatures.
    """
    compute, found = [["Study", "Models", "Updates", "Hours of updates"]], defaultdict(set)
    for study, models in models_by_study(computed).items():
        summaries = [workspace.summary(model) for model in models if workspace.has_summary(model)]
        updates, seconds = (sum(summary[key] for summary in summaries) for key in ("updates", "seconds"))
        compute.append([study, str(len(summaries)), f"{updates:,}", f"{seconds / 3600:.2f}"])
        for summary in summaries:
            for name, value in {"hardware": summary["hardware"], **summary["versions"]}.items():
                found[name].add(value)
    evaluations = {
        step.folder: step for each in computed for step in each.steps.values() if isinstance(step, Evaluation)
    }
    tests = (
        test
        for each in evaluations.values()
        for test in workspace.summary(each)["checkpoints"]["chosen"].values()
    )
    signatures = sorted({pair for test in tests for pair in test["signatures"].items()})
    return {
        "Compute spent": compute,
        "Versions and hardware": [
            ["Of", "Used"],
            *([name, ", ".join(sorted(each))] for name, each in found.items()),
        ],
        "Signatures": [["Metric", "Signature"], *map(list, signatures)],
    }


def report(config: Config) -> None:
    contents, thesis = Reportable(config), configured_targets(load_config({"preset": "thesis"}))
    computed = contents.shown
    fingerprint = contents.fingerprint
    for name, configured in list(computed.items()):
        try:
            if not configured.is_drawn:
                render(configured, contents.records)
        except UserError as error:  # such as a judgement sheet that does not fit
            contents.withheld[name] = str(error).rstrip(".")
            del computed[name]
    for name, reason in contents.withheld.items():
        warn(f"the report leaves out {name}: {reason}. Run that target again.")
    judged = judgements(contents.everything, computed)
    with atomically(config.results / "claims.csv") as partial:
        write_csv(partial, [opinion.row for each in judged for opinion in each.opinions])
    write_page(
        config.results / "report.html",
        label=contents.latest.label,
        seeds=min((each.seeds for each in computed.values()), key=len, default=contents.latest.general.seeds),
        version=__version__,
        judgements=judged,
        results={
            name: (each.caption, exhibits(each, thesis.get(name, each))) for name, each in computed.items()
        },
        warnings={
            name: [*contents.notes(each), *each.drawing()["warnings"]] for name, each in computed.items()
        },
        notes={name: each.drawing()["notes"] for name, each in computed.items()},
        withheld=contents.withheld,
        lacking=[name for name in contents.everything if name not in {*computed, *contents.withheld}],
        records=records(list(computed.values()), config.workspace),
    )
    write_methods(config.results, list(computed.values()))
    (config.results / STAMP).parent.mkdir(exist_ok=True)
    write_lines(config.results / STAMP, [fingerprint])
