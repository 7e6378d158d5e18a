"""Cuts long lines into pieces, and joins the pieces' translations."""

from collections.abc import Iterator, Sequence
from math import ceil

import regex

from goodlearner.core.descriptions.languages import HAN, Language
from goodlearner.data.read.sentences import cut_at, sentences_in
from goodlearner.probes.measures import IDEOGRAPHS, SYLLABARIES, WORD, word_count

CLAUSE_END = regex.compile(r"(?<=[,;:،؛—–])\s+|(?<=[，；：、])\s*")
BEFORE_A_NUMBER = regex.compile(r"(?<!\S)\p{Ll}{1,4}\.\s+$")  # such as the Polish godz. 8
WIDE = regex.compile(rf"[{IDEOGRAPHS}\u3000-\u303f\uff00-\uffef]")
UNSPACED = regex.compile(rf"{WIDE.pattern}|[{SYLLABARIES}]")


def even_parts(text: str, most: int) -> list[str]:
    starts = [word.start() for word in WORD.finditer(text)]
    parts = ceil(len(starts) / most)
    return cut_at(text, [starts[part * len(starts) // parts] for part in range(1, parts)])


def clauses_in(sentence: str, most: int) -> Iterator[str]:
    """Cut a sentence at as few clauses as will do, since a clause is harder to translate alone."""
    held = ""
    for clause in cut_at(sentence, [end.end() for end in CLAUSE_END.finditer(sentence)]):
        if held and word_count(held + clause) > most:
            yield from even_parts(held, most)
            held = ""
        held += clause
    yield from even_parts(held, most)


def whole_sentences(line: str, code: str) -> list[str]:
    """Split a line into sentences. One that ends in an abbreviation before a number goes on."""
    found: list[str] = []
    for sentence in sentences_in(line, code):
        if found and BEFORE_A_NUMBER.search(found[-1]) and sentence[0].isdigit():
            found[-1] += sentence
        else:
            found.append(sentence)
    return found


def pieces_of(line: str, most: int | None, language: Language | None = None) -> list[str]:
    """Cut a line of over `most` words into its sentences, and such a sentence into its clauses."""
    if not most or word_count(line) <= most:
        return [line]
    code = language.code if language and not language.is_private else "en"
    return [piece for sentence in whole_sentences(line, code) for piece in clauses_in(sentence, most)]


def joined(texts: Sequence[str], language: Language | None = None, pieces: Sequence[str] = ()) -> str:
    """Join texts with spaces, but not between ideographs, nor where the source's `pieces` had none."""
    whole, is_wide = "", bool(language and language.script in (*HAN, "Jpan"))
    for at, text in enumerate(texts):
        edges = whole[-1:] + text[:1]
        touched = 0 < at < len(pieces) and not pieces[at - 1][-1].isspace()
        is_glued = (is_wide and WIDE.search(edges)) or (touched and UNSPACED.search(edges))
        whole += f" {text}" if len(edges) == 2 and not is_glued else text
    return whole
