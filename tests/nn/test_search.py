from functools import cache

import pytest
import torch

from goodlearner.core.descriptions.models import Decoding
from goodlearner.nn.kernels import top_indices
from goodlearner.nn.search import beam_search
from networks import as_stock_sample, half_trained, network, recipe, sample, stock_trainer


@cache
def copier(seed):
    return half_trained(network(seed, scale_embedding=False))


@pytest.mark.parametrize(
    ("beam", "length_penalty", "models", "cap"), [(1, 1, 1, 10), (4, 0.6, 1, 10), (8, 1, 1, 10), (4, 1, 3, 4)]
)
def test_finds_the_hypotheses_of_stock_fairseq(beam, length_penalty, models, cap):
    lengths = set()
    for seed in range(2):
        ours = [copier(seed + member) for member in range(models)]
        stock = [stock_trainer(recipe(scale_embedding=False), each.state_dict()) for each in ours]
        batch = sample(seed, source_lengths=list(range(1, 13)) * 3)
        generator = pytest.importorskip("fairseq.sequence_generator").SequenceGenerator(
            [each.get_model() for each in stock],
            stock[0].task.target_dictionary,
            beam_size=beam,
            max_len_b=cap,
            len_penalty=length_penalty,
        )
        expected = [
            found[0]["tokens"][:-1].tolist() for found in generator.generate([], as_stock_sample(batch))
        ]
        assert beam_search(ours, batch["source"], Decoding(beam, length_penalty, max_length=cap)) == expected
        lengths |= set(map(len, expected))
    assert cap in lengths and len(lengths) > 3, "both the cap and early ends must be exercised"


@pytest.mark.parametrize("length", [9, 512, 2251])
def test_top_places_are_those_of_topk(length):
    values = torch.randn(40, length, generator=torch.Generator().manual_seed(length))
    values[0, 1:] = -torch.inf
    found = values.gather(1, positions := top_indices(values, 8))
    assert torch.equal(found, values.topk(8).values) and torch.equal(
        positions[1:], values[1:].topk(8).indices
    )
