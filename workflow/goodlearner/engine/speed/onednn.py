"""Routes matrix products through oneDNN on AMD's processors, where MKL uses only half of a 512-bit vector."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from goodlearner.core.processor import processor_description

SLIGHTED_BY_MKL = {"AuthenticAMD", "avx512f"}
LEAST_WIDTH = 96  # oneDNN compiles a kernel for each shape of batch, which narrower models do not earn back


@contextmanager
def through_onednn() -> Iterator[None]:
    """Make PyTorch multiply with oneDNN.

    That needs leave to round to bf16, which only Intel's matrix units use.
    """
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


def onednn_rounds() -> bool:
    needs_21_bits = torch.full((256, 256), 1 + 2**-20)
    with through_onednn():
        return not torch.equal(needs_21_bits @ torch.eye(256), needs_21_bits)


@cache
def is_worthwhile(width: int) -> bool:
    is_slighted = SLIGHTED_BY_MKL.issubset(processor_description().split())
    return is_slighted and width >= LEAST_WIDTH and not onednn_rounds()
