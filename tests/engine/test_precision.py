"""Training in bf16. A processor without the instructions computes the same, only slowly."""

from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from goodlearner.core import processor
from goodlearner.core.descriptions.models import MethodSpec
from goodlearner.core.descriptions.routing import Controllers, Gating, HeadSubsets
from goodlearner.core.descriptions.workloads import PenaltySpec, Workload
from goodlearner.core.workspace import Workspace
from goodlearner.engine.speed import acceleration
from goodlearner.engine.speed.shapes import with_common_lengths
from goodlearner.engine.speed.synthetic import made_up_sample, made_up_update, new_updater
from goodlearner.engine.speed.trial import distance, joined
from goodlearner.engine.updaters import as_batch
from goodlearner.nn.kernels import OutputLoss
from goodlearner.nn.loss import cross_entropy
from goodlearner.nn.schemes import SCHEMES
from networks import SYMBOLS, recipe, sample

FP32, BF16 = (Workspace("", engine="torch", precision=each) for each in ("fp32", "bf16"))
PLAIN = Workload(recipe(dropout=0.1, batch_tokens=300), SYMBOLS)
MODULAR = replace(PLAIN, routing=Controllers("full", "seq", "soft", 0.5, Gating(1.0, 0.01)))
HELD = replace(PLAIN, penalties=(PenaltySpec("ewc"), PenaltySpec("lm", "encoder", 1)))
WORKLOADS = {name: replace(PLAIN, recipe=replace(PLAIN.recipe, positions=name)) for name in SCHEMES} | {
    "copying": replace(PLAIN, recipe=replace(PLAIN.recipe, copying=True)),
    "muon": replace(PLAIN, recipe=replace(PLAIN.recipe, optimizer="muon", pre_norm=True)),
    "distilled": replace(
        PLAIN, recipe=replace(PLAIN.recipe, regularizers=(MethodSpec.of("distillation", "", {}),))
    ),
    "language model": replace(PLAIN, source="none"),
    "em": replace(PLAIN, routing=HeadSubsets(1, "both", 1)),
    "modular": MODULAR,
    "held": HELD,
}


@pytest.mark.parametrize("engine", ["torch", "fairseq"])
@pytest.mark.parametrize("kind", WORKLOADS)
def test_an_update_is_that_of_fp32_but_for_rounding_and_keeps_its_state_in_fp32(kind, engine):
    pytest.importorskip(engine)
    own, losses, gradients = WORKLOADS[kind], [], []
    for workspace in (FP32, BF16):
        updater = new_updater(own, replace(workspace, engine=engine))
        losses.append(updater.step(made_up_update(own, 0))[0])
        gradients.append(joined(each.grad for each in updater.network.parameters()))
    assert distance(losses[1], losses[0]) < 5e-3 and 1e-4 < distance(gradients[1], gradients[0]) < 0.15
    state = [each for values in updater.optimizer.state.values() for each in values.values()]
    assert {each.dtype for each in [*updater.network.parameters(), *state, losses[1]]} == {torch.float32}


def test_penalties_and_the_controllers_samples_stay_in_fp32():
    updater, batch = new_updater(MODULAR, BF16), as_batch(made_up_sample(MODULAR, 0), 0)
    updater.objective(updater.network.train(), batch)
    assert (
        {each.masks.dtype for each in batch.context.decisions.values()}
        == {batch.context.source.dtype}
        == {torch.float32}
    )
    penalties = []
    for workspace in (FP32, BF16):
        updater = new_updater(HELD, workspace)
        total, loss = updater.objective(updater.network.eval(), batch)
        penalties.append((total - loss).item())
    assert penalties[1] == pytest.approx(penalties[0], rel=1e-5)


def test_the_loss_is_summed_in_fp32():
    """bf16 has 8 bits, so a sum of 3,000 losses in it would be off by a few in a thousand."""
    generator = torch.Generator().manual_seed(0)
    states, weight = (torch.randint(-2, 3, (rows, 8), generator=generator) / 2 for rows in (3001, 50))
    target = torch.randint(4, 50, (3001,), generator=generator)
    expected = cross_entropy(states @ weight.T, target, 0.1)
    found = OutputLoss.apply(states.bfloat16(), weight, target, 0.1)
    assert found.item() == pytest.approx(expected.item(), rel=1e-5)


@pytest.mark.parametrize(
    ("flags", "precision", "takes"),
    [
        ("avx2 avx512f", "auto", False),
        ("avx512f avx512_bf16", "auto", True),
        ("avx512_bf16", "fp32", False),
        ("avx2", "bf16", True),
    ],
)
def test_the_processors_features_decide_unless_the_config_does(flags, precision, takes, monkeypatch):
    monkeypatch.setattr(processor, "processor_description", lambda: f"flags : fpu {flags}")
    assert acceleration.takes_bf16(Workspace("", precision=precision)) == takes


class ShapesInBf16(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, kernel, types, arguments=(), options=None):
        if "mm." in str(kernel) and arguments[-1].dtype == torch.bfloat16:
            self.seen.add((str(kernel), *(each.shape for each in arguments[-2:])))
        return kernel(*arguments, **options or {})


def test_batches_of_nearly_one_shape_need_no_new_kernels():
    step = acceleration.update_by("plain", new_updater(PLAIN, BF16), PLAIN.recipe)
    with ShapesInBf16() as shapes:
        step([sample(0, (32, 30), (35, 34))])
        first = set(shapes.seen)
        step([sample(0, (35, 9), (33, 32))])
    assert first and shapes.seen == first


def test_common_lengths_add_little_padding():
    lengths = {
        each: with_common_lengths({"target": torch.zeros(1, each)})["target"].size(1)
        for each in range(1, 129)
    }
    assert len({*lengths.values()}) == 40 and all(
        own <= padded < 1.125 * own for own, padded in lengths.items()
    )
