import pytest
import torch

from goodlearner.continual import Ewc
from goodlearner.continual.importance import normalized
from goodlearner.core.descriptions.routing import Controllers, Gating
from goodlearner.nn.forgetting.ewc import empirical_fisher
from goodlearner.nn.forgetting.language_models import language_model_loss, transferred
from goodlearner.nn.loss import cross_entropy
from goodlearner.nn.routing.modular import ModularTransformer
from goodlearner.nn.transformer import VocabularySizes
from goodlearner.symbols import PAD
from networks import JOINT, SYMBOLS, as_stock_sample, network, recipe, sample, stock_trainer

LANGUAGE_MODEL = VocabularySizes(None, SYMBOLS, shared=False)


def unpadded(batch):
    for source, target in zip(batch["source"], batch["target"], strict=True):
        yield {"source": source[source != PAD][None], "target": target[target != PAD][None], "tokens": 0}


def test_fisher_equals_a_loop_over_single_sentences_through_stock_fairseq():
    model, batches = network(dropout=0.3).train(), [sample(0), sample(1, (3, 3), (2, 8))]
    trainer = stock_trainer(recipe(dropout=0.3), model.state_dict())
    stock = trainer.get_model().eval()
    expected = dict.fromkeys(dict(stock.named_parameters()), 0)
    for sentence in (sentence for batch in batches for sentence in unpadded(batch)):
        stock.zero_grad()
        trainer.get_criterion()(stock, as_stock_sample(sentence))[0].backward()
        for name, parameter in stock.named_parameters():
            expected[name] += parameter.grad.square() / 5

    fisher = empirical_fisher(model, [(batch["source"], batch["target"]) for batch in batches], smoothing=0.1)
    assert "decoder.embed_tokens.weight" not in fisher, "tied weights count once"
    torch.testing.assert_close(fisher, expected, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    "changes",
    [
        {"symbols": LANGUAGE_MODEL},
        {"symbols": VocabularySizes(SYMBOLS, SYMBOLS, shared=False), "positions": "learned"},
    ],
)
def test_fisher_of_other_networks_equals_the_loop(changes):
    model, batch, expected = network(pre_norm=True, **changes), sample(), {}
    source = "source" if changes["symbols"].source else None
    for each in unpadded(batch):
        model.zero_grad()
        cross_entropy(model(each.get(source), each["target"]), each["target"], 0.1).backward()
        expected = {name: expected.get(name, 0) + p.grad.square() / 3 for name, p in model.named_parameters()}
    fisher = empirical_fisher(model, [(batch.get(source), batch["target"])], 0.1)
    torch.testing.assert_close(fisher, expected, rtol=1e-3, atol=1e-6)


def test_max_normalisation_divides_by_the_largest_entry_of_the_whole_model():
    fisher = {"a": torch.tensor([1.0, 2.0]), "b": torch.tensor([8.0])}
    assert {name: each.tolist() for name, each in normalized(fisher, "max").items()} == {
        "a": [1 / 8, 1 / 4],
        "b": [1],
    }
    assert normalized(fisher, "sent")["a"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("penalty", "expected"), [("orig", 10 / 2 * (1 * 1 + 3 * 4)), ("stable", 10 / 2 * (0.5 + 3))]
)
def test_penalty_by_hand_over_the_named_weights_only(penalty, expected):
    model = torch.nn.Linear(2, 1)
    model.weight.data = torch.tensor([[1.0, 1.0]])
    anchor = Ewc(model, {"weight": torch.tensor([[1.0, 3.0]])}, 10, penalty)
    model.weight.data = torch.tensor([[2.0, -1.0]])
    assert anchor(model).item() == pytest.approx(expected)


@pytest.mark.parametrize("stack", ["encoder", "decoder"])
def test_transferred_layers_are_still_the_language_model(stack):
    parent = network(1, LANGUAGE_MODEL, layers=1, pre_norm=True)
    child, tokens = (
        network(2, VocabularySizes(JOINT.source, JOINT.target, shared=False), pre_norm=True),
        sample()["target"],
    )
    outcome = child.load_state_dict(transferred(parent.state_dict(), stack), strict=False)
    assert not outcome.unexpected_keys
    assert "decoder.layers.0.encoder_attn.q_proj.weight" in outcome.missing_keys
    loss = language_model_loss(getattr(child, stack), tokens, depth=1, smoothing=0.1)
    torch.testing.assert_close(loss, cross_entropy(parent(None, tokens), tokens, 0.1))


@pytest.mark.parametrize("pooling", ["tok", "seq"])
def test_fisher_of_a_modular_model_equals_the_loop_and_covers_its_controllers(pooling):
    torch.manual_seed(0)
    routing = Controllers("full", pooling, "hard", 0.5, Gating(1.0, 0.0))
    model, batch, expected = ModularTransformer(recipe(heads=8), JOINT, routing).eval(), sample(), {}
    for each in unpadded(batch):
        model.zero_grad()
        cross_entropy(logits := model(each["source"], each["target"]), each["target"], 0.1).backward()
        expected = {name: expected.get(name, 0) + p.grad.square() / 3 for name, p in model.named_parameters()}
        with torch.no_grad():
            torch.testing.assert_close(model(each["source"], each["target"]), logits)
    fisher = empirical_fisher(model, [(batch["source"], batch["target"])], 0.1)
    torch.testing.assert_close(fisher, expected, rtol=1e-3, atol=1e-6)
    assert all(values.max() > 0 for name, values in fisher.items() if ".gates." in name)
