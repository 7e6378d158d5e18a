"""Anchored positions, the copy mechanism, the steered search and protected modules."""

import math

import numpy as np
import pytest
import torch

from goodlearner.core.descriptions.models import Decoding
from goodlearner.core.length_model import LengthModel
from goodlearner.nn.anchored import Anchored
from goodlearner.nn.copying import CopyingTransformer
from goodlearner.nn.forgetting.penalties import module_masks
from goodlearner.nn.logits_processors import LengthControl, WholeNames
from goodlearner.nn.search import beam_search
from goodlearner.nn.transformer import shifted
from goodlearner.symbols import END
from networks import JOINT, SYMBOLS, network, recipe, sentences


def anchored(lengths, **changes):
    scheme = Anchored(recipe(heads=4, **changes))
    scheme.calibrate(lengths)
    return scheme


def test_the_heads_start_on_the_diagonal_or_its_mirror_image():
    """Two source tokens for each target token, after three tokens of a label."""
    scheme = anchored(LengthModel(ratio=2, offset=2))
    bias = scheme.biased_to_source(torch.zeros(1, 1, 1, 100), torch.tensor([10]), torch.tensor([100]))
    assert bias[0, :, 0].argmax(-1).tolist() == [3 + 20, 98 - 20, 3 + 20, 3 + 20]


def test_a_decoder_sees_its_last_three_tokens():
    hidden = anchored(LengthModel()).narrowed(None, torch.tensor([5]), keys=6)
    assert hidden.tolist() == [[-math.inf] * 3 + [0] * 3]


def test_a_label_is_equally_near_to_every_place():
    bias = anchored(LengthModel(label=2)).biased(None, torch.tensor([5, 200]), keys=201)[0]
    assert torch.equal(bias[:, 0, :2], bias[:, 1, :2]) and (bias[:, 0, 2] > bias[:, 1, 2]).all()


def test_a_rule_for_the_lengths_is_found_and_otherwise_their_ratio():
    source = np.arange(10, 16)
    rule = LengthModel.of([(source, source - 4)])
    assert (rule.ratio, rule.offset, rule.expected(np.array([204]))[0]) == (1, 4, 199)
    loose = LengthModel.of([(np.array([9, 21, 33]), np.array([11, 12, 10]))])
    assert loose.ratio == 2 and loose.expected(np.array([41]))[0] == 20


def test_steering_charges_for_an_early_end_and_for_going_on_too_long():
    totals = torch.zeros(2, 5)
    LengthControl(torch.tensor([25.0, 4.0]), strength=2)(totals, sentences([9, 9]), torch.arange(2))
    assert totals[:, END].tolist() == pytest.approx([-2 * 16 / 5, 0])
    assert totals[:, 4].tolist() == pytest.approx([0, -2 * 5 / 2])


def test_strong_steering_gives_the_expected_lengths():
    processor = LengthControl(torch.tensor([2.5, 20.5]), 1000)
    found = beam_search([network()], sentences([4, 4]), Decoding(3, max_length=40), processors=[processor])
    assert [len(each) for each in found] == [3, 21]


def test_a_begun_name_is_finished_for_free_and_then_gets_no_suffix():
    processor, totals = WholeNames([[[4, 5, 6]], []], torch.arange(8) >= 5), torch.full((4, 8), 0.5 / 8).log()
    processor(totals, torch.tensor([[7, 7, 4], [7, 4, 5], [4, 5, 6], [7, 4, 5]]), torch.tensor([0, 0, 0, 1]))
    free, finishing, ending = [1 / 16] * 8, [0] * 6 + [0.5, 0], [0.1] * 5 + [0] * 3
    torch.testing.assert_close(totals.exp(), torch.tensor([free, finishing, ending, free]))


@pytest.fixture
def copier():
    torch.manual_seed(0)
    return CopyingTransformer(recipe(), JOINT).eval()


def test_copying_gives_a_distribution_and_the_same_one_step_by_step(copier):
    source = sentences([3, 7])
    target = source[1, :6].expand(2, -1)
    whole, context = copier(source, target), copier.encode(source)
    steps = [
        copier.logits(copier.decoder(token, context, causal=True), context)
        for token in shifted(target).split(1, dim=1)
    ]
    torch.testing.assert_close(torch.cat(steps, 1), whole, atol=1e-4, rtol=0)
    torch.testing.assert_close(whole.exp().sum(-1), torch.ones(2, 6))
    torch.testing.assert_close(copier(source[:1, :4], target[:1]), whole[:1], atol=1e-4, rtol=0)


def test_an_open_gate_copies_what_follows_the_tokens_just_written(copier):
    copier.gate.bias.data.fill_(50)
    copier.continuing.data.fill_(5)
    source = torch.tensor([[5, 9, 7, 6, 9, 8, END]])
    probabilities = copier(source, torch.tensor([[6, 9, 4]]))[0].exp()
    assert probabilities[1:].argmax(-1).tolist() == [9, 8] and probabilities[:, 10:SYMBOLS].sum() < 1e-6


def test_only_the_least_used_modules_and_unused_symbols_stay_free():
    model = network(layers=1)
    fisher = {name: torch.ones_like(each) for name, each in model.named_parameters()}
    fisher["encoder.layers.0.self_attn.out_proj.weight"][:, 8:] = 0  # the second head
    fisher["encoder.embed_tokens.weight"][20] = 0
    frozen = module_masks(model, [fisher], share=0.5)
    assert frozen["encoder.layers.0.self_attn.q_proj.bias"].tolist() == [True] * 8 + [False] * 8
    assert frozen["decoder.layers.0.fc1.bias"].float().mean() == 0.5
    assert (~frozen["encoder.embed_tokens.weight"]).any(1).nonzero().tolist() == [[20]]
    assert frozen["decoder.layers.0.final_layer_norm.weight"].all()
