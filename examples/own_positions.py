"""A position scheme with one option. docs/extending.md sweeps it, and explains each hook."""

from typing import Any

from goodlearner.registry import Registry


def diagonal(recipe: Any, slope: float = 0.5) -> Any:
    import torch

    from goodlearner.nn.positions import Sinusoidal

    class Diagonal(Sinusoidal):
        def biased_to_source(self, bias: Any, positions: Any, source_lengths: Any) -> Any:
            """Each target token prefers the source tokens near its own place."""
            keys = torch.arange(bias.size(-1), device=bias.device)
            return bias - slope * (positions[:, None] - keys).abs()

    return Diagonal(recipe)


def register(registry: Registry) -> None:
    registry.add_positions("diagonal", diagonal)
