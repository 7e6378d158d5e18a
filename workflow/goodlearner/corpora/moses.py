"""sacremoses's normaliser and tokeniser, giving the same output without the work that cannot change it."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from sacremoses import MosesPunctNormalizer, MosesTokenizer

# Every rule of the normaliser needs one of these.
ABNORMAL = re.compile(r"""[\r()`„“”–—´‘‚’…«»\xa0"]|''| [ %:;]""")


class Guarded(NamedTuple):
    """A pattern that cannot match without `needed`. Moses's large character classes are slow to scan."""

    pattern: re.Pattern[str]
    needed: str

    def sub(self, replacement: str, text: str) -> str:
        return self.pattern.sub(replacement, text) if self.needed in text else text


def guarded(rule: tuple[re.Pattern[str], str], needed: str) -> tuple[Guarded, str]:
    return Guarded(rule[0], needed), rule[1]


def normalizer(language: str) -> Callable[[str], str]:
    stock = MosesPunctNormalizer(language)
    return lambda sentence: stock.normalize(sentence) if ABNORMAL.search(sentence) else sentence.strip()


def tokenizer(language: str) -> Any:
    stock = MosesTokenizer(language)
    # sacremoses rebuilds these large sets at every call.
    lower, letters = frozenset(stock.IsLower), frozenset(stock.IsAlpha)
    stock.islower = lower.issuperset
    stock.isanyalpha = lambda text: not letters.isdisjoint(text)
    stock.AGGRESSIVE_HYPHEN_SPLIT = guarded(stock.AGGRESSIVE_HYPHEN_SPLIT, "-")
    for name in ("COMMA_SEPARATE_1", "COMMA_SEPARATE_2", "COMMA_SEPARATE_3"):
        setattr(stock, name, guarded(getattr(stock, name), ","))
    for name in ("ENGLISH_SPECIFIC_APOSTROPHE", "FR_IT_SPECIFIC_APOSTROPHE"):
        setattr(stock, name, [guarded(rule, "'") for rule in getattr(stock, name)])
    return stock
