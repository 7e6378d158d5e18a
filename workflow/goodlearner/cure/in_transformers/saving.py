"""Saves a trained model so that it differs from its parent in its weights' values alone."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from goodlearner.core.descriptions.systems import HuggingFace
from goodlearner.probes.systems.in_transformers.families import FAMILY_KEY
from goodlearner.probes.systems.in_transformers.pretrained import base_of, file_of, model_of
from goodlearner.probes.systems.in_transformers.prompting import Prompter

GENERATION = "generation_config.json"


def rounded(values: Tensor, dtype: torch.dtype, generator: torch.Generator) -> Tensor:
    """Round fp32 values to `dtype` at random, so that each is right on average.

    Most changes of a short training are smaller than bf16's steps, so rounding to the nearest undoes them.
    """
    nearest = values.to(dtype)
    if dtype.itemsize >= values.itemsize:
        return nearest
    error = values - nearest.float()
    other = torch.nextafter(nearest, torch.where(error < 0, -torch.inf, torch.inf).to(dtype))
    chance = error / (other.float() - nearest.float())
    return torch.where(torch.rand(values.shape, generator=generator) < chance, other, nearest)


def trained_weights(trained: Any, parent: Any) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield each of the parent's weights that the training has changed, with its new values in fp32."""
    if not hasattr(trained, "peft_config"):
        values = dict(trained.named_parameters())
        yield from ((weight, values[name].float().cpu()) for name, weight in parent.named_parameters())
        return
    for name, module in trained.get_base_model().named_modules():
        if hasattr(module, "get_delta_weight"):
            weight = parent.get_submodule(name).weight
            yield weight, weight.float() + module.get_delta_weight("default").float().cpu()


def has_its_own_head(model: Any) -> bool:
    return model.get_output_embeddings().weight is not model.get_input_embeddings().weight


def untie(model: Any) -> None:
    """Mark a model as untied. That unties its encoder from its decoder too, so each gets its own table."""
    model.config.tie_word_embeddings = False
    if hasattr(model.config, "scale_decoder_outputs"):  # T5 shares that table whatever its config says
        return
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.weight = torch.nn.Parameter(module.weight.clone())


@torch.no_grad()
def save(trained: Any, system: HuggingFace, folder: Path, seed: int) -> None:
    """Put the trained values into a fresh copy of the parent, and save that with its tokeniser."""
    prompter, generator = Prompter(system), torch.Generator().manual_seed(seed)
    model = model_of(system, prompter.config, dtype="auto")
    for weight, values in trained_weights(trained, model):
        weight.copy_(rounded(values, weight.dtype, generator))
    # To T5's config, being tied also means that the decoder's output is scaled.
    if has_its_own_head(model) and not getattr(model.config, "scale_decoder_outputs", False):
        untie(model)
    if prompter.family:
        setattr(model.config, FAMILY_KEY, prompter.family.name)
    # transformers loads some settings that it refuses to save, so the parent's file is copied.
    model.generation_config = GenerationConfig.from_model_config(model.config)
    model.save_pretrained(folder)
    prompter.tokenizer.save_pretrained(folder)
    if settings := file_of(base_of(system.name), GENERATION):
        shutil.copyfile(settings, folder / GENERATION)
    for path in folder.glob("*.safetensors"):  # safetensors lets nobody else read them, whatever the umask
        shutil.copymode(folder / "config.json", path)
