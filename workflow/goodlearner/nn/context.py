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
class KVCache:
    """What a decoder keeps of the earlier tokens, so that a search can give it one token at a time."""

    length: int = 0  # the tokens so far
    self_attention: dict[nn.Module, KeysValues] = field(default_factory=dict)  # by layer
    cross_attention: dict[nn.Module, KeysValues] = field(default_factory=dict)
    other: dict[nn.Module, Tensor] = field(default_factory=dict)  # such as a controller's sum of its inputs

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        """Reorder the cache by a beam search's `hypotheses`, and keep only its unfinished `sentences`."""
        self.self_attention = {
            layer: rows_of(each, hypotheses) for layer, each in self.self_attention.items()
        }
        self.other = {module: state[hypotheses] for module, state in self.other.items()}
        if sentences is not None:
            self.cross_attention = {
                layer: rows_of(each, sentences) for layer, each in self.cross_attention.items()
            }


@dataclass
class ForwardContext:
    """The encoder's output, the masks of the tokens that are now passing through, and the KV cache."""

    source: Tensor | None = None  # the encoder's output, [sentence, time, width]
    source_bias: Tensor | None = None  # −∞ at the source's padding, [sentence, 1, 1, time]
    heads: Tensor | None = None  # [sentence, head], where one subset serves a whole sentence
    decisions: dict[nn.Module, Decisions] = field(default_factory=dict)  # each controller's latest
    source_lengths: Tensor | None = field(default=None, kw_only=True)
    source_tokens: Tensor | None = field(default=None, kw_only=True)
    dtype: torch.dtype | None = field(default=None, kw_only=True)  # of the layers, if not that of the weights
    cache: KVCache = field(default_factory=KVCache, kw_only=True)

    # A stack sets these for the tokens that it is given.
    tokens: Tensor = field(init=False)
    real: Tensor = field(init=False)  # false at padding
    bias: Tensor | None = field(init=False)  # added to the scores of their self-attention
    bias_to_source: Tensor | None = field(init=False)  # added to those of their cross-attention
    rotated: Callable[[Tensor], Tensor] = field(init=False)  # applies rotary positions to queries or keys
    causal: bool = field(init=False)

    def __post_init__(self) -> None:
        self.bias_to_source = self.source_bias

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        """Reorder the state by a beam search's `hypotheses`, and keep only its unfinished `sentences`."""
        self.cache.select(hypotheses, sentences)
        if sentences is not None and self.source_bias is not None:
            self.source_bias = self.bias_to_source = self.source_bias[sentences]
            self.source_lengths = None if self.source_lengths is None else self.source_lengths[sentences]
            self.source_tokens = None if self.source_tokens is None else self.source_tokens[sentences]
            self.heads = None if self.heads is None else self.heads[sentences]
