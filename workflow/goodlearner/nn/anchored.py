"""Anchored positions: no absolute place anywhere, and a decoder whose place is tied to the source.

The idea follows Dubois et al. (2020), Chowdhury and Caragea (2023), and Takase and Okazaki (2019).
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.length_model import LengthModel
from goodlearner.nn.positions import NoPositions

REACH = 6  # distances beyond it share one learned value
WINDOW = 3  # the tokens that a decoder's self-attention sees
GAIN = 8  # the tables start at zero, and must learn as quickly as the weights around them
# Each head starts with its own anchor preferred, by so much over the others.
ANCHORS, PREFERENCE = ("diagonal", "far_end", "diagonal"), 4.0


def clipped(distances: Tensor) -> Tensor:
    return (distances + 0.5).floor().clamp(-REACH, REACH).long() + REACH


class Anchored(NoPositions):
    line: Tensor
    label: Tensor
    slopes: Tensor
    preferences: Tensor

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.without, heads = set(recipe.anchored_without), range(recipe.heads)
        self.anchors = [each for each in dict.fromkeys(ANCHORS) if each not in self.without]
        own = [each for each in ANCHORS if each in self.anchors]
        preferences = [
            [PREFERENCE * (own[head % len(own)] == each) for head in heads] for each in self.anchors
        ]
        self.register_buffer("line", torch.tensor([1.0, 1.0]))  # the ratio and the offset of the lengths
        self.register_buffer("label", torch.tensor(0))
        self.register_buffer("slopes", torch.tensor([0.5 ** (head % 4) for head in heads]), persistent=False)
        self.register_buffer("preferences", torch.tensor(preferences) - PREFERENCE, persistent=False)
        self.to_self = nn.Parameter(torch.zeros(2 * REACH + 1, recipe.heads))
        self.to_label = nn.Parameter(torch.zeros(recipe.heads))
        self.to_source = nn.Parameter(torch.zeros(len(self.anchors), 2 * REACH + 1, recipe.heads))
        self.shares = nn.Parameter(torch.zeros(len(self.anchors), recipe.heads))
        self.remaining = nn.Parameter(torch.zeros(2 * REACH + 1, recipe.width))

    def calibrate(self, lengths: LengthModel) -> None:
        self.line.copy_(torch.tensor([lengths.ratio, lengths.offset]))
        self.label.fill_(lengths.label)

    def by_distance(self, table: Tensor, distances: Tensor, slopes: Tensor) -> Tensor:
        """Return a bias [..., head, query, key]: a learned value for each distance, less the head's slope
        times it.
        """
        values = GAIN * F.embedding(clipped(distances), table) - slopes * distances.abs()[..., None]
        return values.movedim(-1, -3)

    def narrowed(self, attention_mask: Tensor | None, positions: Tensor, keys: int) -> Tensor | None:
        if "window" in self.without:
            return attention_mask
        old = torch.where(
            positions[:, None] - torch.arange(keys, device=positions.device) >= WINDOW, -math.inf, 0.0
        )
        return old if attention_mask is None else attention_mask + old

    def biased(self, bias: Tensor | None, positions: Tensor, keys: int) -> Tensor:
        distances = torch.arange(keys, device=positions.device) - positions[:, None]
        own = self.by_distance(self.to_self, distances.float(), self.slopes)[None]
        if "label" not in self.without:  # it holds for the whole source, so it is equally far from all of it
            own = torch.where(
                distances + positions[:, None] < self.label, GAIN * self.to_label[:, None, None], own
            )
        return own if bias is None else bias + own

    def with_source(self, states: Tensor, positions: Tensor, source_lengths: Tensor) -> Tensor:
        """Add an embedding of how many source tokens are still to be translated."""
        if "remaining" in self.without:
            return states
        ratio, offset = self.line
        return states + GAIN * F.embedding(
            clipped(source_lengths[:, None] - offset - ratio * (positions + 1)), self.remaining
        )

    def biased_to_source(self, bias: Tensor, positions: Tensor, source_lengths: Tensor) -> Tensor:
        """Bias each head of cross-attention towards a learned mixture of the diagonal and its
        mirror image.
        """
        if not self.anchors:
            return bias
        (ratio, offset), keys = self.line, torch.arange(bias.size(-1), device=bias.device)
        done = ratio * positions[:, None]
        distances = {
            "diagonal": keys - (offset + ratio - 1) - done,
            "far_end": source_lengths[:, None, None] - 2 - keys - done,
        }
        shares, total = (self.preferences + GAIN * self.shares).log_softmax(0), None
        for at, anchor in enumerate(self.anchors):
            own = (
                self.by_distance(self.to_source[at], distances[anchor], self.slopes.flip(0))
                + shares[at, :, None, None]
            )
            total = own if total is None else torch.logaddexp(total, own)
        assert total is not None
        return bias + total
