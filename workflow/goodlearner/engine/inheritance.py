"""Starts a model from its parents."""

from typing import Any

import torch

from goodlearner.descriptions.models import Parent
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.fisher import VALUES
from goodlearner.engine.updaters import Updater
from goodlearner.nn.ewc import Anchor, normalized
from goodlearner.nn.pretraining import LanguageModelLoss, transferred
from goodlearner.workspace import Workspace


def start_from(parent: Parent, updater: Updater, workspace: Workspace) -> None:
    checkpoints = Checkpoints(parent.model, workspace)
    state = checkpoints.load(checkpoints.named("chosen")[0])
    weights = transferred(state["model"], parent.into)
    outcome = updater.network.load_state_dict(weights, strict=parent.into == "all")
    assert not outcome.unexpected_keys, "the parent is deeper than its child"
    if parent.continues:
        updater.load_state_dict(state)

    held, smoothing = updater.objective.regularizers, updater.objective.smoothing
    if parent.lm_weight:
        held.append(LanguageModelLoss(parent.into, parent.model.recipe.layers, parent.lm_weight, smoothing))
    if ewc := parent.consolidation:
        fisher = torch.load(workspace.folder(ewc.fisher) / VALUES, weights_only=True)
        fisher = transferred(normalized(fisher, ewc.normalization), parent.into)
        held.append(Anchor(weights, fisher, ewc.strength, ewc.penalty).to(workspace.device))


def inherit(trainer: Any, parent: Parent, workspace: Workspace) -> None:
    """The same for a bare fairseq trainer."""
    from goodlearner.engine.trainer import FairseqUpdater

    start_from(parent, FairseqUpdater.around(trainer), workspace)
