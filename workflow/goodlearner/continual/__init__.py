"""Methods against forgetting, for any PyTorch model. Nothing here needs more than PyTorch.

importance = fisher(model, loss, examples)
penalty = Ewc(model, importance, strength=1)
total = task_loss + penalty(model)
"""

from goodlearner.continual.base import Method, Weights
from goodlearner.continual.distillation import Distillation
from goodlearner.continual.freezing import Freeze
from goodlearner.continual.importance import fisher
from goodlearner.continual.quadratic import L2, Ewc, OnlineEwc, SynapticIntelligence
from goodlearner.continual.replay import Replay

__all__ = [
    "L2",
    "Distillation",
    "Ewc",
    "Freeze",
    "Method",
    "OnlineEwc",
    "Replay",
    "SynapticIntelligence",
    "Weights",
    "fisher",
]
