"""The penalties that pull each weight towards its old value: L2, EWC and synaptic intelligence."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from goodlearner.continual.base import (
    Method,
    ParameterCopies,
    Weights,
    old_part,
    parameters_named,
    parameters_of,
    plain_name,
    precise,
    trainable,
    zero_for,
)
from goodlearner.continual.importance import Normalization, Penalty, normalized
from goodlearner.continual.importance import importance as saturated


class Quadratic(Method):
    """The penalty strength / 2 · Σ stiffness · (θ − θ*)², over the parameters that `old` names."""

    def __init__(self, old: Mapping[str, Tensor], stiffness: Mapping[str, Tensor], strength: float) -> None:
        super().__init__()
        stiffness = {plain_name(name): values for name, values in stiffness.items()}
        for name, values in stiffness.items():
            if values.dim() and values.shape != old[name].shape:
                raise ValueError(
                    f"{name} has the shape {tuple(old[name].shape)}, but its importance {tuple(values.shape)}"
                )
        # Moving them later, inside a compiled penalty, would compile it again while a CUDA graph is recorded.
        stiffness = {name: values.to(old[name].device) for name, values in stiffness.items()}
        self.old, self.stiffness, self.strength = ParameterCopies(old), ParameterCopies(stiffness), strength

    def get_extra_state(self) -> dict[str, float]:
        return {"strength": self.strength}

    def set_extra_state(self, state: dict[str, float]) -> None:
        vars(self).update(state)

    def drift(self, name: str, parameter: Tensor) -> Tensor:
        """Return θ − θ* for one parameter. Entries that it has gained since are left out, and so are free."""
        old = self.old.beside(name, parameter)
        return precise(old_part(name, parameter, old)) - old

    def forward(self, model: nn.Module, batch: Any = None) -> Tensor:
        total = zero_for(model)
        for name, parameter in parameters_named(model, self.old if self.strength else []).items():
            pull = (self.stiffness.beside(name, parameter) * self.drift(name, parameter).square()).sum()
            total = total + pull.to(total.device)
        return self.strength / 2 * total


class L2(Quadratic):
    """Pulls every weight equally. A weight that is frozen at first is held from when it is set free."""

    def __init__(self, model: nn.Module, strength: float = 1.0) -> None:
        old = trainable(model)
        super().__init__(old, dict.fromkeys(old, torch.ones(())), strength)
        self.frozen = parameters_of(model).keys() - old.keys()

    def forward(self, model: nn.Module, batch: Any = None) -> Tensor:
        for name, parameter in trainable(model).items() if self.frozen else ():
            if name in self.frozen and name not in self.old:
                self.old[name], self.stiffness[name] = parameter, torch.ones(())
        return super().forward(model)


class Ewc(Quadratic):
    """Elastic weight consolidation (Kirkpatrick et al., 2017). It remembers the weights as they are now."""

    def __init__(
        self,
        model: nn.Module,
        importance: Weights,
        strength: float = 1.0,
        penalty: Penalty = "orig",
        normalization: Normalization = "sent",
    ) -> None:
        stiffness = {
            name: saturated(each, penalty) for name, each in normalized(importance, normalization).items()
        }
        super().__init__(parameters_named(model, importance), stiffness, strength)


class OnlineEwc(Ewc):
    """EWC for a chain of tasks (Schwarz et al., 2018), with one set of old weights and a sum of
    importances.
    """

    def __init__(
        self,
        model: nn.Module,
        importance: Weights,
        strength: float = 1.0,
        decay: float = 1.0,
        penalty: Penalty = "orig",
        normalization: Normalization = "sent",
    ) -> None:
        super().__init__(model, importance, strength, penalty, normalization)
        self.decay, self.form, self.normalization = decay, penalty, normalization

    def get_extra_state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("strength", "decay", "form", "normalization")}

    @torch.no_grad()
    def consolidate(self, model: nn.Module, importance: Weights) -> None:
        """End a further task: set F ← γ F + the task's own `importance`, and θ* ← θ."""
        importance = {
            plain_name(name): each for name, each in normalized(importance, self.normalization).items()
        }
        for name, parameter in parameters_named(model, [*self.old, *importance]).items():
            self.stiffness.extend(name, torch.zeros_like(parameter))
            stiffness = self.stiffness.beside(name, parameter).mul_(self.decay)
            if name in importance:
                old_part(name, stiffness, importance[name]).add_(
                    saturated(importance[name], self.form).to(parameter.device)
                )
            self.old[name] = parameter


class SynapticIntelligence(Quadratic):
    """Synaptic intelligence (Zenke et al., 2017). It must watch the old task being learned, until
    `consolidate`.

    As in their eq. 4, the penalty is strength · Σ Ω (θ − θ*)², without a half.
    """

    def __init__(self, model: nn.Module, strength: float = 1.0, damping: float = 0.1) -> None:
        old = trainable(model)
        zeros = {name: torch.zeros_like(each) for name, each in old.items()}
        super().__init__(old, zeros, strength)
        self.previous, self.path, self.damping = ParameterCopies(old), ParameterCopies(zeros), damping

    def get_extra_state(self) -> dict[str, float]:
        return {"strength": self.strength, "damping": self.damping}

    def forward(self, model: nn.Module, batch: Any = None) -> Tensor:
        self.take_in(model)
        return 2 * super().forward(model)

    @torch.no_grad()
    def take_in(self, model: nn.Module) -> None:
        """Start tracking the parameters that have grown, been added or been set free."""
        for name, parameter in trainable(model).items():
            if name not in self.old or self.old.beside(name, parameter).shape != parameter.shape:
                for tensors in (self.old, self.previous):
                    tensors.extend(name, parameter)
                for tensors in (self.path, self.stiffness):
                    tensors.extend(name, torch.zeros_like(parameter))

    @torch.no_grad()
    def after_update(self, model: nn.Module) -> None:
        """Add the update to the path integral, ω −= g · Δθ (their eq. 3). g includes any penalty's
        gradient.
        """
        self.take_in(model)
        for name, parameter in parameters_named(model, self.old).items():
            previous = self.previous.beside(name, parameter)
            if parameter.grad is not None:
                # A loss scaler skips a step whose gradients are infinite.
                gradient = precise(parameter.grad.to_dense()).nan_to_num(0, 0, 0)
                self.path.beside(name, parameter).sub_(gradient * (parameter - previous))
            previous.copy_(parameter)

    @torch.no_grad()
    def consolidate(self, model: nn.Module) -> None:
        """End a task: set Ω += ω / (Δ² + ξ) (their eq. 5).

        A negative ω would push a weight away, and counts as 0.
        """
        self.take_in(model)
        for name, parameter in parameters_named(model, self.old).items():
            path = self.path.beside(name, parameter)
            self.stiffness.beside(name, parameter).add_(
                path.clamp(min=0) / (self.drift(name, parameter).square() + self.damping)
            )
            path.zero_()
            self.old.beside(name, parameter).copy_(parameter)
            self.previous.beside(name, parameter).copy_(parameter)
