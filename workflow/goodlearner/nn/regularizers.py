"""The one way in which a method takes part in training."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from goodlearner.nn.context import Context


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
    context: Context | None = None  # of the forward pass, once that has run


class Regularizer(nn.Module):
    """A method overrides what it needs. Its buffers are saved with each checkpoint, through `state_dict`."""

    def inherit(self, network: Any, state: dict[str, Any]) -> None:
        """Before training, if the parent had this method too. `state` is what it saved."""

    def values_kept(self) -> int:
        """The numbers that it holds in memory beside the model's."""
        return sum(buffer.numel() for buffer in self.buffers())

    def graph_key(self, network: Any, batch: Batch) -> Hashable:
        """Anything but None lets a GPU replay `before_batch` and the penalty for as long as it stays equal.

        They must then do nothing but run the same kernels, on the weights, the buffers and the batch.
        """
        return None

    def before_batch(self, network: Any, batch: Batch) -> None:
        """May change the batch or set the network up for it."""

    def penalty(self, network: Any, batch: Batch) -> Tensor | float:
        """Added to the loss per target token."""
        return 0.0

    def summed_penalty(self, network: Any, batch: Batch) -> Tensor | float:
        """For a method whose loss is a sum over the batch."""
        return batch.tokens * self.penalty(network, batch)

    def after_update(self, network: Any) -> None:
        """The weights have just moved, and still hold the gradients that moved them."""
