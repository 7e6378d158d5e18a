"""Our regularisers against forgetting. Each imports PyTorch only when it is made, as a plug-in's does."""

from typing import Any


def l2(network: Any, strength: float = 1.0) -> Any:
    """Return a penalty that pulls every weight towards the value that training starts from."""
    from goodlearner.continual import L2
    from goodlearner.nn.forgetting.penalties import ContinualPenalty

    return ContinualPenalty(L2(network, strength))


def synaptic_intelligence(network: Any, strength: float = 1.0, damping: float = 0.1) -> Any:
    """Return a penalty that protects what a parent learned under this same method.

    Strength 0 only watches.
    """
    from goodlearner.continual import SynapticIntelligence
    from goodlearner.nn.forgetting.penalties import SynapticPenalty

    return SynapticPenalty(SynapticIntelligence(network, strength, damping))


def distillation(network: Any, strength: float = 1.0, temperature: float = 1.0) -> Any:
    """Return a penalty that keeps the predictions near those of the model that training starts from."""
    from goodlearner.nn.forgetting import penalties

    return penalties.distillation(network, strength, temperature)
