"""Hands a plain model to CTranslate2, whose search on a CPU finds what ours finds, and is quicker."""

import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from goodlearner.core.descriptions.models import Decoding
from goodlearner.nn.positions import LEARNED_POSITIONS, Learned, NoPositions, Offset, Sinusoidal
from goodlearner.nn.transformer import Stack, Transformer
from goodlearner.symbols import SPECIAL_SYMBOLS

ADDED_TO_EMBEDDINGS = (NoPositions, Sinusoidal, Offset, Learned)
BATCH_HYPOTHESES = 128  # so that their logits stay in cache
# It cannot bar the padding symbol without raising the others' probabilities. Among many symbols, one that is
# never a target does not reach the beam anyway.
FEWEST_SYMBOLS = 200


def position_table(stack: Stack, width: int) -> Tensor:
    """Return what the stack's position scheme adds to the embedding at each position, as
    [position, width].
    """
    return stack.embed_positions.embedded(
        torch.zeros(1, LEARNED_POSITIONS, width), torch.arange(LEARNED_POSITIONS)
    )[0]


def set_linear(spec: Any, *layers: nn.Linear) -> None:
    spec.weight, spec.bias = (
        torch.cat([getattr(each, part) for each in layers]).numpy(force=True) for part in ("weight", "bias")
    )


def set_norm(spec: Any, norm: Any) -> None:
    spec.gamma, spec.beta = norm.weight.numpy(force=True), norm.bias.numpy(force=True)


def set_layer(spec: Any, layer: Any) -> None:
    own = layer.self_attn
    set_linear(spec.self_attention.linear[0], own.q_proj, own.k_proj, own.v_proj)
    set_linear(spec.self_attention.linear[1], own.out_proj)
    set_norm(spec.self_attention.layer_norm, layer.self_attn_layer_norm)
    if cross := getattr(layer, "encoder_attn", None):
        for linear, parts in zip(
            spec.attention.linear,
            [[cross.q_proj], [cross.k_proj, cross.v_proj], [cross.out_proj]],
            strict=True,
        ):
            set_linear(linear, *parts)
        set_norm(spec.attention.layer_norm, layer.encoder_attn_layer_norm)
    set_linear(spec.ffn.linear_0, layer.fc1)
    set_linear(spec.ffn.linear_1, layer.fc2)
    set_norm(spec.ffn.layer_norm, layer.final_layer_norm)


def write_model(network: Transformer, symbols: list[list[str]], folder: Path) -> None:
    """Write `network` in CTranslate2's format. `symbols` are those of the source and of the target."""
    from ctranslate2.specs import TransformerSpec

    recipe = network.decoder.embed_positions.recipe
    spec = TransformerSpec.from_config(recipe.layers, recipe.heads, pre_norm=recipe.pre_norm)
    for own, stack, embeddings in [
        (spec.encoder, network.encoder, spec.encoder.embeddings[0]),
        (spec.decoder, network.decoder, spec.decoder.embeddings),
    ]:
        embeddings.weight, own.scale_embeddings = (
            stack.embed_tokens.weight.numpy(force=True),
            recipe.scale_embedding,
        )
        own.position_encodings.encodings = position_table(stack, recipe.width).numpy(force=True)
        for layer_spec, layer in zip(own.layer, stack.layers, strict=True):
            set_layer(layer_spec, layer)
        if recipe.pre_norm:
            set_norm(own.layer_norm, stack.layer_norm)
    spec.decoder.projection.weight = network.decoder.embed_tokens.weight.numpy(force=True)
    spec.register_source_vocabulary(symbols[0])
    spec.register_target_vocabulary(symbols[1])
    spec.config.add_source_eos, spec.config.decoder_start_token = True, "</s>"
    spec.validate()
    spec.optimize()
    spec.save(str(folder))


def can_take(network: Transformer) -> bool:
    """Tell whether CTranslate2 is installed and can express the network.

    It would miss the hooks of a subclass.
    """
    return (
        type(network) is Transformer
        and type(network.decoder.embed_positions) in ADDED_TO_EMBEDDINGS
        and network.decoder.embed_tokens.weight.is_cpu
        and network.decoder.embed_tokens.num_embeddings >= FEWEST_SYMBOLS
        and find_spec("ctranslate2") is not None
    )


class CTranslate2Search:
    """Searches with a copy of the weights that a network has now."""

    def __init__(self, network: Transformer) -> None:
        import ctranslate2

        # It takes symbols and not ids, so each id is spelt as its own number.
        self.sources, targets = (
            [*SPECIAL_SYMBOLS, *map(str, range(len(SPECIAL_SYMBOLS), stack.embed_tokens.num_embeddings))]
            for stack in (network.encoder, network.decoder)
        )
        self.target_ids = {symbol: number for number, symbol in enumerate(targets)}
        with tempfile.TemporaryDirectory() as folder:
            write_model(network, [self.sources, targets], Path(folder))
            self.translator = ctranslate2.Translator(
                folder, compute_type="float32", intra_threads=torch.get_num_threads()
            )

    def __call__(self, sources: list[list[int]], decoding: Decoding) -> dict[int, list[int]]:
        """Return the best hypothesis for each index of `sources`, which have no end tokens.

        It leaves out the sources on which CTranslate2 may differ from our search: one that is too long for
        it, one whose best hypothesis runs into the cap, and one that has an empty hypothesis, which ours
        bars.
        """
        assert decoding.max_length
        rows = [row for row, source in enumerate(sources) if len(source) < LEARNED_POSITIONS]
        steps = min(decoding.max_length + 1, LEARNED_POSITIONS)
        results = self.translator.translate_batch(
            [[self.sources[token] for token in sources[row]] for row in rows],
            max_batch_size=max(1, BATCH_HYPOTHESES // decoding.beam),
            beam_size=decoding.beam,
            num_hypotheses=decoding.beam,
            length_penalty=decoding.length_penalty or 1e-9,  # at 0 it stops by another rule
            max_input_length=0,
            min_decoding_length=0,  # barring the end would raise the other symbols' probabilities
            max_decoding_length=steps,
        )
        return {
            row: [self.target_ids[symbol] for symbol in result.hypotheses[0]]
            for row, result in zip(rows, results, strict=True)
            if len(result.hypotheses[0]) < steps and all(result.hypotheses)
        }
