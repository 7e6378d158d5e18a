"""Estimates a trained model's Fisher values."""

import torch

from goodlearner.core.descriptions.models import Fisher
from goodlearner.core.files import Json, atomically
from goodlearner.core.workspace import Workspace
from goodlearner.engine.batches import Pairs, by_length
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.nn.devices import batch_scale
from goodlearner.nn.forgetting.ewc import Weights, fisher_of

VALUES = "fisher.pt"
GRADIENT_ENTRIES = 2**23  # held at once: every sentence of a batch has a whole gradient
GPU_GRADIENT_ENTRIES = 2**28  # times its `batch_scale`
LARGEST_REPORTED = 100


def estimate(step: Fisher, workspace: Workspace) -> Weights:
    (network,) = Checkpoints(step.model, workspace).networks("chosen")
    pairs, recipe = Pairs(step.texts, workspace), step.model.recipe
    entries = GRADIENT_ENTRIES if workspace.device == "cpu" else GPU_GRADIENT_ENTRIES * batch_scale("cuda")
    sentences = max(1, entries // sum(parameter.numel() for parameter in network.parameters()))
    batches = (
        pairs.padded(rows, workspace.device)
        for rows in by_length(pairs.sizes, recipe.batch_tokens, sentences)
    )
    fisher = fisher_of(network, batches, recipe.label_smoothing)
    return {name: values.cpu() for name, values in fisher.items()}


def run(step: Fisher, workspace: Workspace) -> Json:
    fisher = estimate(step, workspace)
    with atomically(workspace.folder(step) / VALUES) as partial, partial.open("wb") as file:
        torch.save(fisher, file)
    entries = torch.cat([values.flatten() for values in fisher.values()])
    return {
        "sentences": len(Pairs(step.texts, workspace)),
        "largest": entries.topk(LARGEST_REPORTED).values.tolist(),
    }
