"""Initialises a model from its parents, and builds the penalties against forgetting, such as EWC's."""

from collections.abc import Iterator
from functools import partial

import torch

from goodlearner.continual import Freeze, OnlineEwc, Weights
from goodlearner.continual.importance import normalized
from goodlearner.core.descriptions.models import Fisher, InitFrom
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.engine.batches import Pairs
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.fisher import VALUES
from goodlearner.engine.updaters import Updater
from goodlearner.nn.forgetting.language_models import LanguageModelLoss, transferred
from goodlearner.nn.forgetting.penalties import ContinualPenalty, ReplayPenalty, module_masks
from goodlearner.nn.regularizers import Regularizer

REPLAYED = 0.25  # of a batch's tokens, before padding


def values_of(fisher: Fisher, workspace: Workspace) -> Weights:
    values: Weights = torch.load(
        workspace.folder(fisher) / VALUES, map_location=workspace.device, weights_only=True
    )
    return values


def penalties_towards(
    parent: InitFrom, updater: Updater, workspace: Workspace, seed: int
) -> Iterator[Regularizer]:
    """Yield the regularisers that keep a child near its parent.

    The network must hold the parent's weights.
    """
    network, smoothing, recipe = updater.network, updater.objective.smoothing, parent.model.recipe
    if parent.lm_weight:
        yield LanguageModelLoss(parent.into, recipe.layers, parent.lm_weight, smoothing)
    if ewc := parent.ewc:
        each_task = (
            normalized(values_of(each, workspace), ewc.normalization) for each in (*ewc.earlier, ewc.fisher)
        )
        first, *later = (transferred(fisher, parent.into) for fisher in each_task)
        method = OnlineEwc(network, first, ewc.strength, penalty=ewc.penalty)
        for fisher in later:
            method.consolidate(network, fisher)
        yield ContinualPenalty(method)
    if replay := parent.replay:
        old, tokens = Pairs(replay.texts, workspace), round(REPLAYED * recipe.batch_tokens)
        yield ReplayPenalty(
            partial(old.padded, device=workspace.device), old.sizes, replay.share, tokens, smoothing, seed
        )
    if freezing := parent.freezing:
        fishers = [normalized(values_of(each, workspace), "max") for each in freezing.fishers]
        yield ContinualPenalty(Freeze(network, module_masks(network, fishers, freezing.share)))


def start_from(parent: InitFrom, updater: Updater, workspace: Workspace, seed: int = 0) -> Json:
    """Load a parent's weights into the updater, add its penalties to the objective, and return its
    checkpoint.
    """
    checkpoints = Checkpoints(parent.model, workspace)
    state = checkpoints.load(checkpoints.named("chosen")[0])
    outcome = updater.network.load_state_dict(
        transferred(state["model"], parent.into), strict=parent.into == "all"
    )
    assert not outcome.unexpected_keys, "the parent is deeper than its child"
    if parent.continues:
        updater.load_state_dict(state)
    updater.objective.regularizers.extend(penalties_towards(parent, updater, workspace, seed))
    return state
