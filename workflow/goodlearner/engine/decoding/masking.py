"""Counts a modular model's masks while it translates, or imposes a subset of heads on it."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor

from goodlearner.core.descriptions.models import Evaluation
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.engine.batches import Pairs, by_length
from goodlearner.engine.decoding.translating import BATCH_HYPOTHESES, BATCH_TOKENS, DatasetTranslator
from goodlearner.nn.routing.head_subsets import SubsetTransformer
from goodlearner.nn.routing.modular import ModularTransformer


@torch.no_grad()
def mask_counts(
    network: ModularTransformer, translator: DatasetTranslator, hypotheses: list[list[int]]
) -> list[Json]:
    """Count each block's decisions, and how often each module was on, along the model's own hypotheses."""
    on: dict[tuple[str, int], Tensor | int] = defaultdict(int)
    decisions: dict[tuple[str, int], int] = defaultdict(int)
    for _, source, target in translator.forced(hypotheses):
        context = network.encode(source)
        network.states(context, target)
        for site, active, made in network.counts(context):
            on[site] += active.long().sum(0)
            decisions[site] += int(made.sum())
    return [
        {
            "block_type": site[0],
            "layer": site[1],
            "decisions": decisions[site],
            "on": torch.as_tensor(counts).tolist(),
        }
        for site, counts in on.items()
    ]


def imposed_heads(
    network: SubsetTransformer, pairs: Pairs, evaluation: Evaluation, workspace: Workspace
) -> Tensor:
    """Return the heads [sentence, head] that an evaluation uses in place of the controller's choice."""
    subset = evaluation.subset
    if subset == "fixed":
        subset = int(np.argmax(workspace.summary(evaluation.model)["subsets"]["stored"]))
    if isinstance(subset, int):
        return network.subsets[subset].expand(len(pairs), -1)
    best = torch.zeros(len(pairs), dtype=torch.long, device=workspace.device)
    for rows in by_length(pairs.sizes, BATCH_TOKENS // 4, BATCH_HYPOTHESES):
        source, target = pairs.padded(rows, workspace.device)
        assert source is not None
        best[rows] = network.likelihoods(source, target).argmax(1)
    return network.subsets[best]
