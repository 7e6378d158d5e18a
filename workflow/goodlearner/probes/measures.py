"""Measures the length of a text in any script."""

import regex

IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
SYLLABARIES = r"\p{Thai}\p{Khmer}\p{Lao}\p{Myanmar}\p{Tibetan}"
# Where spaces do not part words, two ideographs or four letters count as one.
WORD = regex.compile(
    rf"[\p{{Ps}}\p{{Pi}}]*(?:(?:(?=[{IDEOGRAPHS}])\X){{1,2}}|(?:(?=[{SYLLABARIES}])\X){{1,4}})[^\P{{P}}\p{{Ps}}\p{{Pi}}]*"
    rf"|[^\s{IDEOGRAPHS}{SYLLABARIES}]+"
)
# About how many Latin letters a character stands for, in the scripts that are much denser.
DENSE_SCRIPTS = {
    regex.compile(r"\p{Han}"): 3.3,
    regex.compile(r"\p{Hangul}"): 2.3,
    regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Ethiopic}]"): 1.7,
    regex.compile(r"[\p{Hebrew}\p{Arabic}]"): 1.2,
}


def word_count(text: str) -> int:
    return len(WORD.findall(text))


def size(text: str) -> float:
    """Return a text's length in Latin letters, which is about the same for its translation."""
    if text.isascii():
        return len(text)
    return len(text) + sum((worth - 1) * len(script.findall(text)) for script, worth in DENSE_SCRIPTS.items())
