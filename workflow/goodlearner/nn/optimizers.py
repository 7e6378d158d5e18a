"""The optimisers and learning-rate schedules that both engines use.

Beside `step`, each has `step_on_device`. It takes the rate as a tensor and leaves nothing to the host, so
that a GPU can replay it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Recipe

BETAS, EPSILON = (0.9, 0.98), 1e-8
MOMENTUM = 0.95
NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS = (3.4445, -4.7750, 2.0315), 5
LONG_AGO = 1e9  # so many steps that Adam's bias corrections are 1
Rate = Callable[[int], float]  # from the number of updates so far


def rate_schedule(recipe: Recipe, length: int | None = None, inherited: int = 0) -> Rate:
    """Return the learning rate as a function of the update.

    A linear schedule spans the model's own `length` in updates, which begins after the `inherited` updates of
    its parent.
    """
    peak, warmup = recipe.learning_rate, recipe.warmup

    def inverse_sqrt(update: int) -> float:
        return update * (peak / warmup) if update < warmup else float(peak * warmup**0.5 * update**-0.5)

    def linear(update: int) -> float:
        own, total = update - inherited, length or recipe.updates
        assert total
        return peak * max(0, min(1, (own + 1) / warmup, (total - own) / (recipe.decay_share * total)))

    return linear if recipe.schedule == "linear" else inverse_sqrt


def scale_and_clip(parameters: Iterable[Tensor], scale: float | Tensor, max_norm: float) -> None:
    """Multiply the gradients by `scale` and clip their norm, in one pass and without waiting for
    the device.
    """
    gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
    if max_norm > 0:
        norm = scale * torch.stack(torch._foreach_norm(gradients)).norm()
        torch._foreach_mul_(gradients, scale * (max_norm / (norm + 1e-6)).clamp(max=1))
    else:
        torch._foreach_mul_(gradients, scale)


def with_gradients(parameters: Iterable[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
    gradients = {each: each.grad for each in parameters if each.grad is not None}
    return list(gradients), list(gradients.values())


class Sgd(torch.optim.SGD):
    def count_step(self) -> None:
        """Do nothing, because a step of SGD does not depend on how many came before."""

    @torch.no_grad()
    def step_on_device(self, rate: Tensor) -> None:
        weights, gradients = with_gradients(self.param_groups[0]["params"])
        torch._foreach_mul_(weights, 1 - rate * self.param_groups[0]["weight_decay"])
        torch._foreach_sub_(weights, torch._foreach_mul(gradients, rate))


class Adam(torch.optim.AdamW):
    """AdamW as fairseq computes it, which adds ε before the bias correction and not after it."""

    def __init__(self, parameters: Any, weight_decay: float) -> None:
        super().__init__(parameters, betas=BETAS, weight_decay=weight_decay, fused=True)

    def count_step(self) -> None:
        """Count a step on the host, and set the ε that makes PyTorch's kernel agree with fairseq's."""
        group = self.param_groups[0]
        group["steps"] = group.get("steps", 0) + 1
        group["eps"] = EPSILON / math.sqrt(1 - BETAS[1] ** group["steps"])

    def step(self, closure: Any = None) -> Any:
        self.count_step()
        super().step()

    @torch.no_grad()
    def step_on_device(self, rate: Tensor) -> None:
        """Make a step with the learning rate in a tensor, so that a CUDA graph can replay it.

        The fused kernel's ε cannot be a tensor. So the kernel corrects no bias, and gets a corrected rate
        instead.
        """
        weights, gradients = with_gradients(self.param_groups[0]["params"])
        for each in weights:
            if not self.state[each]:
                moments = {name: torch.zeros_like(each) for name in ("exp_avg", "exp_avg_sq")}
                self.state[each] = {"step": each.new_zeros(()), **moments}
        steps, means, squares = (
            [self.state[each][name] for each in weights] for name in ("step", "exp_avg", "exp_avg_sq")
        )
        torch._foreach_add_(steps, 1)
        corrected = rate * (1 - BETAS[1] ** steps[0]).sqrt() / (1 - BETAS[0] ** steps[0])
        torch._foreach_mul_(weights, 1 - rate * self.param_groups[0]["weight_decay"])
        torch._fused_adam_(
            weights, gradients, means, squares, [], [torch.full_like(rate, LONG_AGO)] * len(weights),
            lr=corrected, beta1=BETAS[0], beta2=BETAS[1], weight_decay=0, eps=EPSILON,
            amsgrad=False, maximize=False,
        )  # fmt: skip


def orthogonalized(matrices: Tensor) -> Tensor:
    """Bring the singular values of [matrix, row, column] near 1 by Newton–Schulz iteration.

    The matrices must have no more rows than columns.
    """
    a, b, c = NEWTON_SCHULZ
    result = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = result @ result.mT
        result = torch.baddbmm(result, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), result, beta=a)
    return result


def widened(matrix: Tensor) -> Tensor:
    return matrix.T if matrix.size(0) > matrix.size(1) else matrix


class Muon(Adam):
    """Muon: orthogonalised Nesterov momentum for the layers' matrices (Jordan et al., 2024), and Adam for the
    rest.
    """

    def __init__(self, others: list[Tensor], matrices: list[Tensor], recipe: Recipe) -> None:
        super().__init__([{"params": others}, {"params": matrices}], recipe.weight_decay)
        self.rate_factor, self.decay = recipe.muon_rate / recipe.learning_rate, recipe.muon_decay
        self.precision: torch.dtype | None = None  # of the orthogonalisation, if not that of the weights

    def directions(self, matrices: list[Tensor], gradients: list[Tensor]) -> Sequence[Tensor]:
        for matrix in (each for each in matrices if not self.state[each]):
            # Adam's loader needs a step.
            self.state[matrix] = {"momentum": torch.zeros_like(matrix), "step": torch.zeros(())}
        momenta = [self.state[matrix]["momentum"] for matrix in matrices]
        torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
        return torch._foreach_lerp(gradients, momenta, MOMENTUM)

    def move(self, gradients: dict[Tensor, Tensor], rate: float | Tensor) -> None:
        """Update the matrices. Those of one shape are stacked, so that a GPU takes them in one kernel."""
        by_shape = defaultdict(list)
        moves: dict[float, dict[Tensor, Tensor]] = defaultdict(dict)  # by their gain
        directions = self.directions([*gradients], [*gradients.values()])
        for matrix, direction in zip(gradients, directions, strict=True):
            by_shape[widened(matrix).shape].append((matrix, widened(direction)))
        for alike in by_shape.values():
            stacked = torch.stack([direction for _, direction in alike])
            steps = orthogonalized(stacked.to(self.precision or stacked.dtype)).to(stacked.dtype)
            for (matrix, _), step in zip(alike, steps, strict=True):
                moves[math.sqrt(max(1, matrix.size(0) / matrix.size(1)))][widened(matrix)] = step
        torch._foreach_mul_([*gradients], 1 - rate * self.decay)
        for gain, move in moves.items():
            if isinstance(rate, Tensor):
                torch._foreach_sub_([*move], torch._foreach_mul([*move.values()], rate * gain))
            else:
                torch._foreach_add_([*move], [*move.values()], alpha=-rate * gain)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[1]
        if gradients := {each: each.grad for each in group["params"] if each.grad is not None}:
            self.move(gradients, group["lr"] * self.rate_factor)
        for matrix in gradients:
            matrix.grad = None  # so that Adam passes over it
        super().step()
        for matrix, gradient in gradients.items():
            matrix.grad = gradient

    @torch.no_grad()
    def step_on_device(self, rate: Tensor) -> None:
        matrices, gradients = with_gradients(self.param_groups[1]["params"])
        self.move(dict(zip(matrices, gradients, strict=True)), rate * self.rate_factor)
        super().step_on_device(rate)


Optimizer = Sgd | Adam


def hidden_matrices(network: nn.Module) -> list[int]:
    """Return the indices, among the parameters, of the matrices that Muon updates.

    Controllers are left out.
    """
    named = enumerate(network.named_parameters())
    return [
        at for at, (name, each) in named if each.dim() == 2 and ".layers." in name and ".gates." not in name
    ]


def new_optimizer(recipe: Recipe, parameters: Sequence[Tensor], matrices: Collection[int]) -> Optimizer:
    if recipe.optimizer == "sgd":
        return Sgd(parameters, lr=recipe.learning_rate, weight_decay=recipe.weight_decay)
    if recipe.optimizer == "muon":
        others = [each for at, each in enumerate(parameters) if at not in matrices]
        return Muon(others, [parameters[at] for at in matrices], recipe)
    return Adam(parameters, recipe.weight_decay)
