"""Makes steps in one process, with bf16's rounding at fp32's speed where needed: `rounded.py JOB ...`.

A processor's bf16 instructions multiply exactly and sum in fp32. So does this, and then it rounds the result.
"""

import sys
from functools import partial
from typing import Any

import torch
from torch import Tensor

from goodlearner.core.arguments import json_argument
from goodlearner.core.descriptions.steps import unpack
from goodlearner.core.workspace import Workspace
from goodlearner.job import perform
from goodlearner.nn.devices import has_bf16

PRODUCTS = ("mm", "addmm", "bmm", "baddbmm")


def through_fp32(configured: Any, *operands: Tensor, **factors: float) -> Tensor:
    kind = operands[0].dtype
    wide = [each.float() if kind == torch.bfloat16 else each for each in operands]
    # The variant with `out` is another operator, so this does not call itself.
    return configured(*wide, **factors, out=wide[0].new_empty(0)).to(kind)


if __name__ == "__main__":
    kernels = torch.library.Library("aten", "IMPL")
    for name in () if has_bf16("cpu") else PRODUCTS:
        kernels.impl(name, partial(through_fp32, getattr(torch, name)), "CPU")
    for job in map(json_argument, sys.argv[1:]):
        perform(unpack(job["steps"]), Workspace(**job["workspace"]))
