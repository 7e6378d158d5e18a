"""Runs the lower layers of a BERT or XLM-RoBERTa checkpoint in CTranslate2, with 8-bit weights.

That needs no PyTorch, so it runs beside the commands, and it holds only the embeddings that the text uses.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2.specs import TransformerEncoderModelSpec, TransformerEncoderSpec, common_spec
from safetensors import safe_open

from goodlearner.core.files import Json

TOKENS_A_BATCH = 2048
# The row of the first position's embedding. RoBERTa starts counting after its padding index.
FIRST_POSITION = {"bert": 0, "xlm-roberta": 2}
WORD_EMBEDDINGS = "embeddings.word_embeddings.weight"


def fill_layer(layer: Any, read: Callable[[str], np.ndarray]) -> None:
    """Copy the weights of one Transformer layer. `read` takes their names in the checkpoint."""
    projections = [f"attention.self.{each}" for each in ("query", "key", "value")]
    for linear, names in [
        (layer.self_attention.linear[0], projections),
        (layer.self_attention.linear[1], ["attention.output.dense"]),
        (layer.ffn.linear_0, ["intermediate.dense"]),
        (layer.ffn.linear_1, ["output.dense"]),
    ]:
        linear.weight = np.concatenate([read(f"{name}.weight") for name in names])
        linear.bias = np.concatenate([read(f"{name}.bias") for name in names])
    for norm, name in [
        (layer.self_attention.layer_norm, "attention.output.LayerNorm"),
        (layer.ffn.layer_norm, "output.LayerNorm"),
    ]:
        norm.gamma, norm.beta = read(f"{name}.weight"), read(f"{name}.bias")


def specification(weights: Path, config: Json, layers: int, vocabulary: np.ndarray) -> Any:
    """Describe the first `layers` to CTranslate2, with the embeddings of the token ids in `vocabulary` alone.

    The full table of a multilingual model is most of its size, 1.5 GB in LaBSE.
    """
    encoder = TransformerEncoderSpec(
        layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    with safe_open(weights, "np") as file:
        names = file.keys()
        prefix = next(name for name in names if name.endswith(WORD_EMBEDDINGS)).removesuffix(WORD_EMBEDDINGS)

        def read(name: str, part: str = "") -> np.ndarray:
            return np.asarray(file.get_tensor(prefix + part + name), dtype=np.float32)

        table = file.get_slice(prefix + WORD_EMBEDDINGS)
        words = np.concatenate([table[row : row + 1] for row in vocabulary.tolist()])
        encoder.scale_embeddings = False
        encoder.embeddings[0].weight = words + read("embeddings.token_type_embeddings.weight")[0]
        positions = read("embeddings.position_embeddings.weight")
        encoder.position_encodings.encodings = positions[FIRST_POSITION[config["model_type"]] :]
        encoder.layernorm_embedding.gamma = read("embeddings.LayerNorm.weight")
        encoder.layernorm_embedding.beta = read("embeddings.LayerNorm.bias")
        for number, layer in enumerate(encoder.layer):
            fill_layer(layer, partial(read, part=f"encoder.layer.{number}."))
    model = TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.register_vocabulary([str(each) for each in vocabulary])
    return model


class Bert:
    """An encoder for texts that use only the token ids in `vocabulary`, which must be sorted."""

    def __init__(
        self, weights: Path, config: Json, layers: int, vocabulary: np.ndarray, threads: int
    ) -> None:
        self.vocabulary = vocabulary
        model = specification(weights, config, layers, vocabulary)
        model.validate()
        model.optimize(quantization="int8")
        with tempfile.TemporaryDirectory() as folder:
            model.save(folder)
            self.encoder = ctranslate2.Encoder(folder, compute_type="int8", intra_threads=threads)

    def hidden_states(self, sequences: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """Return a matrix of shape (tokens, width) for each sequence of token ids."""
        states: dict[int, np.ndarray] = {}
        for batch in batches_by_length(sequences):
            ids = [np.searchsorted(self.vocabulary, sequences[index]).tolist() for index in batch]
            padded = np.array(self.encoder.forward_batch(ids).last_hidden_state)
            states |= {
                index: rows[: len(sequences[index])] for index, rows in zip(batch, padded, strict=True)
            }
        return [states[index] for index in range(len(sequences))]


def batches_by_length(sequences: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Yield the indices of sequences of similar lengths, so that little of a batch is padding."""
    batch: list[int] = []
    for index in sorted(range(len(sequences)), key=lambda index: len(sequences[index])):
        if batch and (len(batch) + 1) * len(sequences[index]) > TOKENS_A_BATCH:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
