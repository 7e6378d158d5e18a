"""Counts words in any script, cuts long lines into pieces, and joins the pieces' translations."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil

import regex
import sentencex

from goodlearner.descriptions.languages import HAN, Language

IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
SYLLABARIES = r"\p{Thai}\p{Khmer}\p{Lao}\p{Myanmar}\p{Tibetan}"
# Where spaces do not part words, two ideographs or four letters count as one.
WORD = regex.compile(
    rf"[\p{{Ps}}\p{{Pi}}]*(?:(?:(?=[{IDEOGRAPHS}])\X){{1,2}}|(?:(?=[{SYLLABARIES}])\X){{1,4}})[^\P{{P}}\p{{Ps}}\p{{Pi}}]*"
    rf"|[^\s{IDEOGRAPHS}{SYLLABARIES}]+"
)
CLAUSE_END = regex.compile(r"(?<=[,;:،؛—–])\s+|(?<=[，；：、])\s*")
WIDE = regex.compile(rf"[{IDEOGRAPHS}\u3000-\u303f\uff00-\uffef]")
UNSPACED = regex.compile(rf"{WIDE.pattern}|[{SYLLABARIES}]")


def words_in(text: str) -> list[str]:
    found: list[str] = WORD.findall(text)
    return found


def word_count(text: str) -> int:
    return len(words_in(text))


def cut_at(text: str, places: Sequence[int]) -> list[str]:
    """The parts keep their spaces, so that together they are the text."""
    return [text[start:end] for start, end in pairwise([0, *places, len(text)]) if start < end]


def sentences_in(text: str, language: str) -> list[str]:
    places, end = [], 0
    for sentence in sentencex.segment(language, text):
        if (start := text.find(sentence.strip(), end)) >= 0 and sentence.strip():
            places += [start] * bool(end)
            end = start + len(sentence.strip())
    return cut_at(text, places)


def even_parts(text: str, most: int) -> list[str]:
    starts = [word.start() for word in WORD.finditer(text)]
    parts = ceil(len(starts) / most)
    return cut_at(text, [starts[part * len(starts) // parts] for part in range(1, parts)])


def clauses_in(sentence: str, most: int) -> Iterator[str]:
    """As few as fit, since a clause is harder to translate without its neighbours."""
    held = ""
    for clause in cut_at(sentence, [end.end() for end in CLAUSE_END.finditer(sentence)]):
        if held and word_count(held + clause) > most:
            yield from even_parts(held, most)
            held = ""
        held += clause
    yield from even_parts(held, most)


def pieces_of(line: str, most: int | None, language: Language | None = None) -> list[str]:
    """A long line gives each sentence on its own, and a long sentence its clauses."""
    if not most or word_count(line) <= most:
        return [line]
    code = language.code if language and not language.is_private else "en"
    return [piece for sentence in sentences_in(line, code) for piece in clauses_in(sentence, most)]


def joined(texts: Sequence[str], language: Language | None = None, pieces: Sequence[str] = ()) -> str:
    """With spaces, but not between the ideographs of `language`, nor where the source's `pieces` had none."""
    whole, is_wide = "", bool(language and language.script in (*HAN, "Jpan"))
    for at, text in enumerate(texts):
        edges = whole[-1:] + text[:1]
        touched = 0 < at < len(pieces) and not pieces[at - 1][-1].isspace()
        is_glued = (is_wide and WIDE.search(edges)) or (touched and UNSPACED.search(edges))
        whole += " " * (len(edges) == 2 and not is_glued) + text
    return whole
