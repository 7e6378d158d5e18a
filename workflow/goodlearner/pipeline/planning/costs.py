"""Estimates a training's time and disk space, from similar finished models or else from assumed speeds."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from statistics import mean

from goodlearner.core.descriptions.models import BackTranslated, Evaluation, Fisher, Model, Recipe
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.descriptions.workloads import Workload
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace, saved_updates
from goodlearner.pipeline.planning.sizes import held_out_pairs, pairs_of
from goodlearner.runtime.speeds import Speed, speed_of, tried_seconds

TOKENS_A_SENTENCE = 20
PATIENCES = 3  # a model that stops early trains for so many times its patience
START_SECONDS = 2  # of any job


def assumptions(speed: Speed) -> str:
    origin = (
        f", as `goodlearner doctor` measured on {speed.hardware}"
        if speed.hardware
        else ", until you run `goodlearner doctor`"
    )
    return (
        f"{speed.operations / 1e9:,.0f} GFLOP/s{origin}; {TOKENS_A_SENTENCE} tokens a sentence; "
        f"and early stopping after {PATIENCES} times the patience"
    )


@dataclass(frozen=True)
class Cost:
    updates: int
    seconds: float
    disk: int  # bytes of checkpoints
    is_measured: bool


def weights(recipe: Recipe, symbols: int) -> int:
    return recipe.width * (recipe.layers * (12 * recipe.width + 4 * recipe.ffn_width) + symbols)


def operations(recipe: Recipe, symbols: int) -> int:
    """Return the floating-point operations of the forward and backward pass over one batch."""
    return 6 * weights(recipe, symbols) * recipe.batch_tokens


def parameters(model: Model) -> int:
    return weights(model.recipe, model.train[0].vocabulary("target").subwords.size)


def updates_for(sentences: float, recipe: Recipe) -> float:
    return TOKENS_A_SENTENCE * sentences / (recipe.batch_tokens * recipe.accumulate)


def updates_an_epoch(model: Model) -> int:
    return max(1, ceil(updates_for(sum(text.weight * pairs_of(text) for text in model.train), model.recipe)))


def planned_updates(model: Model) -> int:
    recipe, epoch = model.recipe, updates_an_epoch(model)
    stopped = recipe.patience and PATIENCES * recipe.patience * (recipe.validate_every or epoch)
    return min(filter(None, [recipe.updates, recipe.epochs and recipe.epochs * epoch, stopped]))


def assumed_cost(model: Model, device: str) -> Cost:
    recipe, speed, updates = model.recipe, speed_of(device), planned_updates(model)
    batch = speed.fixed_seconds + 6 * parameters(model) * recipe.batch_tokens / speed.operations
    # Four bytes for each kept weight, and eight for Adam's state in the chosen checkpoint.
    disk = parameters(model) * (4 * (recipe.keep_best + 1) + 8)
    tried = tried_seconds(Workload.of(model)) if device == "cuda" else None
    return Cost(updates, updates * (tried or recipe.accumulate * batch), disk, is_measured=bool(tried))


def likeness(model: Model) -> tuple:
    """Return a key that is equal for models that take about the same time for an update."""
    recipe = model.recipe
    return parameters(model), recipe.batch_tokens, recipe.accumulate, recipe.optimizer, type(model.routing)


class Costs:
    def __init__(self, finished: Iterable[Model], workspace: Workspace) -> None:
        self.workspace, self.device = workspace, workspace.device
        self.known: dict[str, Cost] = {}  # by folder
        self.alike: dict[tuple, list[tuple[Model, Json]]] = defaultdict(list)
        for model in finished:
            if (summary := workspace.summary(model)).get("device", self.device) == self.device:
                self.alike[likeness(model)].append((model, summary))

    def of(self, model: Model) -> Cost:
        if model.folder not in self.known:
            self.known[model.folder] = self.estimated(model)
        return self.known[model.folder]

    def estimated(self, model: Model) -> Cost:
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

    def share_left(self, model: Model) -> float:
        done = max(saved_updates(self.workspace.folder(model)), default=0)
        return max(0, 1 - done / self.of(model).updates)

    def reading(self, model: Model, sentences: float) -> float:
        """Estimate the seconds to translate some sentences. A token costs about what it does in training."""
        cost = self.of(model)
        return updates_for(sentences, model.recipe) * cost.seconds / cost.updates

    def seconds_of(self, step: Step) -> float | None:
        """Estimate the seconds left of a job that needs a model, or return None for a data step."""
        match step:
            case Model():
                cost = self.of(step)
                validations = ceil(cost.updates / (step.recipe.validate_every or updates_an_epoch(step)))
                validating = self.reading(step, validations * sum(map(held_out_pairs, step.valid)))
                return START_SECONDS + (cost.seconds + validating) * self.share_left(step)
            case Evaluation():
                sentences = len(step.checkpoints) * sum(held_out_pairs(text) for _, text in step.tests)
                return START_SECONDS + self.reading(step.model, step.decoding.beam * sentences)
            case BackTranslated():
                return START_SECONDS + self.reading(step.model, step.decoding.beam * pairs_of(step.text))
            case Fisher():
                return START_SECONDS + self.reading(step.model, 2 * sum(map(held_out_pairs, step.texts)))
        return None
