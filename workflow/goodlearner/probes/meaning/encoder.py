"""Matches each token of a text with the most similar one of another, as BERTScore does (Zhang et al., 2020).

The vectors come from two thirds of the way up a multilingual encoder, where languages are best aligned. So
the two texts may be a source and its translation, or a reference and an output.
"""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from goodlearner.core.descriptions.languages import Language, standard
from goodlearner.core.errors import UserError
from goodlearner.probes.meaning.files import (
    CONFIG,
    DEFAULT_ENCODER,
    TOKENIZER,
    WAY_OUT,
    WEIGHTS,
    encoder_folder,
    stated_languages,
)
from goodlearner.probes.progress import Progress, quietly

Pair = tuple[str, str]
VARIABLE = "GOODLEARNER_ENCODER"  # names the encoder where no option does
SPAN = 5  # tokens in the stretch of a source that is looked for as an omission
WINDOW, MOST_TOKENS = 510, 6000  # a longer text is encoded in windows, and a very long one only in part
CHARACTERS_AT_ONCE = 60_000  # whose vectors are held in memory together
# Encoders differ in how similar they find any two texts. So each is tried on these, and its similarities are
# rescaled to those of LaBSE, for which the limits of the checks were tuned.
CALIBRATION = [
    ("The train leaves at noon from the northern station.", "Der Zug fährt mittags vom Nordbahnhof ab."),
    ("My sister has been learning the violin for two years.", "Ma sœur apprend le violon depuis deux ans."),
    ("Prices rose sharply after the long drought.", "Los precios subieron mucho tras la larga sequía."),
    ("Please close the window before you go to bed.", "Bitte schließe das Fenster, bevor du schlafen gehst."),
    (
        "The committee rejected the proposal without a debate.",
        "Le comité a rejeté la proposition sans débat.",
    ),
    (
        "A small dog was sleeping under the kitchen table.",
        "Un perro pequeño dormía bajo la mesa de la cocina.",
    ),
]
LABSE_UNRELATED, LABSE_TRANSLATED = 0.564, 0.875
LEAST_CONTRAST = 0.05  # between the two, under which an encoder knows nothing of translation
SAME_LANGUAGE = {"nb": "no", "nn": "no", "fil": "tl", "iw": "he"}  # as model cards name them


class Match(NamedTuple):
    """How well two texts cover each other. Each value is a mean of cosines, 1 for equal texts."""

    recall: float  # over the first text's tokens
    precision: float  # over the second's
    weakest: float  # over the stretch of the first text that is matched worst
    weakest_text: str

    @property
    def similarity(self) -> float:
        return (self.recall + self.precision) / 2


class SentenceEncoder:
    """A BERT or XLM-RoBERTa model, by its name on the hub or its folder. It caches the matches it makes."""

    def __init__(self, name: str) -> None:
        from tokenizers import Tokenizer

        from goodlearner.probes.meaning.bert import FIRST_POSITION

        self.name, self.folder = name, encoder_folder(name)
        try:
            self.config = json.loads((self.folder / CONFIG).read_bytes())
            self.tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        except Exception as error:  # tokenizers raises bare exceptions
            raise UserError(f"the encoder {name} is damaged: {error}") from None
        if (kind := self.config.get("model_type")) not in FIRST_POSITION:
            raise UserError(f"the encoder {name} is a `{kind}` model, not BERT or XLM-RoBERTa. {WAY_OUT}")
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.window = min(WINDOW, self.config["max_position_embeddings"] - FIRST_POSITION[kind] - 2)
        self.known: dict[Pair, Match] = {}

    @cached_property
    def contrast(self) -> tuple[float, float]:
        """The mean similarity of unrelated sentences, and that of translations."""
        unrelated = [(source, CALIBRATION[at - 1][1]) for at, (source, _) in enumerate(CALIBRATION)]
        self.encode([*unrelated, *CALIBRATION])
        low, high = (
            np.mean([self.known[pair].similarity for pair in each]) for each in (unrelated, CALIBRATION)
        )
        return float(low), float(high)

    def obstacle(self, languages: Sequence[Language]) -> str:
        """Say why the encoder cannot judge between these languages, if it cannot."""
        stated = {standard(code).code for code in stated_languages(self.folder)}
        for language in languages:
            is_stated = {language.code, SAME_LANGUAGE.get(language.code)} & stated
            if language.is_private or (stated and not is_stated):
                return f"The encoder {self.name} does not know `{language.code}`, so it was not used."
        if self.contrast[1] - self.contrast[0] < LEAST_CONTRAST:
            return f"The encoder {self.name} cannot tell translations from other text, so it was not used."
        return ""

    def matches(self, pairs: Sequence[Pair], progress: Progress = quietly) -> list[Match]:
        """Return the match of each pair of texts, on LaBSE's scale."""
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self.known]:
            with progress(f"checking the meaning of {len(new):,} pairs of lines", len(new)) as advance:
                self.encode(new, advance)
        low, high = self.contrast
        slope = (LABSE_TRANSLATED - LABSE_UNRELATED) / (high - low)

        def rescaled(match: Match) -> Match:
            recall, precision, weakest = (LABSE_UNRELATED + slope * (value - low) for value in match[:3])
            return Match(recall, precision, weakest, match.weakest_text)

        return [rescaled(self.known[pair]) for pair in pairs]

    def encode(self, new: Sequence[Pair], advance: Callable[[int], None] = lambda count: None) -> None:
        """Add the matches of some pairs to `known`. A text in neighbouring pairs is encoded only once."""
        from goodlearner.probes.meaning.bert import Bert

        vocabulary: set[int] = set()
        for part in chunks(new):
            for encoding in self.tokenizer.encode_batch(list({*chain(*part)})):
                vocabulary.update(encoding.ids)
        layers = max(1, round(2 * self.config["num_hidden_layers"] / 3))
        threads = len(os.sched_getaffinity(0))
        try:
            model = Bert(self.folder / WEIGHTS, self.config, layers, np.array(sorted(vocabulary)), threads)
        except Exception as error:  # safetensors raises bare exceptions
            raise UserError(f"could not load the encoder {self.name}: {error}. {WAY_OUT}") from None
        for part in chunks(new):
            texts = list(dict.fromkeys(chain(*part)))
            encodings = dict(zip(texts, self.tokenizer.encode_batch(texts), strict=True))
            windows = {text: list(self.windows_of(each.ids)) for text, each in encodings.items()}
            states = iter(model.hidden_states(list(chain(*windows.values()))))
            vectors = {
                text: unit_vectors(np.concatenate([next(states)[1:-1] for _ in own]))
                for text, own in windows.items()
            }
            for first, second in part:
                offsets = encodings[first].offsets[1:-1]
                self.known[first, second] = match_of(vectors[first] @ vectors[second].T, first, offsets)
            advance(len(part))

    def windows_of(self, ids: list[int]) -> Iterator[list[int]]:
        """Cut a text's ids into windows of equal length, each between the model's first and last token."""
        inner = ids[1:-1][:MOST_TOKENS]
        for window in np.array_split(inner, max(1, -(-len(inner) // self.window))):
            yield [ids[0], *window.astype(int).tolist(), ids[-1]]


def chunks(pairs: Sequence[Pair]) -> Iterator[Sequence[Pair]]:
    start, size = 0, 0
    for end, (first, second) in enumerate(pairs, 1):
        size += len(first) + len(second)
        if size > CHARACTERS_AT_ONCE or end == len(pairs):
            yield pairs[start:end]
            start, size = end, 0


def unit_vectors(states: np.ndarray) -> np.ndarray:
    return np.asarray(states / np.linalg.norm(states, axis=1, keepdims=True))


def match_of(cosines: np.ndarray, first: str, offsets: list[tuple[int, int]]) -> Match:
    """Summarise the `cosines` [token of the first text, token of the second]."""
    if not cosines.size:
        return Match(0.0, 0.0, 0.0, first)
    best, span = cosines.max(axis=1), min(SPAN, len(cosines))
    stretches = np.convolve(best, np.ones(span) / span, "valid")
    start = int(stretches.argmin())
    weakest_text = first[offsets[start][0] : offsets[start + span - 1][1]]
    return Match(float(best.mean()), float(cosines.max(axis=0).mean()), float(stretches[start]), weakest_text)


@cache
def loaded(name: str) -> SentenceEncoder:
    return SentenceEncoder(name)


def encoder_named(name: str | None) -> SentenceEncoder | None:
    """Load an encoder, or none for "none". Without a name, take that in GOODLEARNER_ENCODER, or LaBSE."""
    name = name or os.environ.get(VARIABLE) or DEFAULT_ENCODER
    return None if name.lower() == "none" else loaded(name)
