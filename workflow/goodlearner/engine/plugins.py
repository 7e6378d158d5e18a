"""What fairseq's trainer is given, through its plug-in registry."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from fairseq.models import BaseFairseqModel, register_model
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.tasks import FairseqTask, register_task
from torch import Tensor, nn

from goodlearner.descriptions.models import Recipe
from goodlearner.descriptions.routing import HeadSubsets, Routing
from goodlearner.files import Json
from goodlearner.nn.architectures import new_network
from goodlearner.nn.head_subsets import Assignments, SubsetTransformer
from goodlearner.nn.loss import training_loss
from goodlearner.nn.modular import ModularTransformer
from goodlearner.nn.pretraining import language_model_loss
from goodlearner.nn.transformer import Symbols, Transformer
from goodlearner.symbols import PAD

NAME = "goodlearner"


@dataclass
class NoOptions(FairseqDataclass):
    """The model's description says everything, and the task carries it."""


@register_task(NAME, dataclass=NoOptions)
class Task(FairseqTask):
    target_dictionary = None

    def __init__(self, cfg: NoOptions, recipe: Recipe, symbols: Symbols, routing: Routing | None) -> None:
        super().__init__(cfg)
        self.recipe, self.symbols, self.routing = recipe, symbols, routing

    def reduce_metrics(self, logging_outputs: list[Json], criterion: "Criterion") -> None:
        loss, tokens = (sum(output[key] for output in logging_outputs) for key in ("loss", "tokens"))
        metrics.log_scalar("loss", loss / tokens)


@register_model(NAME, dataclass=NoOptions)
class Architecture(BaseFairseqModel):
    def __init__(self, network: Transformer) -> None:
        super().__init__()
        self.network, self.updates = network, 0

    @classmethod
    def build_model(cls, cfg: NoOptions, task: Task) -> "Architecture":
        return cls(new_network(task.recipe, task.symbols, task.routing))

    def set_num_updates(self, num_updates: int) -> None:
        """Schedules follow from this count alone, so a resumed run continues them."""
        self.updates = num_updates
        if isinstance(self.network, ModularTransformer):
            self.network.anneal(num_updates)

    def forward(self, objective: Callable[[Transformer], Any]) -> Any:
        return objective(self.network)


@register_criterion(NAME, dataclass=NoOptions)
class Criterion(FairseqCriterion):
    """The translation loss, plus whatever holds a model to its parents or steers its modules."""

    def __init__(self, task: Task) -> None:
        nn.Module.__init__(self)
        self.smoothing, self.warmup, self.routing = (
            task.recipe.label_smoothing,
            task.recipe.warmup,
            task.routing,
        )
        self.assignments: Assignments | None = None
        self.anchors = nn.ModuleList()
        self.language_models: list[tuple[str, int, float]] = []  # stack, depth, weight

    def regularizer(self, network: Transformer, source: Tensor, target: Tensor) -> Tensor | int:
        """Per target token."""
        total = sum(anchor(network) for anchor in self.anchors)
        for stack, depth, weight in self.language_models:
            tokens = source if stack == "encoder" else target
            loss = language_model_loss(getattr(network, stack), tokens, depth, self.smoothing)
            total = total + weight * loss / (tokens != PAD).sum()
        return total

    def heads_by_em(
        self, network: Transformer, sample: Json, updates: int
    ) -> tuple[Tensor | None, Tensor | int]:
        """The heads that this batch trains, and the controller's loss."""
        if not (
            isinstance(network, SubsetTransformer)
            and isinstance(self.routing, HeadSubsets)
            and self.assignments
        ):
            return None, 0
        rows, source = sample["rows"], sample["source"]
        if updates < self.warmup:
            return network.subsets.new_ones(len(rows), network.subsets.size(1)), 0
        if updates % self.routing.e_step_every == 0:
            self.assignments.expectation(network, rows, source, sample["target"])
        return self.assignments.maximization(network, rows, source)

    def forward(self, model: Architecture, sample: Json, reduce: bool = True) -> tuple[Tensor, int, Json]:
        source, target, tokens = sample["source"], sample["target"], sample["tokens"]

        def objective(network: Transformer) -> tuple[Tensor, Tensor]:
            heads, routing_loss = self.heads_by_em(network, sample, model.updates)
            context = network.encode(source, heads)
            loss = training_loss(network.decoder, network.states(context, target), target, self.smoothing)
            if isinstance(network, ModularTransformer):
                routing_loss = network.budget_loss(context)
            # The trainer divides all gradients by the number of tokens.
            return loss + routing_loss + tokens * self.regularizer(network, source, target), loss.detach()

        total, loss = model(objective)
        return total, tokens, {"loss": loss, "tokens": tokens}


@dataclass
class AdamOptions(FairseqDataclass):
    weight_decay: float = field(default=0.0)


@register_optimizer(f"{NAME}_adam", dataclass=AdamOptions)
class FusedAdam(FairseqOptimizer):
    """fairseq's Adam, computed by torch's fused kernel."""

    BETAS, EPSILON = (0.9, 0.98), 1e-8

    def __init__(self, cfg: AdamOptions, params: list[nn.Parameter]) -> None:
        super().__init__(cfg)
        self._optimizer = torch.optim.AdamW(
            params, betas=self.BETAS, weight_decay=cfg.weight_decay, fused=True
        )

    def step(self, closure: None = None, scale: float = 1.0, groups: None = None) -> None:
        # fairseq adds ε before the bias correction, torch after it.
        (group,) = self.param_groups
        group["steps"] = group.get("steps", 0) + 1
        group["eps"] = self.EPSILON / math.sqrt(1 - self.BETAS[1] ** group["steps"])
        super().step(closure, scale, groups)
