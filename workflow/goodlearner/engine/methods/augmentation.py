"""Our data augmentations, as batch transforms.

They need neither PyTorch nor pydantic, so both the config's process and the training can load them.
"""

from itertools import chain
from math import inf
from typing import TYPE_CHECKING

from goodlearner.core.errors import UserError

if TYPE_CHECKING:
    from goodlearner.engine.methods.pairs import Pair, TransformContext
    from goodlearner.engine.spelling import Speller

SHORTEST_NAME, LONGEST_NAME = 3, 16  # letters


def check_share(name: str, share: float) -> None:
    if not 0 <= share <= 1:
        raise UserError(f"`{name}` must be from 0 to 1")


def joined(pairs: list["Pair"], context: "TransformContext", count: int) -> list["Pair"]:
    """Concatenate every `count` pairs into one."""
    label, result = context.label, []
    for start in range(0, len(pairs), count):
        sources, targets = zip(*pairs[start : start + count], strict=True)
        result.append(
            ([*sources[0][:label], *chain(*(each[label:] for each in sources))], [*chain(*targets)])
        )
    return result


def cut(pair: "Pair", context: "TransformContext", count: int) -> list["Pair"]:
    """Split a pair into up to `count` pairs, if both sides give equally many pieces."""
    (source, target), label = pair, context.label
    sources, targets = (
        words.pieces(side, count)
        for words, side in zip(context.spellers, (source[label:], target), strict=True)
    )
    if len(sources) != len(targets):
        return [pair]
    return [(source[:label] + one, other) for one, other in zip(sources, targets, strict=True)]


def joined_and_cut(
    pairs: list["Pair"], context: "TransformContext", share: float = 0.6, most: int = 3
) -> list["Pair"]:
    """In a `share` of the batches, concatenate up to `most` pairs into one, or split each into up to `most`.

    A whole batch is treated alike, so that it keeps its tokens and needs no more padding.
    """
    check_share("joined_and_cut.share", share)
    count = int(context.random.integers(2, max(2, most) + 1))
    draw = context.random.random()
    if draw < share / 2:
        return joined(pairs, context, count)
    if draw < share:
        return [part for pair in pairs for part in cut(pair, context, count)]
    return pairs


def subword_dropout(pairs: list["Pair"], context: "TransformContext", rate: float = 0.1) -> list["Pair"]:
    """Apply BPE-dropout (Provilkov et al., 2020): undo each merge with the probability `rate`."""
    check_share("subword_dropout.rate", rate)

    def spelled(ids: list[int], speller: "Speller") -> list[int]:
        result = []
        for token, draw in zip(ids, context.random.random(len(ids)), strict=True):
            ways = speller.halves[token] if draw < rate else []
            result += spelled([*ways[int(draw / rate * len(ways))]], speller) if ways else [token]
        return result

    return [
        (spelled(source, context.spellers[0]), spelled(target, context.spellers[1]))
        for source, target in pairs
    ]


def made_up_name(context: "TransformContext", most_subwords: float) -> str:
    """Draw a name from the vocabulary's own syllables. No test set draws its names this way."""
    syllables, letters = (
        context.spellers[0].syllables,
        context.random.integers(SHORTEST_NAME, LONGEST_NAME + 1),
    )
    if not syllables:
        raise UserError("`made_up_names` needs a vocabulary with Latin letters")
    drawn = "".join(syllables[at] for at in context.random.integers(len(syllables), size=letters))
    name = drawn[:letters].capitalize()
    while name[1:] and any(len(each.encode(name)) > most_subwords for each in context.spellers):
        name = name[:-1]
    return name


def with_name(pair: "Pair", context: "TransformContext", most_subwords: float = inf) -> "Pair":
    """Put a made-up name in place of a word that both sides have, or else at the start or the end of both."""
    label, sides = pair[0][: context.label], (pair[0][context.label :], pair[1])
    words = [speller.split(side) for speller, side in zip(context.spellers, sides, strict=True)]
    texts = [
        ["".join(speller.letters[token] for token in word) for word in each]
        for speller, each in zip(context.spellers, words, strict=True)
    ]
    shared = [
        word for word in texts[0] if word.isalpha() and texts[0].count(word) == texts[1].count(word) == 1
    ]
    name, choice = made_up_name(context, most_subwords), int(context.random.integers(len(shared) or 2))
    for speller, own, text in zip(context.spellers, words, texts, strict=True):
        ids = list(speller.encode(name))
        if shared:
            own[text.index(shared[choice])] = ids
        else:
            own.insert(len(own) if choice else 0, ids)
    return [*label, *chain(*words[0])], [*chain(*words[1])]


def made_up_names(pairs: list["Pair"], context: "TransformContext", share: float = 0.5) -> list["Pair"]:
    """Put one made-up name into both sides of a `share` of the pairs."""
    check_share("made_up_names.share", share)
    return short_names(pairs, context, share, inf)


def short_names(
    pairs: list["Pair"], context: "TransformContext", share: float = 0.5, most_subwords: float = 4
) -> list["Pair"]:
    """Add names as `made_up_names` does, but shorten each until it has at most `most_subwords`."""
    check_share("short_names.share", share)
    if most_subwords < 1:
        raise UserError("`short_names.most_subwords` must be at least 1")
    return [
        with_name(pair, context, most_subwords) if context.random.random() < share else pair for pair in pairs
    ]
