"""`goodlearner list`: the targets with their state, and the models that exist."""

from collections.abc import Iterator
from pathlib import Path

from goodlearner.core.descriptions.models import Model
from goodlearner.core.errors import DamagedFile
from goodlearner.core.files import read_json
from goodlearner.core.locks import is_held
from goodlearner.core.store.contents import own_files
from goodlearner.core.store.records import STARTED, Records
from goodlearner.core.workspace import saved_updates
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.planning.prices import size
from goodlearner.pipeline.targets import configured_targets, groups
from goodlearner.report.labels import label
from goodlearner.report.tables import aligned
from goodlearner.studies.loading import Config

METHODS = ("transforms", "regularizers")  # a folder's name does not show them


def state_of(configured: ConfiguredTarget, records: Records) -> str:
    steps = configured.lineage.values()
    if any(is_held(records.workspace.lock(step)) for step in steps):
        return "running"
    if configured.is_computed:
        return "stale" if configured.outdated(records) else "done" if configured.is_drawn else "to be drawn"
    models = [step for step in steps if isinstance(step, Model)]
    trained = sum(map(records.is_finished, models))
    return f"{trained} of {len(models)} models" if trained else "not started"


def targets_text(config: Config) -> str:
    everything, records = configured_targets(config), Records(config.workspace)
    lines = [[name, state_of(each, records), each.target.title] for name, each in everything.items()]
    named_groups = ", ".join(name for name in groups(everything) if name not in everything)
    table = aligned([["Target", "State", "Shows"], *lines])
    return f"Targets of {config.results}\n\n{table}\nGroups: {named_groups}\n"


def model_line(folder: Path) -> list[str]:
    disk = size(sum((folder / name).stat().st_size for name in own_files(folder)))
    if not (folder / Model.summary).exists() or (folder / STARTED).exists():
        state = "training" if is_held(folder / ".lock") else "unfinished"
        state += f", at update {max(saved_updates(folder), default=0):,}"
        return [folder.name, "", "–", "–", state, "–", disk, ""]
    try:
        summary = read_json(folder / Model.summary)
    except DamagedFile:
        return [folder.name, "", "–", "–", "damaged", "–", disk, ""]
    settings, kept = summary["settings"], summary["checkpoints"]
    chosen = kept["best"][0] if settings["recipe"].get("checkpoint") == "best" else kept["last"]
    point, metric = (
        next(each for each in summary["curve"] if each["update"] == chosen),
        settings["recipe"].get("select_by", "bleu"),
    )
    corpora = dict.fromkeys(
        text["ids"].removeprefix("data/").rpartition("-ids-")[0] for text in settings["train"]
    )
    data = ", ".join(list(corpora)[:2])
    if len(corpora) > 2:
        data += f" and {len(corpora) - 2} more"
    counts = f"{summary['pairs']['trained_on']:,}", str(settings["seed"])
    return [
        folder.name,
        data,
        *counts,
        f"{label(metric)} {point[metric]:.1f}",
        f"{summary['parameters']:,}",
        disk,
        ", ".join(each["name"] for kind in METHODS for each in settings["recipe"].get(kind, [])),
    ]


def models_text(folders: list[Path]) -> Iterator[str]:
    header = ["Model", "Data", "Pairs", "Seed", "Validation", "Parameters", "Disk", "Methods"]
    found = {results: sorted(results.glob("models/*/")) for results in folders}
    for results, models in found.items():
        if models:
            yield f"Models in {results}\n\n{aligned([header, *map(model_line, models)])}"
    if not any(found.values()):
        yield "No model has been trained here yet."
