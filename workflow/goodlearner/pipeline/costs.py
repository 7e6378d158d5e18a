"""What training a model will take: as measured on finished models like it, or else by assumption."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from statistics import mean

from goodlearner.descriptions.models import Model
from goodlearner.files import Json
from goodlearner.pipeline.sizes import pairs_of
from goodlearner.workspace import Workspace

# An update's fixed seconds, and its floating-point operations a second.
SPEEDS = {"cpu": (0.015, 35e9), "cuda": (0.03, 50e12)}
TOKENS_A_SENTENCE = 20
PATIENCES = 3  # a model that stops early trains for so many times its patience
ASSUMPTIONS = (
    f"{SPEEDS['cpu'][1] / 1e9:.0f} GFLOP/s on a CPU core or {SPEEDS['cuda'][1] / 1e12:.0f} TFLOP/s on a GPU, "
    f"{TOKENS_A_SENTENCE} tokens a sentence, and early stopping after {PATIENCES} times the patience"
)


@dataclass(frozen=True)
class Cost:
    updates: int
    seconds: float
    disk: int  # bytes of checkpoints
    is_measured: bool


def parameters(model: Model) -> int:
    recipe, symbols = model.recipe, model.train[0].vocabulary("target").subwords.size
    return recipe.width * (recipe.layers * (12 * recipe.width + 4 * recipe.ffn_width) + symbols)


def planned_updates(model: Model) -> int:
    recipe = model.recipe
    tokens = TOKENS_A_SENTENCE * sum(map(pairs_of, model.train))
    epoch = max(1, ceil(tokens / (recipe.batch_tokens * recipe.accumulate)))
    stopped = recipe.patience and PATIENCES * recipe.patience * (recipe.validate_every or epoch)
    return min(filter(None, [recipe.updates, recipe.epochs and recipe.epochs * epoch, stopped]))


def assumed_cost(model: Model, device: str) -> Cost:
    recipe, (overhead, speed), updates = model.recipe, SPEEDS[device], planned_updates(model)
    batch = overhead + 6 * parameters(model) * recipe.batch_tokens / speed
    # Four bytes for each kept weight, and eight for Adam's state in the chosen checkpoint.
    disk = parameters(model) * (4 * (recipe.keep_best + 1) + 8)
    return Cost(updates, updates * recipe.accumulate * batch, disk, is_measured=False)


def likeness(model: Model) -> tuple:
    """Models with the same of these take about the same time an update."""
    return parameters(model), model.recipe.batch_tokens, model.recipe.accumulate, type(model.routing)


class Costs:
    def __init__(self, finished: Iterable[Model], workspace: Workspace) -> None:
        self.device = workspace.device
        self.alike: dict[tuple, list[tuple[Model, Json]]] = defaultdict(list)
        for model in finished:
            if (summary := workspace.summary(model)).get("device", self.device) == self.device:
                self.alike[likeness(model)].append((model, summary))

    def of(self, model: Model) -> Cost:
        assumed, alike = assumed_cost(model, self.device), self.alike[likeness(model)]
        if not alike:
            return assumed
        # How far the plan was off for models that stop by the same rule.
        errors = [
            done["updates"] / planned_updates(other) for other, done in alike if other.recipe == model.recipe
        ]
        updates = round(assumed.updates * mean(errors or [1]))
        seconds = updates * mean(done["seconds"] / done["updates"] for _, done in alike)
        return Cost(updates, seconds, assumed.disk, is_measured=True)
