"""What fairseq's trainer is given, through its plug-in registry."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from fairseq.models import BaseFairseqModel, register_model
from fairseq.tasks import FairseqTask, register_task
from torch import Tensor, nn

from goodlearner.descriptions.models import Recipe
from goodlearner.descriptions.routing import Routing
from goodlearner.files import Json
from goodlearner.nn.architectures import new_network
from goodlearner.nn.head_subsets import Assignments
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
        self.smoothing = task.recipe.label_smoothing
        self.bf16 = False
        self.assignments: Assignments | None = None
        self.anchors = nn.ModuleList()
        self.language_models: list[tuple[str, int, float]] = []  # stack, depth, weight

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True

    def regularizer(self, network: Transformer, source: Tensor, target: Tensor) -> Tensor | int:
        """Per target token."""
        total = sum(anchor(network) for anchor in self.anchors)
        for stack, depth, weight in self.language_models:
            tokens = source if stack == "encoder" else target
            loss = language_model_loss(getattr(network, stack), tokens, depth, self.smoothing)
            total = total + weight * loss / (tokens != PAD).sum()
        return total

    def forward(self, model: Architecture, sample: Json, reduce: bool = True) -> tuple[Tensor, int, Json]:
        source, target, tokens = sample["source"], sample["target"], sample["tokens"]

        def objective(network: Transformer) -> tuple[Tensor, Tensor]:
            heads, routing_loss = None, target.new_zeros(())
            if self.assignments:
                heads, routing_loss = self.assignments(network, sample["rows"], source, target, model.updates)
            context = network.encode(source, heads)
            loss = training_loss(network.decoder, network.states(context, target), target, self.smoothing)
            if isinstance(network, ModularTransformer):
                routing_loss = network.budget_loss(context)
            # The trainer divides all gradients by the number of tokens.
            return loss + routing_loss + tokens * self.regularizer(network, source, target), loss.detach()

        # A cache would hand the E step's copies of the weights, which take no gradient, to the M step.
        with torch.autocast("cuda", torch.bfloat16, cache_enabled=False) if self.bf16 else nullcontext():
            total, loss = model(objective)
        if not tokens:  # a process with no part in this batch
            total, loss = 0 * total, 0 * loss
        return total, tokens, {"loss": loss, "tokens": tokens}
