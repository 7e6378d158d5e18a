"""Prints the operations a second of large matrix products, in the precision in which a CPU trains here."""

import timeit
from contextlib import nullcontext

import torch

from goodlearner.engine.speed import onednn
from goodlearner.nn.devices import has_bf16

SIZE = 1024

matrix = torch.randn(SIZE, SIZE, dtype=torch.bfloat16 if has_bf16("cpu") else torch.float32)
with onednn.through_onednn() if onednn.is_worthwhile(SIZE) else nullcontext():
    print(2 * SIZE**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=30)))
