"""Refuses a plug-in's method that would train without an error, and give a meaningless number."""

from dataclasses import replace
from difflib import get_close_matches

import torch
from torch import nn

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.errors import UserError
from goodlearner.core.length_model import LengthModel
from goodlearner.nn.positions import NoPositions
from goodlearner.nn.transformer import Transformer, VocabularySizes, shifted
from goodlearner.symbols import END

SYMBOLS, TOKENS = 20, 9  # of the made-up sentences
TOLERANCE = 1e-3
MISSPELT = 0.85  # the likeness to a hook's name


def methods_of(kind: type) -> set[str]:
    return {name for name, each in vars(kind).items() if callable(each) and not name.startswith("_")}


def require_hooks(method: object, base: type[nn.Module], title: str) -> None:
    if not isinstance(method, base):
        raise UserError(f"{title} must be a `{base.__module__}.{base.__name__}`")
    hooks, kinds = methods_of(base), [each for each in type(method).__mro__ if each not in base.__mro__]
    written = {
        name for kind in kinds if not kind.__module__.startswith("goodlearner.") for name in methods_of(kind)
    }
    for name in sorted(written - hooks):
        if meant := get_close_matches(name, hooks - written, 1, MISSPELT):
            raise UserError(f"{title} has `{name}`, which is no hook. Rename it, perhaps to `{meant[0]}`.")
    if not hooks & (written or {name for kind in kinds for name in methods_of(kind)}):
        raise UserError(f"{title} overrides none of its hooks: {', '.join(sorted(hooks))}")


def agree(one: torch.Tensor, other: torch.Tensor) -> bool:
    return torch.allclose(one, other, atol=TOLERANCE, rtol=TOLERANCE)


def fault_of(network: Transformer) -> str:
    source, target = torch.randint(END + 2, SYMBOLS, (2, 2, TOKENS))
    inputs = shifted(target)
    whole = network.decoder(inputs, network.encode(source), causal=True)
    if not whole.isfinite().all():
        return "gives values that are not finite"
    other = torch.cat([inputs[:, :-1], inputs[:, :1]], 1)
    if not agree(network.decoder(other, network.encode(source), causal=True)[:, :-1], whole[:, :-1]):
        return "lets the decoder see future tokens. `biased` and `narrowed` must keep the mask that they get"
    context = network.encode(source)
    steps = [network.decoder(token[:, None], context, causal=True) for token in inputs.T]
    if not agree(torch.cat(steps, 1), whole):
        return (
            "decodes step by step otherwise than it trains. In a search a hook gets one token at a time, so "
            "it must take its position from `places`"
        )
    return ""


def vet_scheme(recipe: Recipe, lengths: LengthModel) -> None:
    """Refuse a plug-in's position scheme that sees the future, or that decodes otherwise than it trains.

    It is tried on a model of its own, so that the training's random numbers stay as they are.
    """
    name, is_plugins, _ = recipe.positions.partition("@")
    if not is_plugins:
        return
    title = f"the position scheme `{name}`"
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(0)
        network = Transformer(
            replace(recipe, layers=2), VocabularySizes(SYMBOLS, SYMBOLS, shared=True)
        ).eval()
        require_hooks(network.decoder.embed_positions, NoPositions, title)
        network.calibrate(lengths)
        for parameter in network.parameters():  # one that starts at zero would hide a fault
            parameter.add_(torch.randn_like(parameter), alpha=0.05)
        try:
            fault = fault_of(network)
        except (RuntimeError, TypeError, IndexError) as error:
            raise UserError(f"{title} fails in a pass, or step by step: {error}") from None
    if fault:
        raise UserError(f"{title} {fault}.")
