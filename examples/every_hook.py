"""Every hook of a position scheme and of a regulariser, each in its smallest useful form.

./run baseline --config 'plugins=[examples/every_hook.py]' \\
    'length={recipe: {positions: local, regularizers: {steady: {}, quiet_encoder: {}}}}'
"""

from typing import Any

from goodlearner.registry import Registry


def local(recipe: Any, window: int = 5) -> Any:
    import torch

    from goodlearner.nn.positions import NoPositions, sinusoids

    def distances(positions: Any, keys: int) -> Any:
        return positions[:, None] - torch.arange(keys, device=positions.device)

    class Local(NoPositions):
        def __init__(self) -> None:
            super().__init__(recipe)
            self.ratio = torch.nn.Parameter(torch.ones(()))  # of a source's length to its target's

        @torch.no_grad()
        def calibrate(self, lengths: Any) -> None:
            self.ratio.fill_(lengths.ratio)

        def embedded(self, states: Any, positions: Any) -> Any:
            """Positions start again after each window."""
            return states + sinusoids(positions % window, recipe.width)

        def with_source(self, states: Any, positions: Any, source_lengths: Any) -> Any:
            """The decoder is told how much of the source is left."""
            return states + sinusoids(source_lengths[:, None] - self.ratio * positions, recipe.width)

        def rotated(self, vectors: Any, positions: Any) -> Any:
            """Half of each head can tell odd places from even ones."""
            kept, turned = vectors.chunk(2, -1)
            return torch.cat([kept, turned * (1 - 2 * (positions[:, None] % 2))], -1)

        def narrowed(self, attention_mask: Any, positions: Any, keys: int) -> Any:
            too_old = torch.where(distances(positions, keys) >= window, -torch.inf, 0.0)
            return too_old if attention_mask is None else attention_mask + too_old

        def biased(self, bias: Any, positions: Any, keys: int) -> Any:
            nearness = -distances(positions, keys).abs() / window
            return nearness if bias is None else bias + nearness

        def biased_to_source(self, bias: Any, positions: Any, source_lengths: Any) -> Any:
            return bias - distances(self.ratio * positions, bias.size(-1)).abs() / window

    return Local()


def steady(network: Any, strength: float = 0.01, decay: float = 0.99) -> Any:
    """Pulls the target's embeddings towards their own moving average."""
    import torch

    from goodlearner.nn.regularizers import Regularizer

    class Steady(Regularizer):
        average: torch.Tensor

        def __init__(self) -> None:
            super().__init__()
            self.register_buffer("average", network.decoder.embed_tokens.weight.detach().clone())

        def inherit(self, network: Any, state: dict) -> None:
            self.average.copy_(state["average"])

        def penalty(self, network: Any, batch: Any) -> Any:
            return strength * (network.decoder.embed_tokens.weight - self.average).square().sum()

        @torch.no_grad()
        def after_update(self, network: Any) -> None:
            self.average.lerp_(network.decoder.embed_tokens.weight, 1 - decay)

        def graph_key(self, network: Any, batch: Any) -> bool:
            return True  # the penalty always runs the same kernels

        def values_kept(self) -> int:
            return self.average.numel()

    return Steady()


def quiet_encoder(network: Any, strength: float = 0.01, warmup: int = 4) -> Any:
    """Keeps the encoder's output small. Its weight grows on the host, so it has no `graph_key`."""
    from goodlearner.nn.regularizers import Regularizer
    from goodlearner.symbols import PAD

    class QuietEncoder(Regularizer):
        def before_batch(self, network: Any, batch: Any) -> None:
            self.weight = strength * min(1, batch.update / warmup)

        def summed_penalty(self, network: Any, batch: Any) -> Any:
            return self.weight * (batch.context.source.square().mean(-1) * (batch.source != PAD)).sum()

    return QuietEncoder()


def register(registry: Registry) -> None:
    registry.add_positions("local", local)
    registry.add_regularizer("steady", steady)
    registry.add_regularizer("quiet_encoder", quiet_encoder)
