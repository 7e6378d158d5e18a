"""How a modular model picks its modules (chapter 6, and the talk)."""

from dataclasses import dataclass
from typing import Literal

from goodlearner.core.descriptions.steps import Description, within

Blocks = Literal["full", "ffn", "attn"]
Pooling = Literal["tok", "seq"]
Sampling = Literal["hard", "soft"]
Stacks = Literal["encoder", "decoder", "both"]


@dataclass(frozen=True)
class Gating(Description, kind="Gating"):
    """The settings that all Gumbel-sigmoid controllers of a study share."""

    budget_weight: float = within(ge=0)
    anneal_rate: float = within(ge=0)
    start_temperature: float = within(gt=0, default=100.0)
    final_temperature: float = within(gt=0, default=0.1)
    ffn_modules: int = within(gt=0, default=8)
    depth: int = within(ge=0, default=0)  # hidden layers


@dataclass(frozen=True)
class Controllers(Description, kind="Controllers"):
    method = "controllers"
    blocks: Blocks
    pooling: Pooling
    sampling: Sampling
    budget: float
    gating: Gating

    @property
    def slug(self) -> str:
        return f"{self.blocks}-{self.pooling}-{self.sampling}-{self.budget:g}"


@dataclass(frozen=True)
class HeadSubsets(Description, kind="HeadSubsets"):
    """Each sentence uses `size` attention heads, the same in all layers, and learns which by EM."""

    method = "head_subsets"
    size: int
    stacks: Stacks
    e_step_every: int
    draws: int = 10

    @property
    def slug(self) -> str:
        return f"{self.stacks}-{self.size}-heads-e{self.e_step_every}"


Routing = Controllers | HeadSubsets
