"""String-editing tasks (thesis section 4.1.1)."""

import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, zip_longest

from goodlearner.core.descriptions.sources import Strings
from goodlearner.core.errors import UserError


def halves(string: str) -> tuple[str, str]:
    middle = (len(string) + 1) // 2
    return string[:middle], string[middle:]


FLIP = str.maketrans("ab", "ba")
EDITS: dict[str, Callable[[str, str], str]] = {
    "copy": lambda string, _: string,
    "push": lambda string, argument: string + argument,
    "pop": lambda string, _: string[:-1],
    "shift": lambda string, _: string[1:],
    "unshift": lambda string, argument: argument + string,
    "reverse": lambda string, _: string[::-1],
    "rotate": lambda string, _: "".join(reversed(halves(string))),
    "interleave": lambda string, _: "".join(chain(*zip_longest(*halves(string), fillvalue=""))),
    "flip": lambda string, _: string.translate(FLIP),
    "flip_reverse": lambda string, _: string.translate(FLIP)[::-1],
}
FLAGS = {"copy": "0 0", "flip": "1 0", "reverse": "0 1", "flip_reverse": "1 1"}
TAKES_ARGUMENT = {"push", "unshift"}
LABEL_TOKENS = 3  # operation, argument, separator


def nth_string(index: int, alphabet: str, shortest: int) -> str:
    length = shortest
    while index >= len(alphabet) ** length:
        index -= len(alphabet) ** length
        length += 1
    return "".join(alphabet[index // len(alphabet) ** place % len(alphabet)] for place in range(length))


def distinct_below(limit: int, count: int, generator: random.Random) -> list[int]:
    if limit <= sys.maxsize:  # the longest range that has a length
        return generator.sample(range(limit), count)
    drawn: dict[int, None] = {}
    while len(drawn) < count:
        drawn[generator.randrange(limit)] = None
    return list(drawn)


def sample_strings(source: Strings) -> list[str]:
    """Draw one sample of distinct strings, uniformly.

    All tasks draw alike, so none trains on another's test set.
    """
    if source.each_length:
        return [
            string
            for length in range(source.low + 1, source.high + 1)
            for sizes in [(min(source.sizes[0], len(source.alphabet) ** length),)]
            for string in sample_strings(
                replace(source, low=length - 1, high=length, sizes=sizes, each_length=False)
            )
        ]
    existing = sum(len(source.alphabet) ** length for length in range(source.low + 1, source.high + 1))
    if sum(source.sizes) > existing:
        raise UserError(
            f"only {existing} strings have {source.low + 1} to {source.high} letters, but "
            f"{sum(source.sizes)} are asked for. Lower the study's `sizes`, or allow longer strings."
        )
    generator = random.Random(f"{source.alphabet} {source.low} {source.high} {source.seed or ''}".rstrip())
    indices = distinct_below(existing, sum(source.sizes), generator)
    start = sum(source.sizes[: source.sample])
    chosen = indices[start : start + source.sizes[source.sample]]
    return [nth_string(index, source.alphabet, source.low + 1) for index in chosen]


def string_rows(source: Strings) -> Iterator[tuple[str, ...]]:
    arguments = random.Random(f"{source.task} {source.high} {source.sample}")
    for string in sample_strings(source):
        argument = arguments.choice(source.alphabet) if source.task in TAKES_ARGUMENT else "-"
        operation = FLAGS[source.task] if source.flags else f"{source.task} {argument}"
        label = [operation, "|"] if source.labelled else []
        if edited := EDITS[source.task](string, argument):  # a decoder cannot give an empty output
            yield " ".join([*label, *string]), " ".join(edited)
