"""Applies `torch.compile` to a model part by part. Its layers share their code, so depth adds no time."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from goodlearner.engine.updaters import Updater
from goodlearner.nn.transformer import Layer

MOST_VERSIONS = 128  # of one function; each layer with a controller needs its own
OPTIONS = {"fallback_random": True}  # PyTorch's own random numbers, so that a trial can compare the ways


def compiled_in_training(part: nn.Module, plain: Callable[..., Any]) -> Callable[..., Any]:
    compiled = torch.compile(plain, dynamic=True, options={**OPTIONS})
    return lambda *arguments: (compiled if part.training else plain)(*arguments)


def compile_parts(updater: Updater) -> None:
    from torch._dynamo import config as tracing
    from torch.fx.experimental import _config as shapes

    tracing.cache_size_limit = MOST_VERSIONS
    shapes.use_duck_shape = False  # sizes that are equal in the first batch need not stay so
    layers = [(each, "forward") for each in updater.network.modules() if isinstance(each, Layer)]
    penalties = [(each, "summed_penalty") for each in updater.objective]
    for part, method in [*layers, (updater.network, "loss"), *penalties]:
        setattr(part, method, compiled_in_training(part, getattr(part, method)))
