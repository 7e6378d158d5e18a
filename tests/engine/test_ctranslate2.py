"""A plain model's search is handed to CTranslate2, and gives what our own search gives."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from goodlearner.core.descriptions.models import Decoding
from goodlearner.data.encode.arrays import Sentences
from goodlearner.engine.batches import DatasetSide, SentenceRows
from goodlearner.engine.decoding.ctranslate import FEWEST_SYMBOLS
from goodlearner.engine.decoding.translating import DatasetTranslator, Ensemble
from goodlearner.nn.architectures import new_network
from goodlearner.nn.search import beam_search
from goodlearner.symbols import END
from networks import JOINT, half_trained, network, recipe, sentences

pytest.importorskip("ctranslate2")
SOURCE = sentences(list(range(1, 13)) * 8, seed=999)
MANY = replace(JOINT, source=FEWEST_SYMBOLS, target=FEWEST_SYMBOLS)


@cache
def copier(**changes):
    return half_trained(half_trained(network(symbols=MANY, **changes)))


def searched(ensemble, decoding, sources):
    translator = DatasetTranslator.__new__(DatasetTranslator)  # a search needs no vocabulary
    translator.device, translator.processor_factory = "cpu", None
    return translator.search_in(
        DatasetSide([SentenceRows(Sentences.of(sources), np.arange(len(sources)))]), ensemble, decoding, None
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"scale_embedding": False},
        {"pre_norm": True, "positions": "learned"},
        {"positions": "offset"},
        {"positions": "none"},
    ],
)
@pytest.mark.parametrize(
    "decoding",
    [Decoding(1, 0.6, 10), Decoding(4, 0.6, 30), Decoding(4, 0, 6), Decoding(8, 1.2, 9), Decoding(12, 1, 40)],
)
def test_both_give_the_same_outputs_also_at_the_cap(changes, decoding):
    ensemble, sources = Ensemble([copier(**changes)]), [row[: row.index(END)] for row in SOURCE.tolist()]
    assert len(ensemble.in_ctranslate2(sources, decoding)) > len(sources) / 4
    assert searched(ensemble, decoding, sources) == beam_search(ensemble.networks, SOURCE, decoding)


def test_a_source_that_is_too_long_for_it_is_left_to_our_search():
    ensemble, decoding = Ensemble([copier(scale_embedding=False)]), Decoding(1, 0.6, 20)
    assert list(ensemble.in_ctranslate2([1100 * [5], [5]], decoding)) == [1]
    assert all(searched(ensemble, decoding, [1100 * [5], [5]]))


@pytest.mark.parametrize("changes", [{"copying": True}, {"positions": "rotary"}, {"positions": "anchored"}])
def test_what_it_cannot_express_stays_with_our_search(changes):
    assert Ensemble([new_network(recipe(**changes), MANY, None)]).in_ctranslate2 is None


def test_ensembles_and_small_vocabularies_stay_with_our_search():
    assert Ensemble([network(symbols=MANY)]).in_ctranslate2
    assert Ensemble(2 * [network(symbols=MANY)]).in_ctranslate2 is None
    assert Ensemble([network()]).in_ctranslate2 is None
