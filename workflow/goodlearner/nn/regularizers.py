"""The hooks through which a method, such as EWC, takes part in training."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from goodlearner.nn.context import ForwardContext


@dataclass
class Batch:
    """One process's part of a batch. Sentences are padded on the right, and end with the end token.

    Where a GPU replays updates, the counts are tensors, and rows whose target is all padding fill the batch.
    """

    source: Tensor | None
    target: Tensor
    tokens: int | Tensor  # of the target, without padding
    rows: Tensor | None = None  # each pair's number in the training set
    update: int | Tensor = 0  # the updates so far, with those of a parent whose schedule goes on
    heads: Tensor | None = None  # [sentence, head], if only these are to be used
    context: ForwardContext | None = None  # of the forward pass, once that has run


class Regularizer(nn.Module):
    """The base of all training methods. Its buffers are saved with each checkpoint, through `state_dict`."""

    def inherit(self, network: Any, state: dict[str, Any]) -> None:
        """Take over the `state` that the parent's regulariser of the same name saved, before fine-tuning."""

    def values_kept(self) -> int:
        """Return how many numbers the method holds in memory beside the model's."""
        return sum(buffer.numel() for buffer in self.buffers())

    def graph_key(self, network: Any, batch: Batch) -> Hashable:
        """Return anything but None to let a GPU replay the update as a CUDA graph for as long as it stays
        equal.

        `before_batch` and the penalty must then only run the same kernels, on the weights, the buffers and
        the batch.
        """
        return None

    def before_batch(self, network: Any, batch: Batch) -> None:
        """Change the batch, or set the network up for it."""

    def penalty(self, network: Any, batch: Batch) -> Tensor | float:
        """Return a scalar that is added to the loss of each target token."""
        return 0.0

    def summed_penalty(self, network: Any, batch: Batch) -> Tensor | float:
        """Return a scalar that is added once to the batch's summed loss. Override this or `penalty`."""
        return batch.tokens * self.penalty(network, batch)

    def after_update(self, network: Any) -> None:
        """React to an update. The weights have just moved, and still hold the gradients that moved them."""
