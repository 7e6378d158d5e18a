"""Puts the weights of our checkpoint into a stock one, and into a CTranslate2 model."""

import sys
from argparse import Namespace

import torch
from ctranslate2.converters import FairseqConverter

torch.serialization.add_safe_globals([Namespace])
stock, ours = torch.load("checkpoints/checkpoint_last.pt"), torch.load(sys.argv[1])["model"]
stock["model"] |= ours | {"decoder.output_projection.weight": ours["decoder.embed_tokens.weight"]}
torch.save(stock, "stock.pt")
FairseqConverter("stock.pt", "bin").convert("peer")
