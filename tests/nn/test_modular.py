import math

import pytest
import torch

from goodlearner.core.descriptions.models import Decoding
from goodlearner.core.descriptions.routing import Controllers, Gating, HeadSubsets
from goodlearner.nn.architectures import new_network
from goodlearner.nn.context import Decisions, ForwardContext
from goodlearner.nn.loss import cross_entropy
from goodlearner.nn.routing.controller import gumbel_sigmoid, straight_through, temperature
from goodlearner.nn.routing.head_subsets import Assignments
from goodlearner.nn.search import beam_search
from goodlearner.nn.transformer import shifted
from goodlearner.symbols import END, PAD
from networks import JOINT, half_trained, network, recipe, sample, sentences
from properties import given, st

LENGTHS = st.lists(st.integers(1, 8), min_size=3, max_size=3)
GATING = Gating(budget_weight=2.0, anneal_rate=1e-9)
ROUTINGS = [Controllers("full", pooling, "hard", 0.5, GATING) for pooling in ("tok", "seq")]
SUBSETS = HeadSubsets(2, "both", 1)


def routed(routing, **changes):
    torch.manual_seed(0)
    return new_network(recipe(heads=4, **changes), JOINT, routing).eval()


def fix_masks(controller, masks):
    controller.logits[-1].weight.data.zero_()
    controller.logits[-1].bias.data = torch.as_tensor(masks, dtype=torch.float) * 2 - 1


def run(model, source, target):
    context = model.encode(source)
    return model.decoder.logits(model.states(context, target)), context.decisions


@pytest.mark.parametrize("pre_norm", [False, True])
@pytest.mark.parametrize("routing", [*ROUTINGS, HeadSubsets(4, "both", 1)])
def test_with_all_masks_on_it_is_the_plain_transformer(routing, pre_norm):
    plain, model, batch = network(5, heads=4, pre_norm=pre_norm), routed(routing, pre_norm=pre_norm), sample()
    assert not model.load_state_dict(plain.state_dict(), strict=False).unexpected_keys
    for controller in getattr(model, "sites", []):
        fix_masks(controller, [1] * controller.logits[-1].out_features)
    torch.testing.assert_close(
        model(batch["source"], batch["target"]), plain(batch["source"], batch["target"])
    )


@pytest.mark.parametrize(("blocks", "controllers"), [("full", 10), ("attn", 6), ("ffn", 4)])
def test_each_chosen_block_of_each_layer_has_a_controller(blocks, controllers):
    assert len(routed(Controllers(blocks, "tok", "hard", 0.5, GATING)).sites) == controllers


@pytest.mark.parametrize("is_on", [0, 1])
@pytest.mark.parametrize(
    ("block", "weights", "rows"), [("encoder_attn", "encoder_attn.v_proj", 4), ("ffn", "fc1", 3)]
)
def test_only_an_active_module_affects_the_output(block, weights, rows, is_on):
    model, batch = routed(ROUTINGS[0]), sample()
    layer = model.decoder.layers[0]
    fix_masks(layer.gates[block], [is_on] + [1] * (layer.gates[block].logits[-1].out_features - 1))
    before = model(batch["source"], batch["target"])
    layer.get_submodule(weights).weight.data[:rows] += torch.randn(rows, 16)
    assert torch.equal(model(batch["source"], batch["target"]), before) != is_on


@pytest.mark.parametrize("routing", [*ROUTINGS, SUBSETS])
@given(LENGTHS, LENGTHS)
def test_nothing_depends_on_padding_or_on_later_tokens(routing, source_lengths, target_lengths):
    model, source, target = routed(routing), sentences(source_lengths), sentences(target_lengths, 1)
    logits, decisions = run(model, source, target)
    alone, expected = run(model, source[:1, : source_lengths[0] + 1], target[:1, : target_lengths[0]])
    torch.testing.assert_close(logits[:1, : target_lengths[0]], alone, atol=1e-5, rtol=0)
    for controller, (masks, _) in expected.items():
        assert torch.equal(decisions[controller].masks[:1, : masks.size(1)], masks)


@pytest.mark.parametrize("routing", ROUTINGS)
def test_one_token_at_a_time_gives_the_teacher_forced_masks_and_logits(routing):
    model, source, target = routed(routing), sentences([4, 2]), sentences([6, 6], 1)
    logits, decisions = run(model, source, target)
    assert 0.2 < torch.cat([each.masks.flatten() for each in decisions.values()]).mean() < 0.8
    context = model.encode(source)
    for step, token in enumerate(shifted(target).T):
        states = model.decoder(token[:, None], context, causal=True)
        torch.testing.assert_close(model.decoder.logits(states)[:, 0], logits[:, step], atol=1e-5, rtol=0)
        for controller in (gate for layer in model.decoder.layers for gate in layer.gates.values()):
            assert torch.equal(
                context.decisions[controller].masks[:, 0], decisions[controller].masks[:, step]
            )


def beam_search_without_state(model, source, beam, longest):
    """Scores every prefix afresh, for one sentence."""
    alive, ended = [(0.0, [])], []
    for length in range(longest + 1):
        candidates = []
        for total, tokens in alive:
            scores = model(source, torch.tensor([[*tokens, END]]))[0, -1].log_softmax(-1).tolist()
            allowed = [END] if length == longest else set(range(len(scores))) - {PAD, PAD if length else END}
            candidates += [(total + scores[token], [*tokens, token]) for token in allowed]
        candidates.sort(reverse=True)
        ended += [
            (total / len(tokens), tokens[:-1]) for total, tokens in candidates[:beam] if tokens[-1] == END
        ]
        alive = [each for each in candidates if each[1][-1] != END][:beam]
        if len(ended) >= beam:
            break
    return max(ended)[1]


@pytest.mark.parametrize("routing", [ROUTINGS[1], SUBSETS])
def test_beam_search_reorders_the_controllers_state(routing):
    model = half_trained(routed(routing, scale_embedding=False))
    source = sentences(range(1, 9), 99)
    expected = [beam_search_without_state(model, row[row != PAD][None], 3, 8) for row in source]
    assert beam_search([model], source, Decoding(3, 1.0, 8)) == expected
    assert len(set(map(len, expected))) > 1


def test_the_temperature_compounds_and_has_a_floor():
    assert temperature(GATING, 0) == 100
    assert temperature(GATING, 1000) == pytest.approx(
        100 * math.prod(math.exp(-1e-9 * t) for t in range(1001))
    )
    assert temperature(GATING, 117_000) > temperature(GATING, 118_000) == 0.1


def test_hard_samples_are_bernoulli_and_pass_on_the_soft_gradient():
    torch.manual_seed(0)
    logits = torch.full((50_000,), 1.0, requires_grad=True)
    soft = gumbel_sigmoid(logits, temperature=2.0)
    hard = straight_through(soft)
    assert set(hard.tolist()) == {0, 1} and hard.mean().item() == pytest.approx(
        1 / (1 + math.exp(-1)), abs=0.01
    )
    torch.testing.assert_close(torch.autograd.grad(hard.sum(), logits)[0], soft * (1 - soft) / 2)


def test_budget_by_hand_without_padding():
    model = routed(Controllers("ffn", "seq", "hard", 0.5, Gating(2.0, 0, ffn_modules=2)), layers=1)
    encoder, decoder = model.sites
    context = ForwardContext()
    context.decisions[encoder] = Decisions(
        torch.tensor([[[1.0, 1]], [[0, 0]]]), torch.tensor([[True], [True]])
    )
    masks = torch.tensor([[[1.0, 1], [1, 0]], [[1, 0], [1, 1]]])
    context.real = torch.tensor([[True, True], [True, False]])
    context.decisions[decoder] = Decisions(masks, context.real)
    assert model.budget_loss(context).item() == pytest.approx(2 * (abs(5 / 6 - 0.5) + abs(1 / 4 - 0.5)))


@pytest.mark.parametrize(("stacks", "gated"), [("encoder", (1, 0)), ("decoder", (0, 2)), ("both", (1, 2))])
def test_head_subsets_cover_the_chosen_stacks(stacks, gated):
    model = routed(HeadSubsets(2, stacks, 1))
    assert (len(model.encoder.layers[1].gates), len(model.decoder.layers[1].gates)) == gated
    assert len(model.subsets.unique(dim=0)) == 6 and model.subsets.sum(1).tolist() == [2] * 6


@pytest.mark.parametrize("draws", [1, 200])
def test_the_e_step_never_gives_up_a_better_subset(draws):
    model, batch, rows = routed(SUBSETS), sample(), torch.tensor([4, 0, 2])
    source, target = batch["source"], batch["target"]
    joint = model.subset_log_probabilities(source).detach()
    for row in range(3):
        for subset, heads in enumerate(model.subsets):
            states = model.states(model.encode(source[row, None], heads[None]), target[row, None])
            joint[row, subset] -= cross_entropy(model.decoder.logits(states), target[row, None], 0).item()
    assignments = Assignments(5, 6, HeadSubsets(2, "both", 1, draws), warmup=0)
    before = assignments.stored.clone()
    assignments.expectation(model, rows, source, target)
    after = assignments.stored
    assert (joint.gather(1, after[rows, None]) >= joint.gather(1, before[rows, None])).all()
    assert torch.equal(after[[1, 3]], before[[1, 3]])
    assert draws == 1 or torch.equal(after[rows], joint.argmax(1))

    heads, loss = assignments.maximization(model, rows, source)
    assert torch.equal(heads, model.subsets[after[rows]]) and assignments.seen.sum() == 3
    torch.testing.assert_close(
        loss, -model.subset_log_probabilities(source).gather(1, after[rows, None]).sum()
    )


def test_a_soft_test_uses_the_sample_without_its_noise():
    model = routed(
        Controllers("ffn", "tok", "soft", 0.5, Gating(1.0, 1.0, start_temperature=8.0)), layers=1
    ).eval()
    controller, context = next(iter(model.sites)), ForwardContext()
    states, context.real = (
        torch.randn(2, 3, controller.logits[0].in_features),
        torch.ones(2, 3, dtype=torch.bool),
    )
    assert set(controller(states, context).flatten().tolist()) == {0, 1}
    model.soften(updates=1)
    torch.testing.assert_close(
        controller(states, context), torch.sigmoid(controller.logits(states) / (8 / math.e))
    )
