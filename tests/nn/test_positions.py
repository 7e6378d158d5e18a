import math

import pytest
import torch

from goodlearner.nn.positions import sinusoids
from goodlearner.nn.schemes import SCHEMES
from goodlearner.nn.transformer import shifted
from networks import network, recipe, sentences


@pytest.mark.parametrize("scheme", SCHEMES)
def test_padding_and_stepwise_decoding_change_no_logit(scheme):
    model, source, target = network(positions=scheme), sentences([3, 7]), sentences([5, 5], seed=1)
    whole, context = model(source, target), model.encode(source)
    steps = [model.decoder(token, context, causal=True) for token in shifted(target).split(1, dim=1)]
    torch.testing.assert_close(model.decoder.logits(torch.cat(steps, 1)), whole, atol=1e-5, rtol=0)
    torch.testing.assert_close(model(source[:1, :4], target[:1]), whole[:1], atol=1e-5, rtol=0)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_only_an_encoder_without_positions_is_blind_to_order(scheme):
    model, source, target = network(positions=scheme), sentences([6]), sentences([3], seed=1)
    difference = (model(source, target) - model(source[:, [1, 2, 0, 3, 4, 5, 6]], target)).abs().max()
    assert (difference < 1e-5) == (scheme == "none")


def test_rotary_scores_depend_on_the_distance_alone():
    rotary = SCHEMES["rotary"](recipe())
    turned = rotary.rotated(torch.tensor([[1.0, 0.0]]), torch.tensor([3]))
    assert turned[0].tolist() == pytest.approx([math.cos(3), math.sin(3)])
    query, key = (rotary.rotated(each.expand(9, 7), torch.arange(9)) for each in torch.randn(2, 7))
    torch.testing.assert_close((query @ key.T)[2:, 2:], (query @ key.T)[:-2, :-2], atol=1e-5, rtol=0)


def test_alibi_has_the_published_slopes():
    bias = SCHEMES["alibi"](recipe(heads=8)).biased(None, torch.tensor([2]), keys=4)
    assert bias[0, :, 0].tolist() == [[-2 / 2**head, -1 / 2**head, 0, -1 / 2**head] for head in range(1, 9)]


def test_offsets_are_drawn_for_each_sentence_and_only_in_training():
    offset, states, positions = (
        SCHEMES["offset"](recipe(max_offset=2)),
        torch.zeros(60, 4, 16),
        torch.arange(4),
    )
    expected = {
        tuple(sinusoids(positions + start, 16).flatten().round(decimals=4).tolist()) for start in range(3)
    }
    assert {
        tuple(row.flatten().round(decimals=4).tolist()) for row in offset.embedded(states, positions)
    } == expected
    assert torch.equal(offset.eval().embedded(states, positions), sinusoids(positions, 16).expand(60, -1, -1))
