"""A plug-in's faulty method is refused before it trains."""

import pytest
import torch

from goodlearner.core.errors import UserError
from goodlearner.core.length_model import LengthModel
from goodlearner.engine.methods.vetting import require_hooks, vet_scheme
from goodlearner.nn.positions import NoPositions, Sinusoidal, sinusoids
from goodlearner.nn.regularizers import Regularizer
from goodlearner.nn.schemes import SCHEMES
from networks import recipe


@pytest.fixture
def vet(monkeypatch):
    def vetted(kind):
        monkeypatch.setitem(SCHEMES, "mine@hash", kind)
        vet_scheme(recipe(positions="mine@hash"), LengthModel())

    return vetted


@pytest.mark.parametrize("name", sorted(SCHEMES.keys() - {"none"}))
def test_our_own_schemes_would_pass_and_no_random_number_is_spent(name, vet):
    before = torch.get_rng_state()
    vet(SCHEMES[name])
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize(
    ("base", "hooks", "message"),
    [
        (NoPositions, {}, "overrides none of its hooks: biased, "),
        (Sinusoidal, {"forward": lambda self, states: states}, "overrides none"),
        (Sinusoidal, {"embeded": print, "rotated": print}, "perhaps to `embedded`"),
        (NoPositions, {"biased": lambda self, bias, positions, keys: None}, "see future tokens"),
        (NoPositions, {"embedded": lambda self, states, positions: states + states.mean(1, True)}, "future"),
        (
            NoPositions,
            {
                "embedded": lambda self, states, _: (
                    states + sinusoids(torch.arange(states.size(1)), states.size(2))
                )
            },
            "decodes step by step otherwise",
        ),
        (
            NoPositions,
            {"biased": lambda self, bias, positions, keys: bias + 1},
            "fails in a pass, or step by step",
        ),
    ],
)
def test_a_faulty_scheme_is_refused(base, hooks, message, vet):
    with pytest.raises(UserError, match=message):
        vet(type("Mine", (base,), hooks))


def test_a_misspelt_penalty_is_refused():
    with pytest.raises(UserError, match="perhaps to `penalty`"):
        require_hooks(type("Mine", (Regularizer,), {"penality": print})(), Regularizer, "it")
    with pytest.raises(UserError, match="must be a"):
        require_hooks(torch.nn.Identity(), Regularizer, "it")
