"""Our task, model and criterion, as fairseq's registry of plug-ins takes them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from fairseq.models import BaseFairseqModel, register_model
from fairseq.tasks import FairseqTask, register_task
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.routing import Routing
from goodlearner.core.files import Json
from goodlearner.engine.updaters import as_batch
from goodlearner.nn.architectures import new_network
from goodlearner.nn.objective import Objective
from goodlearner.nn.transformer import Transformer, VocabularySizes

NAME = "goodlearner"


@dataclass
class NoOptions(FairseqDataclass):
    """An empty set of fairseq options. The settings come from the model's description, through the task."""


@register_task(NAME, dataclass=NoOptions)
class GoodlearnerTask(FairseqTask):
    target_dictionary = None

    def __init__(
        self, cfg: NoOptions, recipe: Recipe, symbols: VocabularySizes, routing: Routing | None
    ) -> None:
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
    def build_model(cls, cfg: NoOptions, task: GoodlearnerTask) -> "Architecture":
        return cls(new_network(task.recipe, task.symbols, task.routing))

    def set_num_updates(self, num_updates: int) -> None:
        self.updates = num_updates

    def forward(self, objective: Callable[[Transformer], Any]) -> Any:
        return objective(self.network)


@register_criterion(NAME, dataclass=NoOptions)
class Criterion(FairseqCriterion):
    def __init__(self, task: GoodlearnerTask) -> None:
        nn.Module.__init__(self)
        self.objective = Objective(task.recipe.label_smoothing)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True

    def forward(self, model: Architecture, sample: Json, reduce: bool = True) -> tuple[Tensor, int, Json]:
        batch = as_batch(sample, model.updates)
        total, loss = model(lambda network: self.objective(network, batch))
        return total, sample["tokens"], {"loss": loss, "tokens": batch.tokens}
