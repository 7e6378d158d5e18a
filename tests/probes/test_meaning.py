"""The sentence encoder, on a tiny model whose meanings are known."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax

import phrasebook
import tiny_encoder
from goodlearner.core.errors import UserError
from goodlearner.probes import compare, lint, probe, test_set
from goodlearner.probes.faults import Fault
from goodlearner.probes.meaning.bert import Bert
from goodlearner.probes.meaning.encoder import encoder_named, match_of, unit_vectors

ENGLISH, GERMAN = (phrasebook.sentences(100, each) for each in ("en", "de"))


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_encoder.save(tmp_path_factory.mktemp("encoder"))


def bert_by_hand(weights, ids):
    def normed(states, name):
        centred = (states - states.mean(1, keepdims=True)) / states.std(1, keepdims=True)
        return centred * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def linear(states, name):
        return states @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    words, positions, types = (
        weights[f"embeddings.{each}_embeddings.weight"] for each in ("word", "position", "token_type")
    )
    states = normed(words[ids] + positions[: len(ids)] + types[0], "embeddings")
    heads = (np.hsplit(linear(states, f"attention.self.{each}"), 2) for each in ("query", "key", "value"))
    attended = np.hstack(
        [softmax(q @ k.T / np.sqrt(q.shape[1]), 1) @ v for q, k, v in zip(*heads, strict=True)]
    )
    states = normed(states + linear(attended, "attention.output.dense"), "encoder.layer.0.attention.output")
    inner = linear(states, "intermediate.dense")
    return normed(
        states + linear(inner * (1 + erf(inner / np.sqrt(2))) / 2, "output.dense"), "encoder.layer.0.output"
    )


def test_the_vectors_are_berts_with_any_padding(tmp_path):
    tiny_encoder.save(tmp_path, spread=0.1)
    config, sequences = json.loads((tmp_path / "config.json").read_text()), [[1, 40, 7, 90, 7, 2], [1, 9, 2]]
    model = Bert(tmp_path / "model.safetensors", config, 1, np.array([1, 2, 7, 9, 40, 90]), 1)
    for ids, states in zip(sequences, model.hidden_states(sequences), strict=True):
        expected = bert_by_hand(load_file(tmp_path / "model.safetensors"), ids)
        assert (unit_vectors(states) * unit_vectors(expected)).sum(1).min() > 0.98  # it computes in 8 bits


def test_a_match_is_the_mean_of_each_tokens_best_cosine():
    match = match_of(np.array([[1.0, 0.2, 0.1], [0.0, 0.4, 0.3]]), "ab cd", [(0, 2), (3, 5)])
    assert match == (pytest.approx(0.7), pytest.approx(1.7 / 3), pytest.approx(0.7), "ab cd")


def test_only_the_encoder_sees_a_fluent_output_of_the_right_length(encoder):
    outputs = [*GERMAN[:20], "Bitte schließe bevor du schlafen gehst mittags Nordbahnhof.", *GERMAN[21:]]
    assert lint(ENGLISH, outputs, ("en", "de")).passed
    found = lint(ENGLISH, outputs, ("en", "de"), encoder=encoder).lines
    assert [(each.line, each.fault) for each in found] == [(21, Fault.HALLUCINATION)]


def test_it_says_when_it_does_not_know_a_language(encoder):
    report = lint(ENGLISH, GERMAN, ("en", "lb"), encoder=encoder)
    assert "does not know `lb`" in report.summary and "No encoder checked" in report.summary


def test_a_large_test_set_is_sampled_by_its_seed(encoder, monkeypatch):
    monkeypatch.setattr(test_set, "MOST_ENCODED_LINES", 30)
    assert "a sample of 30 lines" in probe(GERMAN, ENGLISH, ("en", "de"), encoder=encoder).tested
    samples = [test_set.TestSet(ENGLISH, None, (), seed).encoded for seed in (1, 1, 2)]
    assert samples[0] == samples[1] != samples[2]


def test_a_text_that_is_longer_than_the_model_takes_is_matched_whole(encoder):
    (match,) = encoder_named(encoder).matches([(" ".join(ENGLISH[:20]), " ".join(GERMAN[:20]))])
    assert match.recall > 0.85


@pytest.mark.parametrize("by_meaning", [False, True])
def test_padding_that_wins_chrf_neither_passes_nor_is_better(encoder, by_meaning):
    """The terse system drops a word. The other keeps it, but adds words of its own."""
    terse = [" ".join(line.split()[:-1]) + "." for line in GERMAN]
    padded = [f"{line[:-1]} zug bitte sœur." for line in GERMAN]
    given = {"languages": ("en", "de"), "references": GERMAN, "encoder": encoder if by_meaning else "none"}
    report = compare(terse, padded, ENGLISH, **given)
    assert report.verdict == "worse" and "The measures disagree" in report.summary
    back = compare(padded, terse, ENGLISH, **given)
    assert not back.passed and not back.verdict.startswith("better")


def test_a_missing_encoder_is_named_with_the_way_out(tmp_path):
    with pytest.raises(UserError, match=r"has no config\.json.*--encoder none"):
        encoder_named(str(tmp_path))
