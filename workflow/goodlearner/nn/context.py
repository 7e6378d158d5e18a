"""The state that a stack's layers share during one forward pass or one beam search."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn

from goodlearner.nn.blocks import KeysValues


class Decisions(NamedTuple):
    masks: Tensor  # [sentence, decision, module]
    real: Tensor  # [sentence, decision]: not made for padding


def rows_of(pair: KeysValues, rows: Tensor) -> KeysValues:
    return pair[0].index_select(0, rows), pair[1].index_select(0, rows)


@dataclass
class Context:
    source: Tensor | None = None  # the encoder's output
    source_bias: Tensor | None = None  # hides its padding
    heads: Tensor | None = None  # [sentence, head], where one subset serves a whole sentence
    decisions: dict[nn.Module, Decisions] = field(default_factory=dict)  # each controller's latest
    source_lengths: Tensor | None = field(default=None, kw_only=True)
    source_tokens: Tensor | None = field(default=None, kw_only=True)

    dtype: torch.dtype | None = field(default=None, kw_only=True)  # of the layers, if not that of the weights
    # Of the tokens now passing through:
    tokens: Tensor = field(init=False)
    real: Tensor = field(init=False)
    bias: Tensor | None = field(init=False)  # of their self-attention
    bias_to_source: Tensor | None = field(init=False)  # of their cross-attention
    rotated: Callable[[Tensor], Tensor] = field(init=False)  # their queries and keys, by position
    causal: bool = field(init=False)

    # Of the tokens before them:
    position: int = 0
    source_keys: dict[nn.Module, KeysValues] = field(default_factory=dict)
    past_keys: dict[nn.Module, KeysValues] = field(default_factory=dict)
    running_sums: dict[nn.Module, Tensor] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.bias_to_source = self.source_bias

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        """Reorder the state by a beam search's `hypotheses`, and keep only its unfinished `sentences`."""
        self.past_keys = {layer: rows_of(each, hypotheses) for layer, each in self.past_keys.items()}
        self.running_sums = {controller: sums[hypotheses] for controller, sums in self.running_sums.items()}
        if sentences is not None and self.source_bias is not None:
            self.source_bias = self.bias_to_source = self.source_bias[sentences]
            self.source_lengths = None if self.source_lengths is None else self.source_lengths[sentences]
            self.source_tokens = None if self.source_tokens is None else self.source_tokens[sentences]
            self.heads = None if self.heads is None else self.heads[sentences]
            self.source_keys = {layer: rows_of(each, sentences) for layer, each in self.source_keys.items()}
