"""Position embeddings."""

import math
from functools import lru_cache

import torch
from torch import Tensor

FIRST_POSITION = 2  # fairseq counts from just after its padding id


@lru_cache(maxsize=4096)
def sinusoids(start: int, length: int, width: int, device: torch.device) -> Tensor:
    half = width // 2
    frequencies = torch.exp(torch.arange(half, device=device) * -(math.log(10_000) / (half - 1)))
    angles = (torch.arange(start, start + length, device=device) + FIRST_POSITION)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=1)
