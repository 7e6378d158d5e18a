"""Times one way to the Fisher values, or compares both: `fisher.py loop|ours|compare JOB`."""

import sys
import time
from pathlib import Path

import numpy as np
import torch

from goodlearner.core.arguments import json_argument
from goodlearner.core.descriptions.models import Fisher
from goodlearner.core.descriptions.steps import unpack
from goodlearner.core.files import write_json
from goodlearner.core.workspace import Workspace
from goodlearner.engine import fisher
from goodlearner.engine.batches import Pairs
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.nn.loss import cross_entropy


def one_at_a_time(step: Fisher, workspace: Workspace) -> dict[str, torch.Tensor]:
    (network,) = Checkpoints(step.model, workspace).networks("chosen")
    pairs, parameters = Pairs(step.texts, workspace), dict(network.named_parameters())
    squares = {name: torch.zeros_like(parameter) for name, parameter in parameters.items()}
    for row in range(len(pairs)):
        source, target = pairs.padded(np.array([row]), workspace.device)
        loss = cross_entropy(network(source, target), target, step.model.recipe.label_smoothing)
        for total, gradient in zip(
            squares.values(), torch.autograd.grad(loss, [*parameters.values()]), strict=True
        ):
            total.addcmul_(gradient, gradient)
    return {name: total.cpu() / len(pairs) for name, total in squares.items()}


def main(mode: str, job: dict) -> float:
    if mode == "compare":
        loop, ours = (
            torch.cat([each.flatten() for each in torch.load(f"{name}.pt").values()])
            for name in ("loop", "ours")
        )
        difference = float((loop - ours).abs().max() / loop.max())
        assert difference < 1e-4
        return difference
    step, workspace = unpack(job["steps"]), Workspace(**job["workspace"])
    assert isinstance(step, Fisher)
    started = time.perf_counter()
    values = one_at_a_time(step, workspace) if mode == "loop" else fisher.estimate(step, workspace)
    seconds = time.perf_counter() - started
    torch.save(values, f"{mode}.pt")
    return seconds


if __name__ == "__main__":
    write_json(Path(f"{sys.argv[1]}.json"), main(sys.argv[1], json_argument(sys.argv[2])))
