"""The methods of `goodlearner.continual`, as regularisers of our Transformer."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from goodlearner.continual import Distillation, Method, Replay, SynapticIntelligence, Weights
from goodlearner.continual.quadratic import Quadratic
from goodlearner.nn.blocks import Attention
from goodlearner.nn.regularizers import Batch, Regularizer
from goodlearner.nn.transformer import Layer, Transformer
from goodlearner.symbols import PAD

FFN_MODULES = 8  # as in chapter 6
REPLAY_WEIGHT = 0.5  # of the old pairs' loss, against the new ones'
USED = 0.1  # of the mean importance, from which a symbol counts as one of the old task's


class ContinualPenalty(Regularizer):
    def __init__(self, method: Method) -> None:
        super().__init__()
        self.method = method

    def graph_key(self, network: nn.Module, batch: Batch) -> float | None:
        return self.method.strength if isinstance(self.method, Quadratic) else None

    def penalty(self, network: nn.Module, batch: Batch) -> Tensor:
        penalty: Tensor = self.method(network, batch)
        return penalty

    def after_update(self, network: nn.Module) -> None:
        self.method.after_update(network)

    def values_kept(self) -> int:
        return self.method.values_kept()


class SynapticPenalty(ContinualPenalty):
    method: SynapticIntelligence

    def inherit(self, network: nn.Module, state: dict[str, Any]) -> None:
        settings = self.method.get_extra_state()
        self.load_state_dict(state)
        self.method.set_extra_state(settings)
        self.method.consolidate(network)


def real_logits(network: Transformer, batch: Batch) -> Tensor:
    logits: Tensor = network(batch.source, batch.target)
    return logits[batch.target != PAD]


def distillation(network: Transformer, strength: float, temperature: float) -> ContinualPenalty:
    return ContinualPenalty(Distillation(network, real_logits, strength, temperature))


class ReplayPenalty(ContinualPenalty):
    """Experience replay of old sentence pairs.

    The buffer holds row numbers, which `padded` turns into a batch.
    """

    method: Replay

    def __init__(
        self,
        padded: Callable[[np.ndarray], tuple[Tensor | None, Tensor]],
        sizes: np.ndarray,
        share: float,
        tokens: int,
        smoothing: float,
        seed: int,
    ) -> None:
        def loss(network: Transformer, rows: list[int]) -> Tensor:
            source, target = padded(np.array(rows))
            context = network.encode(source)
            return (
                network.loss(network.states(context, target), context, target, smoothing)
                / (target != PAD).sum()
            )

        super().__init__(
            Replay(
                loss,
                max(1, round(share * len(sizes))),
                max(1, int(tokens / sizes.mean())),
                REPLAY_WEIGHT,
                seed,
            )
        )
        self.method.remember(range(len(sizes)))
        self.tokens_kept = 2 * int(sizes[self.method.examples].sum())

    def before_batch(self, network: Transformer, batch: Batch) -> None:
        self.method.draws = int(batch.update)  # so that a resumed run draws what an undisturbed one does

    def values_kept(self) -> int:
        return self.tokens_kept


def module_masks(network: Transformer, fishers: Sequence[Weights], share: float) -> Weights:
    """Return masks that freeze all but the least used heads and feed-forward modules, and unused symbols.

    A module's use is Σ F θ² over its output weights, which is what switching it off would cost.
    """
    weights = {name: each.detach() for name, each in network.named_parameters()}
    fisher = {
        name: torch.stack([each[name] for each in fishers]).sum(0).to(weights[name].device)
        for name in weights
    }
    masks = {name: torch.ones_like(each, dtype=torch.bool) for name, each in weights.items()}
    for prefix, module in network.named_modules():
        if isinstance(module, Attention):
            inputs, output, count = ["q_proj", "k_proj", "v_proj"], "out_proj", module.heads
        elif isinstance(module, Layer):
            inputs, output, count = ["fc1"], "fc2", FFN_MODULES
        else:
            continue
        out = f"{prefix}.{output}.weight"
        units = (fisher[out] * weights[out].square()).sum(0)
        owner = torch.arange(len(units), device=units.device) * count // len(units)
        use = units.new_zeros(count).index_add_(0, owner, units)
        free = torch.isin(owner, use.argsort(stable=True)[: count - round(share * count)])
        masks[out][:, free] = False
        for name in (f"{prefix}.{each}.{part}" for each in inputs for part in ("weight", "bias")):
            masks[name][free] = False
    for name in (name for name in weights if name.endswith("embed_tokens.weight")):
        use = fisher[name].sum(1)
        masks[name][use < USED * use.mean()] = False
    return masks
