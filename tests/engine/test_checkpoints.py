import errno
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import torch

from goodlearner.core.workspace import Workspace
from goodlearner.engine import checkpoints
from goodlearner.nn.devices import require_gpu


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "READ_PAUSES", (0, 0))
    saved = checkpoints.Checkpoints(SimpleNamespace(folder="."), Workspace(str(tmp_path)))
    for update in (1, 2):
        saved.save(update, {"optimizer": torch.full((999,), float(update))})
    return saved


def failing(monkeypatch, times):
    errors, read = [OSError(errno.ESTALE, "Stale file handle")] * times, Path.read_bytes

    def read_bytes(path):
        if errors:
            raise errors.pop()
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", read_bytes)


def test_a_read_error_that_passes_costs_nothing(saved, monkeypatch):
    failing(monkeypatch, 2)
    assert saved.newest()["optimizer"][0] == 2


def test_a_read_error_that_stays_deletes_nothing(saved, monkeypatch):
    failing(monkeypatch, 99)
    with pytest.raises(OSError, match="Stale"):
        saved.newest()
    assert saved.path(1).exists() and saved.path(2).exists()


def test_changed_bytes_in_a_tensor_are_damage(saved):
    content = saved.path(2).read_bytes()
    saved.path(2).write_bytes(content.replace(b"\0\0\0\x40" * 4, b"\0" * 16, 1))
    assert saved.newest()["optimizer"][0] == 1


def test_a_gpu_job_never_takes_cudnns_attention(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    torch.backends.cuda.enable_cudnn_sdp(True)
    require_gpu()
    assert not torch.backends.cuda.cudnn_sdp_enabled()


def test_a_checkpoint_holds_only_cpu_tensors_and_keeps_tied_ones_together(saved):
    weight = torch.ones(3, device="cuda" if torch.cuda.is_available() else "cpu")
    with mock.patch.object(torch.Tensor, "cpu", lambda tensor: tensor.to("cpu") + 1):  # which marks a copy
        saved.save(
            3, {"model": {"encoder": weight, "decoder": weight.detach()}, "optimizer": [{"mean": 2 * weight}]}
        )
    state = torch.load(saved.path(3), weights_only=True)
    assert state["model"]["encoder"].data_ptr() == state["model"]["decoder"].data_ptr()
    assert state["model"]["encoder"].tolist() == 3 * [2] and state["optimizer"][0]["mean"].tolist() == 3 * [3]
