"""The Transformer of Vaswani et al. (2017). Its weights load into fairseq's `transformer` unchanged."""

import math
from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.length_model import LengthModel
from goodlearner.nn.blocks import Attention, Dropout, KeysValues, Linear, masked
from goodlearner.nn.context import ForwardContext
from goodlearner.nn.kernels import attend
from goodlearner.nn.loss import training_loss
from goodlearner.nn.schemes import SCHEMES
from goodlearner.symbols import END, PAD


class Layer(nn.Module):
    def __init__(self, recipe: Recipe, reads_source: bool) -> None:
        super().__init__()
        self.pre_norm = recipe.pre_norm
        self.dropout = Dropout(recipe.dropout)
        self.self_attn = Attention(recipe.width, recipe.heads)
        self.self_attn_layer_norm = nn.LayerNorm(recipe.width)
        if reads_source:
            self.encoder_attn = Attention(recipe.width, recipe.heads)
            self.encoder_attn_layer_norm = nn.LayerNorm(recipe.width)
        self.fc1 = Linear(recipe.width, recipe.ffn_width)
        self.fc2 = Linear(recipe.ffn_width, recipe.width)
        self.final_layer_norm = nn.LayerNorm(recipe.width)
        self.gates = nn.ModuleDict()  # by block; each gives masks for the block's modules

    def attend_to_self(self, states: Tensor, context: ForwardContext, masks: Tensor | None) -> Tensor:
        keys, values, queries = self.self_attn.keys_values_queries(states)
        queries, keys = context.rotated(queries), context.rotated(keys)
        if not self.training:  # a pass that keeps nothing under a layer's name compiles once for all layers
            if past := context.cache.self_attention.get(self):
                keys, values = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
            context.cache.self_attention[self] = keys, values
        return self.self_attn.output(attend(queries, keys, values, context.bias), states, masks)

    def source_keys(self, context: ForwardContext) -> KeysValues:
        assert context.source is not None
        if self.training:
            return self.encoder_attn.keys_values(context.source)
        if self not in context.cache.cross_attention:
            keys, values = self.encoder_attn.keys_values(context.source)
            context.cache.cross_attention[self] = (
                keys.contiguous(),
                values.contiguous(),
            )  # or each step would copy them
        return context.cache.cross_attention[self]

    def attend_to_source(self, states: Tensor, context: ForwardContext, masks: Tensor | None) -> Tensor:
        keys, values = self.source_keys(context)
        read = attend(self.encoder_attn.queries(states, len(keys)), keys, values, context.bias_to_source)
        return self.encoder_attn.output(read, states, masks)

    def feed_forward(self, states: Tensor, context: ForwardContext, masks: Tensor | None) -> Tensor:
        return self.fc2(masked(F.relu(self.fc1(states)), masks))  # eq. 6.12

    def forward(self, states: Tensor, context: ForwardContext) -> Tensor:
        blocks = [("self_attn", self.attend_to_self, self.self_attn_layer_norm)]
        if context.source is not None:
            blocks.append(("encoder_attn", self.attend_to_source, self.encoder_attn_layer_norm))
        for name, block, norm in [*blocks, ("ffn", self.feed_forward, self.final_layer_norm)]:
            inputs = norm(states) if self.pre_norm else states
            masks = self.gates[name](inputs, context) if name in self.gates else None
            states = states + self.dropout(block(inputs, context, masks))
            states = states if self.pre_norm else norm(states)
        return states


def padding_mask(tokens: Tensor) -> Tensor:
    return torch.where(tokens == PAD, -math.inf, 0.0)[:, None, None, :]


class Stack(nn.Module):
    """An encoder or a decoder."""

    def __init__(self, recipe: Recipe, embedding: nn.Embedding, reads_source: bool) -> None:
        super().__init__()
        self.embed_tokens = embedding
        self.embed_positions = SCHEMES[recipe.positions](recipe)
        self.scale = math.sqrt(recipe.width) if recipe.scale_embedding else 1.0
        self.dropout = Dropout(recipe.dropout)
        self.layers = nn.ModuleList(Layer(recipe, reads_source) for _ in range(recipe.layers))
        self.layer_norm = nn.LayerNorm(recipe.width) if recipe.pre_norm else nn.Identity()

    def forward(
        self, tokens: Tensor, context: ForwardContext, causal: bool, depth: int | None = None
    ) -> Tensor:
        """Return the states [row, time, width] of right-padded `tokens`, after the first `depth` layers or
        all.

        After the first call with a context, further calls give one token at a time.
        """
        scheme, start, length = self.embed_positions, context.cache.length, tokens.size(1)
        positions = torch.arange(start, start + length, device=tokens.device)
        states = scheme.embedded(self.scale * self.embed_tokens(tokens), positions)
        if (lengths := context.source_lengths) is not None and context.source_bias is not None:
            states = scheme.with_source(
                states, positions, lengths.repeat_interleave(len(tokens) // len(lengths))
            )
            context.bias_to_source = scheme.biased_to_source(context.source_bias, positions, lengths)
        states = self.dropout(states.to(context.dtype or states.dtype))
        context.tokens, context.real, context.causal = tokens, tokens != PAD, causal
        context.rotated = lambda vectors: scheme.rotated(vectors, positions)
        attention_mask = None if causal else padding_mask(tokens)
        if causal and length > 1:
            attention_mask = torch.full((length, length), -math.inf, device=tokens.device).triu(1)
        context.bias = scheme.biased(
            scheme.narrowed(attention_mask, positions, start + length) if causal else attention_mask,
            positions,
            start + length,
        )
        for layer in list(self.layers)[:depth]:
            states = layer(states, context)
        context.cache.length += length
        return self.layer_norm(states)

    def logits(self, states: Tensor) -> Tensor:
        return F.linear(states, self.embed_tokens.weight)


def new_embedding(symbols: int, width: int) -> nn.Embedding:
    embedding = nn.Embedding(symbols, width, padding_idx=PAD)
    nn.init.normal_(embedding.weight, std=width**-0.5)
    nn.init.zeros_(embedding.weight[PAD])
    return embedding


def shifted(target: Tensor) -> Tensor:
    """Return the decoder's input under teacher forcing. As in fairseq, it starts with the end token."""
    return F.pad(target[:, :-1], (1, 0), value=END).masked_fill(target == PAD, PAD)


@dataclass(frozen=True)
class VocabularySizes:
    """The sizes of a model's vocabularies.

    A language model has no source, and a joint vocabulary is `shared`.
    """

    source: int | None
    target: int
    shared: bool


class Transformer(nn.Module):
    def __init__(self, recipe: Recipe, symbols: VocabularySizes) -> None:
        super().__init__()
        embedding = new_embedding(symbols.target, recipe.width)
        if symbols.source:
            source_embedding = embedding if symbols.shared else new_embedding(symbols.source, recipe.width)
            self.encoder = Stack(recipe, source_embedding, reads_source=False)
        self.decoder = Stack(recipe, embedding, reads_source=bool(symbols.source))

    def calibrate(self, lengths: LengthModel) -> None:
        """Tell the position schemes the ratio of lengths.

        Only the encoder's input starts with a task label.
        """
        self.decoder.embed_positions.calibrate(replace(lengths, label=0))
        if hasattr(self, "encoder"):
            self.encoder.embed_positions.calibrate(lengths)

    def encode(
        self, source: Tensor | None, heads: Tensor | None = None, dtype: torch.dtype | None = None
    ) -> ForwardContext:
        """Run the encoder, and return the context for the decoder.

        Both compute in `dtype`, if it is given.
        """
        if source is None:
            return ForwardContext(dtype=dtype)
        inner = ForwardContext(heads=heads, dtype=dtype)
        encoded = self.encoder(source, inner, causal=False)
        return ForwardContext(
            encoded,
            padding_mask(source),
            heads,
            inner.decisions,
            source_lengths=inner.real.sum(1),
            source_tokens=source,
            dtype=dtype,
        )

    def states(self, context: ForwardContext, target: Tensor) -> Tensor:
        return self.decoder(shifted(target), context, causal=True)

    def logits(self, states: Tensor, context: ForwardContext) -> Tensor:
        return self.decoder.logits(states)

    def loss(self, states: Tensor, context: ForwardContext, target: Tensor, smoothing: float) -> Tensor:
        return training_loss(states, self.decoder.embed_tokens.weight, target, smoothing)

    def forward(self, source: Tensor | None, target: Tensor) -> Tensor:
        """Return the logits [sentence, time, symbol] under teacher forcing."""
        context = self.encode(source)
        return self.logits(self.states(context, target), context)
