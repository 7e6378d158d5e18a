"""Marks where Moses parts two tokens that its detokeniser would not join again, as in km/h or „this“."""

import re
from collections.abc import Callable

GLUE, ESCAPED_GLUE = "￭", "&#65517;"
HYPHEN = "@-@"
# Sentences of these alone need no marks.
PLAIN = re.compile(r"""(?:[A-Za-z0-9À-ÖØ-öø-ž '"]|[.,;:?!%)](?![^ ])|(?<=\w)-(?=\w))*""")
CLOSING = re.compile(r"[,.?!:;\\%}\])]+")
OPENING = re.compile(r"[(\[{¿¡$£€¥]")
QUOTES = "'\"`"
MARKED = re.compile(f" ?{GLUE}+ ?")
BROKEN_HYPHEN = re.compile("@?-@|@-")


def marked(tokens: list[str], sentence: str, unescaped: Callable[[str], str]) -> list[str]:
    """Return `tokens`, with a glue mark on each side of a sign that touched its neighbour in `sentence`."""
    if PLAIN.fullmatch(sentence):
        return tokens
    texts, touches, end = ["-" if token == HYPHEN else unescaped(token) for token in tokens], [], 0
    for text in texts:
        start = sentence.find(text, end)
        touches.append(0 < start == end)
        end = start + len(text) if start >= 0 else end
    touches.append(False)

    def is_joined_anyway(at: int) -> bool:
        before, after = texts[at - 1], texts[at]
        by_rule = (
            CLOSING.fullmatch(after)
            or OPENING.fullmatch(before)
            or before[-1] in QUOTES
            or after[0] in QUOTES
        )
        return bool(by_rule) or HYPHEN in tokens[at - 1 : at + 1]

    # A sign carries the mark, so that words stay as they are. Moses has no rule for a marked one.
    gaps = [at for at in range(1, len(tokens)) if touches[at] and not is_joined_anyway(at)]
    carriers = {at - 1 if texts[at][0].isalnum() and not texts[at - 1][-1].isalnum() else at for at in gaps}
    return [
        GLUE * touches[at] + token + GLUE * touches[at + 1] if at in carriers else token
        for at, token in enumerate(tokens)
    ]


def with_hyphens_marked(word: str) -> str:
    """Turn Moses's `@-@`, or a broken piece of one, into a hyphen with glue marks. A lone @ is text."""
    if word.strip(GLUE) == "@":
        return word
    return BROKEN_HYPHEN.sub(f"{GLUE}-{GLUE}", word).replace("@", "")


def glued(text: str) -> str:
    return MARKED.sub("", text).strip()
