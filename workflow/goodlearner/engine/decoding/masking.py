"""Counts a modular model's masks while it translates, or imposes a subset of heads on it."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class BlockCounts:
    """How often each of a block's modules was on [sentence, module], in so many decisions [sentence]."""

    on: Tensor
    decisions: Tensor


@torch.no_grad()
def mask_counts(
    network: ModularTransformer, translator: DatasetTranslator, hypotheses: list[list[int]]
) -> dict[tuple[str, int], BlockCounts]:
    """Count the masks along the model's own hypotheses, by block type and layer."""
    blocks: dict[tuple[str, int], BlockCounts] = {}
    for rows, source, target in translator.forced(hypotheses):
        context = network.encode(source)
        network.states(context, target)
        for site, on, decisions in network.counts(context):
            if site not in blocks:
                zeros = torch.zeros(len(hypotheses), on.size(1), dtype=torch.long)
                blocks[site] = BlockCounts(zeros, zeros[:, 0].clone())
            blocks[site].on[rows], blocks[site].decisions[rows] = on.long().cpu(), decisions.long().cpu()
    return blocks


def mask_totals(blocks: dict[tuple[str, int], BlockCounts]) -> list[Json]:
    """Return each block's counts, summed over the sentences."""
    return [
        {
            "block_type": block_type,
            "layer": layer,
            "decisions": int(counts.decisions.sum()),
            "on": counts.on.sum(0).tolist(),
        }
        for (block_type, layer), counts in blocks.items()
    ]


def mask_columns(blocks: dict[tuple[str, int], BlockCounts]) -> Json:
    """Return each sentence's counts as two columns [sentence, module], with the blocks side by side."""
    on = [counts.on for counts in blocks.values()]
    decisions = [counts.decisions[:, None].expand_as(counts.on) for counts in blocks.values()]
    return {"modules_on": torch.cat(on, 1).tolist(), "module_decisions": torch.cat(decisions, 1).tolist()}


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
