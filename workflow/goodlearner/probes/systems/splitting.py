"""Cuts long lines into pieces, and joins the pieces' translations."""

from collections.abc import Iterator, Sequence
from math import ceil

import regex

from goodlearner.core.descriptions.languages import HAN, Language
from goodlearner.data.read.sentences import cut_at, sentences_in
from goodlearner.probes.systems.measures import IDEOGRAPHS, SYLLABARIES, WORD, word_count

CLAUSE_END = regex.compile(r"(?<=[,;:،؛—–])\s+|(?<=[，；：、])\s*")
WIDE = regex.compile(rf"[{IDEOGRAPHS}\u3000-\u303f\uff00-\uffef]")
UNSPACED = regex.compile(rf"{WIDE.pattern}|[{SYLLABARIES}]")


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
        whole += f" {text}" if len(edges) == 2 and not is_glued else text
    return whole
