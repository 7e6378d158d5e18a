"""Saves an untrained, tiny COMET model: `tiny_comet.py FOLDER CLASS`. Runs in the COMET environment."""

import sys
from pathlib import Path
from string import ascii_letters

import torch
import yaml
from comet.models import str2model
from pytorch_lightning import __version__
from transformers import BertConfig, BertModel, BertTokenizerFast

folder, encoder = Path(sys.argv[1]), Path(sys.argv[1], "encoder")
(folder / "checkpoints").mkdir(parents=True)
encoder.mkdir()
symbols = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    *ascii_letters,
    *(f"##{each}" for each in ascii_letters),
]
(encoder / "vocab.txt").write_text("\n".join(symbols))
BertTokenizerFast(str(encoder / "vocab.txt")).save_pretrained(encoder)
torch.manual_seed(0)
shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
BertModel(BertConfig(len(symbols), **shape)).save_pretrained(encoder)

model = str2model[sys.argv[2]](encoder_model="BERT", pretrained_model=str(encoder), hidden_sizes=[8])
settings = dict(model.hparams)
state = {
    "state_dict": model.state_dict(),
    "hyper_parameters": settings,
    "pytorch-lightning_version": __version__,
}
torch.save(state, folder / "checkpoints/model.ckpt")
(folder / "hparams.yaml").write_text(yaml.safe_dump(settings))
