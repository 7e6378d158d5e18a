"""Finds the sentences that have a near-copy in a training text, in two passes over that text."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import regex

NEAR = 0.9  # the cosine of two sentences' word TF-IDF vectors
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Khmer}\p{Lao}\p{Myanmar}\p{Tibetan}"
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
HAS_UNSPACED = regex.compile(f"[{UNSPACED}]")
Vector = dict[str, float]


def terms(sentence: str) -> list[str]:
    """Return a sentence's words without case and punctuation, or pairs of characters in a script without
    spaces.
    """
    words: list[str] = WORD.findall(sentence.lower())
    if not HAS_UNSPACED.search(sentence):
        return words
    return [
        part
        for word in words
        for part in (
            [word[at : at + 2] for at in range(max(1, len(word) - 1))]
            if HAS_UNSPACED.search(word)
            else [word]
        )
    ]


def telling_terms(vector: Vector) -> list[str]:
    """Return a vector's heaviest terms.

    By Cauchy–Schwarz, a sentence with none of them is no near-duplicate.
    """
    found, rest = [], 1.0
    for term in sorted(vector, key=vector.__getitem__, reverse=True):
        if rest < NEAR**2 - 1e-9:
            break
        found.append(term)
        rest -= vector[term] ** 2
    return found


def near_duplicates(sentences: Sequence[str], training: Callable[[], Iterable[str]]) -> list[bool]:
    frequencies: Counter[str] = Counter()
    count = 0
    for line in training():
        frequencies.update(set(terms(line)))
        count += 1

    def vector_of(words: list[str]) -> Vector:
        weights = {
            word: times * (math.log((1 + count) / (1 + frequencies[word])) + 1)
            for word, times in Counter(words).items()
        }
        norm = math.hypot(*weights.values())
        return {word: weight / norm for word, weight in weights.items()}

    vectors, found = [vector_of(terms(sentence)) for sentence in sentences], set[int]()
    holders: dict[str, set[int]] = defaultdict(set)
    for index, vector in enumerate(vectors):
        for term in telling_terms(vector):
            holders[term].add(index)
    for words in map(terms, training()):
        if holders.keys().isdisjoint(words):
            continue
        other = vector_of(words)
        # By the same argument, a near-copy also has one of this line's telling terms.
        telling = telling_terms(other)
        for index in set().union(*(holders.get(word, ()) for word in other)) - found:
            own = vectors[index]
            if (
                not own.keys().isdisjoint(telling)
                and sum(own.get(word, 0) * weight for word, weight in other.items()) >= NEAR - 1e-9
            ):
                found.add(index)
    return [index in found for index in range(len(sentences))]
