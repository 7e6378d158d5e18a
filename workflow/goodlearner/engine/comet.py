"""COMET scores (Rei et al., 2020), through unbabel-comet."""

from typing import Any

from goodlearner.core.descriptions.models import Comet
from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace


def load_scorer(model: File | str) -> Any:
    from comet import download_model, load_from_checkpoint

    try:
        return load_from_checkpoint(model.path if isinstance(model, File) else download_model(model))
    except Exception as error:  # the library raises bare exceptions
        raise UserError(
            f"could not load a COMET model; check `multilingual.comet`, or run `fetch`. {error}"
        ) from error


def prefetch(step: Comet, workspace: Workspace) -> None:
    """Download the step's models. Loading one also downloads its encoder's files."""
    for _, model in step.scorers:
        load_scorer(model)


def run(step: Comet, workspace: Workspace) -> Json:
    # The library's default, "auto", would fall back to the CPU.
    hardware = (
        {"gpus": 1, "accelerator": "cuda", "num_workers": 0} if workspace.device == "cuda" else {"gpus": 0}
    )
    if workspace.device == "cuda":
        from goodlearner.nn.devices import require_gpu

        require_gpu()
    tests = workspace.summary(step.evaluation)["checkpoints"]["chosen"]
    scores: Json = {name: {} for name in tests}
    for metric, model in step.scorers:
        scorer = load_scorer(model)
        for name, scored in tests.items():
            columns = (scored["sentences"][column] for column in ("source", "output", "target"))
            samples = [{"src": src, "mt": mt, "ref": ref} for src, mt, ref in zip(*columns, strict=True)]
            predicted = scorer.predict(samples, progress_bar=False, **hardware)
            scores[name][metric] = float(predicted.system_score)
    return {"scores": scores}
