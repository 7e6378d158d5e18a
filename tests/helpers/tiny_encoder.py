"""A BERT of a few kilobytes, in which the words of a phrase and of its translation have one vector."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

import phrasebook
from goodlearner.probes.meaning.encoder import CALIBRATION

WIDTH, POSITIONS = 96, 64
SPECIAL = ["[UNK]", "[CLS]", "[SEP]"]
LINEAR = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
LINEAR += ["intermediate.dense", "output.dense"]


def word_vectors(generator):
    vectors, splitter = {each: generator.normal(size=WIDTH) for each in SPECIAL}, pre_tokenizers.Whitespace()
    for translations in [*(phrase for part in phrasebook.CHOICES for phrase in part), *CALIBRATION]:
        meaning = generator.normal(size=WIDTH)
        for word, _ in splitter.pre_tokenize_str(" ".join(translations).lower()):
            vectors.setdefault(word, meaning)
    return vectors


def weights(embeddings, generator, spread):
    """With a `spread` of 0, the layer and the positions change nothing."""
    found = {
        "embeddings.word_embeddings.weight": embeddings,
        "embeddings.position_embeddings.weight": spread * generator.normal(size=(POSITIONS, WIDTH)),
        "embeddings.token_type_embeddings.weight": spread * generator.normal(size=(2, WIDTH)),
    }
    for name in LINEAR:
        found[f"encoder.layer.0.{name}.weight"] = spread * generator.normal(size=(WIDTH, WIDTH))
        found[f"encoder.layer.0.{name}.bias"] = spread * generator.normal(size=WIDTH)
    for name in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]:
        found[f"{name}.LayerNorm.weight"] = 1 + spread * generator.normal(size=WIDTH)
        found[f"{name}.LayerNorm.bias"] = spread * generator.normal(size=WIDTH)
    return {name: each.astype(np.float32) for name, each in found.items()}


def save(folder, spread=0.0):
    generator = np.random.default_rng(0)
    vectors = word_vectors(generator)
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(vectors)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    folder.mkdir(exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file(weights(np.array([*vectors.values()]), generator, spread), folder / "model.safetensors")
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": POSITIONS}
    (folder / "config.json").write_text(json.dumps(sizes | {"model_type": "bert", "layer_norm_eps": 1e-12}))
    (folder / "README.md").write_text("---\nlanguage: [en, de, cs]\n---\n")
    return str(folder)
