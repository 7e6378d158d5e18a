"""Speeds up sacremoses's normaliser and tokeniser by skipping work that cannot change their output."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from sacremoses import MosesPunctNormalizer, MosesTokenizer

# Every rule of the normaliser needs one of these.
ABNORMAL = re.compile(r"""[\r()`„“”–—´‘‚’…«»\xa0"]|''| [ %:;]""")
LAST_MARK = 0x10000  # for later ones, the marks of `glue` keep the spacing
ESCAPED = re.compile(r"""[&|<>'"\[\]]""")
UNTIDY_SPACE = re.compile(r"\s\s+|[^\S ]")  # Moses also replaces each single space with itself


class Guarded(NamedTuple):
    """A pattern that is tried only if the text has `needed`, since Moses's character classes are slow to
    scan.
    """

    pattern: re.Pattern[str]
    needed: str

    def sub(self, replacement: str, text: str) -> str:
        return self.pattern.sub(replacement, text) if self.needed in text else text


def guarded(rule: tuple[re.Pattern[str], str], needed: str) -> tuple[Guarded, str]:
    return Guarded(rule[0], needed), rule[1]


def from_first_dot(handle: Callable[[str], str], text: str) -> str:
    """Apply Moses's rule for full stops from the first word that has one. The rule never looks back."""
    start = text.rfind(" ", 0, text.find(".")) + 1
    return text[:start] + handle(text[start:])


def normalizer(language: str) -> Callable[[str], str]:
    stock = MosesPunctNormalizer(language)
    return lambda sentence: stock.normalize(sentence) if ABNORMAL.search(sentence) else sentence.strip()


def tokenizer(language: str) -> Any:
    stock = MosesTokenizer(language)
    # sacremoses rebuilds these large sets at every call.
    lower, letters = frozenset(stock.IsLower), frozenset(stock.IsAlpha)
    stock.islower = lower.issuperset
    stock.isanyalpha = lambda text: not letters.isdisjoint(text)
    stock.handles_nonbreaking_prefixes = partial(from_first_dot, stock.handles_nonbreaking_prefixes)
    escape = stock.escape_xml
    stock.escape_xml = lambda text: escape(text) if ESCAPED.search(text) else text
    stock.DEDUPLICATE_SPACE = UNTIDY_SPACE, " "
    stock.AGGRESSIVE_HYPHEN_SPLIT = guarded(stock.AGGRESSIVE_HYPHEN_SPLIT, "-")
    for name in ("COMMA_SEPARATE_1", "COMMA_SEPARATE_2", "COMMA_SEPARATE_3"):
        setattr(stock, name, guarded(getattr(stock, name), ","))
    for name in ("ENGLISH_SPECIFIC_APOSTROPHE", "FR_IT_SPECIFIC_APOSTROPHE"):
        setattr(stock, name, [guarded(rule, "'") for rule in getattr(stock, name)])
    return stock


def lowercase_tokens(language: str) -> Callable[[str], str]:
    """Return the function that lowercases and tokenises as for Multi30k's `lc.norm.tok` files, without
    escapes.
    """
    normalize, stock = normalizer(language), tokenizer(language)
    return lambda sentence: stock.tokenize(normalize(sentence.lower()), return_str=True, escape=False)


def with_marks_as_letters(stock: Any) -> Any:
    """Make a tokeniser keep combining marks, such as Thai tones, which sacremoses takes for punctuation."""
    marks = "".join(mark for mark in map(chr, range(LAST_MARK)) if unicodedata.category(mark).startswith("M"))
    pattern, replacement = stock.PAD_NOT_ISALNUM
    stock.PAD_NOT_ISALNUM = re.compile(pattern.pattern.replace("[^", f"[^{marks}", 1)), replacement
    return stock
