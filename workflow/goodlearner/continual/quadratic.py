"""The methods that pull each weight towards its old value. They differ in how hard."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from goodlearner.continual.base import Method, Tensors, Weights, precise, trainable, unwrapped, zero_for
from goodlearner.continual.importance import Normalization, Penalty, normalized
from goodlearner.continual.importance import importance as saturated


def parameters_named(model: nn.Module, names: Any) -> Iterator[tuple[str, Tensor]]:
    parameters = dict(unwrapped(model).named_parameters(remove_duplicate=False))
    for name in names:
        if name not in parameters:
            raise ValueError(f"the model has no parameter {name!r}")
        yield name, parameters[name]


class Quadratic(Method):
    """strength / 2 · Σ stiffness · (θ − θ*)², over the parameters that `old` names."""

    def __init__(self, old: Mapping[str, Tensor], stiffness: Mapping[str, Tensor], strength: float) -> None:
        super().__init__()
        for name, values in stiffness.items():
            if values.dim() and values.shape != old[name].shape:
                raise ValueError(
                    f"{name} has the shape {tuple(old[name].shape)}, but its importance {tuple(values.shape)}"
                )
        self.old, self.stiffness, self.strength = Tensors(old), Tensors(stiffness), strength

    def get_extra_state(self) -> dict[str, float]:
        return {"strength": self.strength}

    def set_extra_state(self, state: dict[str, float]) -> None:
        vars(self).update(state)

    def drift(self, name: str, parameter: Tensor) -> Tensor:
        return precise(parameter) - self.old.beside(name, parameter)

    def forward(self, model: nn.Module, batch: Any = None) -> Tensor:
        total = zero_for(model)
        for name, parameter in parameters_named(model, self.old if self.strength else []):
            pull = (self.stiffness.beside(name, parameter) * self.drift(name, parameter).square()).sum()
            total = total + pull.to(total.device)
        return self.strength / 2 * total


class L2(Quadratic):
    """Every weight is held equally."""

    def __init__(self, model: nn.Module, strength: float = 1.0) -> None:
        old = trainable(model)
        super().__init__(old, dict.fromkeys(old, torch.ones(())), strength)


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
        super().__init__(dict(parameters_named(model, importance)), stiffness, strength)


class OnlineEwc(Ewc):
    """For a chain of tasks (Schwarz et al., 2018): one set of old weights, and a sum of importances."""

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
        """After each further task: F ← γ F + the task's own, and θ* ← θ."""
        importance = normalized(importance, self.normalization)
        for name, parameter in parameters_named(model, self.old):
            own = saturated(importance[name], self.form).to(parameter.device)
            self.stiffness.beside(name, parameter).mul_(self.decay).add_(own)
            self.old.beside(name, parameter).copy_(parameter)


class SynapticIntelligence(Quadratic):
    """Zenke et al. (2017). It must watch the old task being learned; then call `consolidate`.

    As in their eq. 4, the penalty is strength · Σ Ω (θ − θ*)², without a half.
    """

    def __init__(self, model: nn.Module, strength: float = 1.0, damping: float = 0.1) -> None:
        old = trainable(model)
        zeros = {name: torch.zeros_like(each) for name, each in old.items()}
        super().__init__(old, zeros, strength)
        self.previous, self.path, self.damping = Tensors(old), Tensors(zeros), damping

    def get_extra_state(self) -> dict[str, float]:
        return {"strength": self.strength, "damping": self.damping}

    def forward(self, model: nn.Module, batch: Any = None) -> Tensor:
        return 2 * super().forward(model)

    @torch.no_grad()
    def after_update(self, model: nn.Module) -> None:
        """ω −= g · Δθ (their eq. 3). g is the gradient that moved the weights, with any penalty's share."""
        for name, parameter in parameters_named(model, self.old):
            previous = self.previous.beside(name, parameter)
            if parameter.grad is not None:
                # A loss scaler skips a step whose gradients are infinite.
                gradient = precise(parameter.grad.to_dense()).nan_to_num(0, 0, 0)
                self.path.beside(name, parameter).sub_(gradient * (parameter - previous))
            previous.copy_(parameter)

    @torch.no_grad()
    def consolidate(self, model: nn.Module) -> None:
        """Ω += ω / (Δ² + ξ) (their eq. 5). A negative ω would push a weight away, and counts as zero."""
        for name, parameter in parameters_named(model, self.old):
            path = self.path.beside(name, parameter)
            self.stiffness.beside(name, parameter).add_(
                path.clamp(min=0) / (self.drift(name, parameter).square() + self.damping)
            )
            path.zero_()
            self.old.beside(name, parameter).copy_(parameter)
            self.previous.beside(name, parameter).copy_(parameter)
