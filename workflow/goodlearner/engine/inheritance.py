"""Starts a model from its parents."""

import torch
from fairseq.trainer import Trainer

from goodlearner.descriptions.models import Parent
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.fisher import VALUES
from goodlearner.nn.ewc import Anchor, normalized
from goodlearner.nn.pretraining import transferred
from goodlearner.workspace import Workspace


def inherit(trainer: Trainer, parent: Parent, workspace: Workspace) -> None:
    checkpoints = Checkpoints(parent.model, workspace)
    state = checkpoints.load(checkpoints.named("chosen")[0])
    weights = transferred(state["model"], parent.into)
    outcome = trainer.get_model().network.load_state_dict(weights, strict=parent.into == "all")
    assert not outcome.unexpected_keys, "the parent is deeper than its child"
    if parent.continues:
        trainer.optimizer.load_state_dict(state["optimizer"])
        trainer.set_num_updates(state["schedule_updates"])

    criterion = trainer.get_criterion()
    if parent.lm_weight:
        criterion.language_models.append((parent.into, parent.model.recipe.layers, parent.lm_weight))
    if ewc := parent.consolidation:
        fisher = torch.load(workspace.folder(ewc.fisher) / VALUES, weights_only=True)
        fisher = transferred(normalized(fisher, ewc.normalization), parent.into)
        criterion.anchors.append(Anchor(weights, fisher, ewc.strength, ewc.penalty).to(workspace.device))
