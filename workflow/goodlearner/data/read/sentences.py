"""Splits a paragraph into sentences."""

import re
from collections.abc import Sequence
from itertools import pairwise

import sentencex

DOTTED_ORDINALS = {"eu", "cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "no", "sk", "sl", "sr", "tr"}
SMALL_ORDINAL = re.compile(r"(?<!\S)(\d\d?|[IVX]+)\.$")  # a year is as likely to end a sentence
INITIAL = re.compile(r"(?<!\S)[^\W\d_]\.$")


def cut_at(text: str, places: Sequence[int]) -> list[str]:
    """Cut a text at some character offsets.

    The parts keep their spaces, so that together they are the text.
    """
    return [text[start:end] for start, end in pairwise([0, *places, len(text)]) if start < end]


def goes_on(before: str, after: str, language: str) -> bool:
    """Tell whether a sentence goes on after a full stop, such as an ordinal's, at which sentencex has ended
    it.
    """
    is_ordinal = language in DOTTED_ORDINALS and SMALL_ORDINAL.search(before)
    is_initial = INITIAL.search(before) and before[-2].isupper()
    return bool(is_ordinal or is_initial or (before.endswith(".") and after[0].islower()))


def sentences_in(text: str, language: str) -> list[str]:
    spaced = re.sub(r"\s", " ", text)  # some other spaces make the library panic
    places, end, before = [], 0, ""
    for sentence in filter(None, map(str.strip, sentencex.segment(language, spaced))):
        if (start := spaced.find(sentence, end)) >= 0:
            if before and not goes_on(before, sentence, language):
                places.append(start)
            end, before = start + len(sentence), sentence
    return cut_at(text, places)
