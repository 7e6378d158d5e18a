"""Writes a model as stock fairseq or CTranslate2 loads it. Neither needs fairseq here."""

from pathlib import Path

import torch
from torch import nn

from goodlearner.core.descriptions.data import SIDES
from goodlearner.core.descriptions.models import Export, Recipe
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.subwords import read_symbols
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.decoding.ctranslate import position_table, write_model
from goodlearner.nn.positions import FIRST_POSITION, LEARNED_POSITIONS
from goodlearner.nn.transformer import Transformer


def fairseq_options(recipe: Recipe, is_shared: bool) -> Json:
    """Return every option that fairseq's `transformer` reads, because it takes a missing one for `None`."""
    options: Json = {"_name": "transformer", "activation_fn": "relu", "dropout": recipe.dropout}
    options |= {"share_all_embeddings": is_shared, "share_decoder_input_output_embed": True}
    options |= {"no_scale_embedding": not recipe.scale_embedding, "min_params_to_wrap": 10**8}
    options |= dict.fromkeys(["max_source_positions", "max_target_positions"], LEARNED_POSITIONS)
    options |= dict.fromkeys(["decoder_input_dim", "decoder_output_dim"], recipe.width)
    options |= dict.fromkeys(
        ["attention_dropout", "activation_dropout", "quant_noise_pq", "quant_noise_scalar"], 0
    )
    for stack in ("encoder", "decoder"):
        shape = {
            "embed_dim": recipe.width,
            "ffn_embed_dim": recipe.ffn_width,
            "layers": recipe.layers,
            "layerdrop": 0,
        }
        shape |= {"attention_heads": recipe.heads, "normalize_before": recipe.pre_norm, "learned_pos": True}
        options |= {f"{stack}_{name}": value for name, value in shape.items()}
    return options | {"quant_noise_pq_block_size": 8}


def for_fairseq(network: Transformer, recipe: Recipe, folder: Path) -> None:
    """Write a fairseq checkpoint, with any position scheme as a learned table.

    The file holds only plain values, so it loads under `weights_only`.
    """
    weights = {name: each for name, each in network.state_dict().items() if ".embed_positions." not in name}
    for name in ("encoder", "decoder"):
        table = position_table(getattr(network, name), recipe.width)
        weights[f"{name}.embed_positions.weight"] = nn.functional.pad(table, (0, 0, FIRST_POSITION, 0))
        weights[f"{name}.version"] = torch.tensor([3.0])
    weights["decoder.output_projection.weight"] = weights["decoder.embed_tokens.weight"]
    is_shared = network.encoder.embed_tokens is network.decoder.embed_tokens
    task = {"_name": "translation", "data": ".", "source_lang": "source", "target_lang": "target"}
    history = [{"criterion_name": "", "optimizer_name": "", "lr_scheduler_state": {}, "num_updates": 0}]
    config = {"model": fairseq_options(recipe, is_shared), "task": task}
    torch.save(
        {"cfg": config, "model": weights, "optimizer_history": history, "extra_state": {}},
        folder / "model.pt",
    )


def export(step: Export, workspace: Workspace) -> None:
    network = Checkpoints(step.model, workspace).networks(step.checkpoint)[0].requires_grad_(False)
    if step.toolkit == "fairseq":
        for_fairseq(network, step.model.recipe, Path(step.destination))
    else:
        symbols = [read_symbols(workspace.folder(step.model.train[0].vocabulary(side))) for side in SIDES]
        write_model(network, symbols, Path(step.destination))
