"""CUDA graphs on a CPU. Like them, a tape repeats kernels on the same memory, and nothing that Python did."""

from contextlib import contextmanager, nullcontext
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from goodlearner.nn import kernels

WAITS = ("_local_scalar_dense", "nonzero", "masked_select", "is_nonzero")


def pinned(values):
    """The same memory, under shapes that no later call can change."""
    return tree_map_only(torch.Tensor, torch.Tensor.detach, values)


def written_by(kernel, arguments, options):
    given = dict(zip((each.name for each in kernel._schema.arguments), arguments, strict=False)) | options
    written = [each for each in kernel._schema.arguments if each.alias_info and each.alias_info.is_write]
    return tree_leaves([given[each.name] for each in written if each.name in given])


class Tape(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls, self.overwritten, self.replays = [], [], 0

    def __torch_dispatch__(self, kernel, types, arguments=(), options=None):
        if kernel.overloadpacket.__name__ in WAITS:
            raise RuntimeError(f"{kernel} would wait for the device during a recording")
        options = options or {}
        given, written = pinned((arguments, options)), written_by(kernel, arguments, options)
        self.overwritten += [(each.detach(), each.detach().clone()) for each in written]
        result = kernel(*arguments, **options)
        if not kernel.is_view:
            self.calls.append((kernel, given, None if written else pinned(result)))
        return result

    def replay(self):
        self.replays += 1
        for kernel, (arguments, options), places in self.calls:
            result = kernel(*pinned(arguments), **options)
            for place, value in zip(tree_leaves(places), tree_leaves(result), strict=False):
                if isinstance(place, torch.Tensor):
                    place.copy_(value)


@contextmanager
def recording(tape, *arguments, **options):
    """A recording changes nothing."""
    with torch.random.fork_rng(devices=[]), tape:
        yield
    for place, value in reversed(tape.overwritten):
        place.copy_(value)


def stand_in_for_a_gpu(monkeypatch):
    """With the kernels that a GPU would take."""
    monkeypatch.setattr(kernels, "on_cpu", lambda tensor: False)
    streams = dict.fromkeys(["Stream", "current_stream", "graph_pool_handle"], mock.Mock())
    for name, value in (streams | {"stream": nullcontext, "CUDAGraph": Tape, "graph": recording}).items():
        monkeypatch.setattr(torch.cuda, name, value)
