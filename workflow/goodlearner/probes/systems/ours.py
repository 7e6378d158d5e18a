"""Finds one of our trained models by its name, and works out what it translates."""

import os
import re
from pathlib import Path

from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.revisions import EQUIVALENT_REVISIONS, REVISIONS
from goodlearner.core.errors import UserError, nearest, warn
from goodlearner.core.store.recorded import StoredSteps
from goodlearner.core.store.records import Records, file_fault, read_record
from goodlearner.core.workspace import Workspace, check_format, folder_record

NAME_OR_PATH = re.compile(r"[\w./~+-]+")


def weights_of(folder: Path) -> str:
    """Return a key for a model's weights, which is the same in every results folder that shares them."""
    record = read_record(folder)
    return f"{record.key} {record.content}" if record else str(folder)


def model_folder(name: str, directory: Path = Path()) -> Path:
    """Find a model by its path, its name, its name without the hash, or the start of its name."""
    if os.access(name, os.F_OK) and Path(name).is_dir():
        found = [Path(name).resolve()]
    else:
        everything = sorted(
            path.parent for path in (directory / "results").glob(f"*/models/*/{Model.summary}")
        )
        found = [each for each in everything if name in (each.name, each.name.rpartition("-")[0])]
        found = found or [each for each in everything if each.name.startswith(name)]
        found = list({weights_of(each): each for each in reversed(found)}.values())[::-1]
        if not found and not NAME_OR_PATH.fullmatch(name):  # a command without its `cmd:` may hold a key
            raise UserError("there is no such model. An outside system starts with hf:, cmd: or openai:.")
        if not found:
            advice = (
                nearest(name, (each.name for each in everything))
                or "An outside system starts with hf: or cmd:."
            )
            raise UserError(f"there is no model `{name}`. {advice}")
    if len(found) > 1:
        raise UserError("\n".join([f"`{name}` could be any of these:", *map(str, found)]))
    if not (found[0] / Model.summary).exists():
        raise UserError(f"{name} is not the folder of a finished model")
    return found[0]


def described(folder: Path) -> Model:
    results = folder.parents[1]
    check_format(results)
    model = StoredSteps(results).step(str(folder.relative_to(results)))
    assert isinstance(model, Model)
    return model


def workspace_for(results: Path, device: str, engine: str | None, environment: Path | None) -> Workspace:
    """Return a folder's workspace, with the engine and environment of its latest run by default."""
    saved = folder_record(results).get("config", {})
    engine = engine or str(saved.get("engine", "fairseq"))
    given = environment or saved.get("environments", {}).get(engine)
    ready = {engine: str(path)} if given and (path := Path(given).expanduser().absolute()).exists() else {}
    return Workspace(str(results), device, environments=ready, engine=engine)


def check_usable(model: Model, workspace: Workspace) -> None:
    """Refuse a model whose weights are damaged, or whose vocabularies are not those it was trained with."""
    records, record = Records(workspace), read_record(workspace.folder(model))
    advice = "Run a target that needs the model again."
    if not records.is_finished(model):
        raise UserError(f"{model.folder} is being trained again. {advice}")
    if record and (fault := file_fault(workspace.folder(model), record)) and fault.spoils:
        raise UserError(f"{fault.reason}. {advice}")
    for vocabulary in {each for text in model.train for each in map(text.ids.vocabulary, text.ids.languages)}:
        folder, content = workspace.folder(vocabulary), records.content(vocabulary)
        own = read_record(folder)
        if fault := file_fault(folder, own) if own else records.fault(vocabulary):
            raise UserError(f"{fault.reason or f'the model needs {folder}'}. {advice}")
        if record and record.made_from.get(vocabulary.folder, content) != content:
            raise UserError(f"{folder} has been replaced since the model was trained. {advice}")
    oldest_sound = REVISIONS | EQUIVALENT_REVISIONS
    if any(step.revision < step.revision_under(oldest_sound) for step in [model, *model.ancestors.values()]):
        warn(f"{model.folder} was made by an older revision of the code")


def fits(asked: str | None, language: str | None) -> bool:
    return asked is None or standard(asked) == standard(language or "")


def direction(model: Model, source: str | None, target: str | None) -> DatasetView:
    known = {(text.source, text.target): text for text in (*model.valid, *model.train) if text.source}
    if not known:
        raise UserError("this is a language model, which translates nothing")
    fitting = [text for text in known.values() if fits(source, text.source) and fits(target, text.target)]
    as_written = [text for text in fitting if source in (None, text.source) and target in (None, text.target)]
    fitting = as_written or fitting
    # Without Moses, the source language makes no difference to how the text is read.
    ways = {
        (text.source if text.vocabulary("source").subwords.moses else "", text.target) for text in fitting
    }
    if len(ways) != 1:
        pairs = ", ".join(f"{each}→{other}" for each, other in known)
        raise UserError(f"the model translates {pairs}. Pick one with --from and --to.")
    return fitting[0]
