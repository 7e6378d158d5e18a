"""The Transformer of Vaswani et al. (2017). Its weights load into fairseq's `transformer` unchanged."""

import math
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from goodlearner.descriptions.models import Recipe
from goodlearner.nn.blocks import Attention, Dropout, KeysValues
from goodlearner.nn.positions import sinusoids
from goodlearner.symbols import END, PAD


@dataclass
class Context:
    """What a stack's layers read besides their input. It lasts for one pass, or one beam search."""

    source: Tensor | None = None  # the encoder's output
    source_visible: Tensor | None = None
    source_keys: dict["Layer", KeysValues] = field(default_factory=dict)
    past_keys: dict["Layer", KeysValues] = field(default_factory=dict)
    position: int = 0

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        """Follows a beam search, which reorders its hypotheses and drops finished sentences."""
        self.past_keys = {layer: (k[hypotheses], v[hypotheses]) for layer, (k, v) in self.past_keys.items()}
        if sentences is not None and self.source_visible is not None:
            self.source_visible = self.source_visible[sentences]
            self.source_keys = {
                layer: (k[sentences], v[sentences]) for layer, (k, v) in self.source_keys.items()
            }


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
        self.fc1 = nn.Linear(recipe.width, recipe.ffn_width)
        self.fc2 = nn.Linear(recipe.ffn_width, recipe.width)
        self.final_layer_norm = nn.LayerNorm(recipe.width)

    def attend_to_self(self, states: Tensor, context: Context, visible: Tensor | None) -> Tensor:
        keys, values = self.self_attn.keys_values(states)
        if past := context.past_keys.get(self):
            keys, values = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
        context.past_keys[self] = keys, values
        return self.self_attn(states, (keys, values), visible)

    def attend_to_source(self, states: Tensor, context: Context, visible: Tensor | None) -> Tensor:
        assert context.source is not None
        if self not in context.source_keys:
            context.source_keys[self] = self.encoder_attn.keys_values(context.source)
        return self.encoder_attn(states, context.source_keys[self], context.source_visible)

    def feed_forward(self, states: Tensor, context: Context, visible: Tensor | None) -> Tensor:
        return self.fc2(F.relu(self.fc1(states)))

    def forward(self, states: Tensor, context: Context, visible: Tensor | None) -> Tensor:
        blocks = [(self.attend_to_self, self.self_attn_layer_norm)]
        if context.source is not None:
            blocks.append((self.attend_to_source, self.encoder_attn_layer_norm))
        for block, norm in [*blocks, (self.feed_forward, self.final_layer_norm)]:
            if self.pre_norm:
                states = states + self.dropout(block(norm(states), context, visible))
            else:
                states = norm(states + self.dropout(block(states, context, visible)))
        return states


class Stack(nn.Module):
    """An encoder or a decoder."""

    def __init__(self, recipe: Recipe, embedding: nn.Embedding, reads_source: bool) -> None:
        super().__init__()
        self.embed_tokens = embedding
        self.scale = math.sqrt(recipe.width) if recipe.scale_embedding else 1.0
        self.dropout = Dropout(recipe.dropout)
        self.layers = nn.ModuleList(Layer(recipe, reads_source) for _ in range(recipe.layers))
        self.layer_norm = nn.LayerNorm(recipe.width) if recipe.pre_norm else nn.Identity()

    def forward(self, tokens: Tensor, context: Context, causal: bool, depth: int | None = None) -> Tensor:
        """States for right-padded `tokens`. After the first call, a context takes one token at a time."""
        length = tokens.size(1)
        positions = sinusoids(context.position, length, self.embed_tokens.embedding_dim, tokens.device)
        states = self.dropout(torch.add(positions, self.embed_tokens(tokens), alpha=self.scale))
        if not causal:
            visible = (tokens != PAD)[:, None, None, :]
        elif length > 1:
            visible = torch.ones(length, length, dtype=torch.bool, device=tokens.device).tril()
        else:
            visible = None
        for layer in list(self.layers)[:depth]:
            states = layer(states, context, visible)
        context.position += length
        return self.layer_norm(states)

    def logits(self, states: Tensor) -> Tensor:
        return F.linear(states, self.embed_tokens.weight)


def new_embedding(symbols: int, width: int) -> nn.Embedding:
    embedding = nn.Embedding(symbols, width, padding_idx=PAD)
    nn.init.normal_(embedding.weight, std=width**-0.5)
    nn.init.zeros_(embedding.weight[PAD])
    return embedding


def shifted(target: Tensor) -> Tensor:
    """The decoder's input under teacher forcing. As in fairseq, it starts with the end token."""
    return F.pad(target[:, :-1], (1, 0), value=END).masked_fill(target == PAD, PAD)


@dataclass(frozen=True)
class Symbols:
    """Vocabulary sizes. A language model has no source, and a joint vocabulary is `shared`."""

    source: int | None
    target: int
    shared: bool


class Transformer(nn.Module):
    def __init__(self, recipe: Recipe, symbols: Symbols) -> None:
        super().__init__()
        embedding = new_embedding(symbols.target, recipe.width)
        if symbols.source:
            source_embedding = embedding if symbols.shared else new_embedding(symbols.source, recipe.width)
            self.encoder = Stack(recipe, source_embedding, reads_source=False)
        self.decoder = Stack(recipe, embedding, reads_source=bool(symbols.source))

    def encode(self, source: Tensor | None) -> Context:
        if source is None:
            return Context()
        return Context(self.encoder(source, Context(), causal=False), (source != PAD)[:, None, None, :])

    def states(self, source: Tensor | None, target: Tensor) -> Tensor:
        return self.decoder(shifted(target), self.encode(source), causal=True)

    def forward(self, source: Tensor | None, target: Tensor) -> Tensor:
        """Logits for each target position, given the true tokens before it."""
        return self.decoder.logits(self.states(source, target))
