import pytest
import torch

from goodlearner.nn.blocks import Dropout
from goodlearner.nn.loss import cross_entropy, training_loss
from goodlearner.nn.transformer import shifted
from goodlearner.symbols import PAD
from networks import as_stock_sample, network, recipe, sample, sentences, stock_trainer
from properties import given, st

LENGTHS = st.lists(st.integers(1, 9), min_size=3, max_size=3)


@pytest.mark.parametrize("changes", [{}, {"pre_norm": True}, {"scale_embedding": False, "heads": 1}])
def test_logits_equal_stock_fairseq(changes):
    ours, batch = network(**changes), sample()
    stock = stock_trainer(recipe(**changes), ours.state_dict()).get_model().eval()
    real = batch["target"] != PAD
    expected = stock(**as_stock_sample(batch)["net_input"])[0]
    torch.testing.assert_close(
        ours(batch["source"], batch["target"])[real], expected[real], atol=1e-5, rtol=0
    )


def test_weights_start_with_the_spread_of_stock_fairseq():
    shape = {"width": 128, "ffn_width": 256, "layers": 1}
    ours = network(**shape)
    trainer = stock_trainer(recipe(**shape), ours.state_dict())
    for name, stock in trainer.task.build_model(trainer.cfg.model).named_parameters():
        assert ours.state_dict()[name].std().item() == pytest.approx(stock.std().item(), rel=0.2), name


@given(LENGTHS, LENGTHS)
def test_a_sentence_is_blind_to_padding_and_to_later_tokens(source_lengths, target_lengths):
    model, source, target = network(), sentences(source_lengths), sentences(target_lengths, 1)
    alone = model(source[:1, : source_lengths[0] + 1], target[:1, : target_lengths[0]])
    torch.testing.assert_close(model(source, target)[:1, : target_lengths[0]], alone, atol=1e-5, rtol=0)


def test_one_token_at_a_time_gives_the_teacher_forced_logits():
    model, source, target = network(), sentences([4, 2]), sentences([5, 5], 1)
    context = model.encode(source)
    states = [model.decoder(token[:, None], context, causal=True) for token in shifted(target).T]
    torch.testing.assert_close(
        model.decoder.logits(torch.cat(states, 1)), model(source, target), atol=1e-5, rtol=0
    )


@pytest.mark.parametrize("lengths", [(3, 6, 1), (90, 70, 140)])
def test_fused_loss_has_the_value_and_gradient_of_the_definition(lengths):
    model, batch = network(), sample(target_lengths=lengths)
    states = model.states(model.encode(batch["source"]), batch["target"]).detach().requires_grad_()
    fused = training_loss(states, model.decoder.embed_tokens.weight, batch["target"], 0.2)
    plain = cross_entropy(model.decoder.logits(states), batch["target"], 0.2)
    torch.testing.assert_close(fused, plain)
    inputs = states, model.decoder.embed_tokens.weight
    gradients = (torch.autograd.grad(3 * loss, inputs) for loss in (fused, plain))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("rate", [0.1, 0.3])
def test_dropout_drops_its_rate_everywhere_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = Dropout(rate)(torch.ones(100_000, 4))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.005)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)
    assert Dropout(rate).eval()(torch.ones(3)).tolist() == [1, 1, 1]


@pytest.mark.parametrize("pre_norm", [False, True])
def test_the_gpus_attention_and_loss_agree_with_the_cpus(pre_norm, monkeypatch):
    """The GPU's code paths, taken on the CPU: exactly in 32 bits, and roughly in bf16."""
    model, batch = network(pre_norm=pre_norm), sample()

    def loss_and_gradient():
        states = model.states(model.encode(batch["source"]), batch["target"])
        loss = training_loss(states, model.decoder.embed_tokens.weight, batch["target"], 0.1)
        return loss, torch.cat([each.flatten() for each in torch.autograd.grad(loss, [*model.parameters()])])

    expected = loss_and_gradient()
    monkeypatch.setattr(torch.Tensor, "is_cpu", False, raising=False)
    torch.testing.assert_close(loss_and_gradient(), expected, atol=1e-4, rtol=1e-4)
    with torch.autocast("cpu", torch.bfloat16):
        loss, gradient = loss_and_gradient()
    assert loss.item() == pytest.approx(expected[0].item(), rel=0.02)
    assert torch.cosine_similarity(gradient, expected[1], dim=0) > 0.99
