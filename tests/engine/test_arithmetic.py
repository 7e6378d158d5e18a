"""The operations of an update may change only together with the revision of `Model`.

Training magnifies a last digit until the model is as different as another seed's. The golden numbers cannot
see so small a change, since they must hold on every processor, and come from tiny models, which never take
the fast kernels. So this records the operations themselves, at the presets' widths, for each kind of
processor. Run it with RECORD_GOLDEN=1 after raising the revision.
"""

import json
import os
from pathlib import Path

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.descriptions.workloads import Workload
from goodlearner.core.files import short_hash
from goodlearner.core.workspace import Workspace
from goodlearner.engine.speed import acceleration, onednn
from goodlearner.engine.speed.synthetic import made_up_update, new_updater
from networks import SYMBOLS, recipe

RECORDED = Path(__file__).parents[1] / "golden/arithmetic.json"
PROCESSORS = {
    "Zen 3": "AuthenticAMD avx2",
    "Zen 5": "AuthenticAMD avx512f avx512_bf16",
    "Xeon": "GenuineIntel avx512f",
}
RECIPES = {
    "strings": recipe(width=64, ffn_width=64, heads=4, layers=1),
    "laptop": recipe(width=96, ffn_width=192, heads=4, layers=1, pre_norm=True, optimizer="muon"),
    "desktop": recipe(
        width=192, ffn_width=512, heads=4, layers=1, pre_norm=True, optimizer="muon", dropout=0.1
    ),
}


class Operations(TorchDispatchMode):
    """Lists each operation that computes, with its operands' shapes and the kind of matrix product."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        operands = [
            (each.shape, each.dtype) for each in tree_leaves(arguments) if isinstance(each, torch.Tensor)
        ]
        # What fairseq's meters add up, and what the profiler hooks into, depends on the tests before.
        if not operation.is_view and any(shape for shape, _ in operands):
            self.found.append(f"{operation} {operands} {torch.get_float32_matmul_precision()}")
        return operation(*arguments, **options or {})


def operations_on(processor, precision, own, monkeypatch):
    for module in ("goodlearner.core.processor", "goodlearner.engine.speed.onednn"):
        monkeypatch.setattr(f"{module}.processor_description", lambda: PROCESSORS[processor])
    monkeypatch.setattr(onednn, "onednn_rounds", lambda: False)
    monkeypatch.setattr(onednn, "is_worthwhile", onednn.is_worthwhile.__wrapped__)
    torch.manual_seed(0)
    workload = Workload(own, SYMBOLS)
    updater, samples = new_updater(workload, Workspace("", precision=precision)), made_up_update(workload, 0)
    update = acceleration.update_by("plain", updater, own)
    with Operations() as operations:
        update(samples)
    return short_hash(operations.found)


@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize(
    ("processor", "precision"), [("Zen 3", "auto"), ("Zen 5", "auto"), ("Zen 5", "fp32"), ("Xeon", "auto")]
)
def test_the_operations_change_only_with_the_revision(processor, precision, name, monkeypatch):
    found = {
        "revision": REVISIONS["Model"],
        "operations": operations_on(processor, precision, RECIPES[name], monkeypatch),
    }
    recorded, case = json.loads(RECORDED.read_text()), f"{name} on {processor}, {precision}"
    if "RECORD_GOLDEN" in os.environ and recorded.get(case, {}).get("revision") != found["revision"]:
        RECORDED.write_text(json.dumps(recorded := recorded | {case: found}, indent=1) + "\n")
    assert found == recorded[case], "raise the revision of Model, and record it"


def test_a_change_of_the_matrix_library_is_seen(monkeypatch):
    with monkeypatch.context() as patch:
        usual = operations_on("Zen 5", "fp32", RECIPES["laptop"], patch)
    monkeypatch.setattr(onednn, "LEAST_WIDTH", 128)
    assert operations_on("Zen 5", "fp32", RECIPES["laptop"], monkeypatch) != usual
