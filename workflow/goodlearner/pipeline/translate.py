"""`goodlearner translate`: finds a trained model, and works out what it translates."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from goodlearner.config.messages import nearest
from goodlearner.descriptions.base import KINDS, Step, revived
from goodlearner.descriptions.data import Text
from goodlearner.descriptions.models import Model
from goodlearner.errors import UserError
from goodlearner.files import read_json
from goodlearner.workspace import check_format

FOLDER = re.compile(r"(data|models)/\S+-[0-9a-f]{10}")
SUMMARIES = {kind.summary for kind in KINDS.values() if issubclass(kind, Step) and hasattr(kind, "summary")}


def model_folder(name: str) -> Path:
    """From its path, its name, its name without the hash, or the start of its name."""
    if Path(name).is_dir():
        found = [Path(name).resolve()]
    else:
        everything = sorted(path.parent for path in Path("results").glob(f"*/models/*/{Model.summary}"))
        found = [each for each in everything if name in (each.name, each.name.rpartition("-")[0])]
        found = found or [each for each in everything if each.name.startswith(name)]
        if not found:
            raise UserError(
                f"there is no model `{name}`. {nearest(name, (each.name for each in everything))}"
            )
    if len(found) > 1:
        raise UserError("\n".join([f"`{name}` could be any of these:", *map(str, found)]))
    if not (found[0] / Model.summary).exists():
        raise UserError(f"{name} is not the folder of a finished model")
    return found[0]


def described(folder: Path) -> Model:
    """From the settings that its summary, and those of the steps behind it, record."""
    results = folder.parents[1]
    check_format(results)

    @cache
    def step_in(name: str) -> Step:
        for path in (results / name / summary for summary in SUMMARIES):
            if path.exists():
                step: Step = revived(read_json(path)["settings"], step_at)
                return step
        raise UserError(f"the model needs {results / name}. Keep it inside its results folder.")

    def step_at(value: Any) -> Step | None:
        return step_in(value) if isinstance(value, str) and FOLDER.fullmatch(value) else None

    model = step_in(str(folder.relative_to(results)))
    assert isinstance(model, Model)
    return model


def direction(model: Model, source: str | None, target: str | None) -> Text:
    known = {(text.source, text.target): text for text in (*model.valid, *model.train) if text.source}
    if not known:
        raise UserError("this is a language model, which translates nothing")
    fitting = [
        text for text in known.values() if source in (None, text.source) and target in (None, text.target)
    ]
    # Without Moses, the source language makes no difference to how the text is read.
    ways = {
        (text.source if text.vocabulary("source").subwords.moses else "", text.target) for text in fitting
    }
    if len(ways) != 1:
        pairs = ", ".join(f"{each}→{other}" for each, other in known)
        raise UserError(f"the model translates {pairs}. Pick one with --from and --to.")
    return fitting[0]
