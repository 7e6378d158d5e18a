"""Checks that an output is a text of the target language: translated, not looping, and not garbled."""

from itertools import pairwise

import regex

from goodlearner.probes.checks.line import Line, quoted
from goodlearner.probes.checks.markup import ICU_CHOICE, without_markup
from goodlearner.probes.languages import other_language
from goodlearner.probes.measures import WORD, word_count

FEWEST_WORDS = 4  # a shorter input may well stay as it is
LOOPING = 0.3  # the share of an output that must be repetition, beyond its source's
STRETCH = 12  # characters
LETTERS = regex.compile(r"[\p{L}\p{M}]+")
HANDLE = regex.compile(r"[@#]\w+")
# Each kind is a fault unless the source has that kind too.
ESCAPES = [
    regex.compile(
        r"&(?:amp|lt|gt|quot|apos|nbsp|[a-zA-Z]{1,2}(?:uml|acute|grave|circ|lig)|#\d+|#x[0-9a-fA-F]+);"
    ),
    regex.compile(r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|["'nt])"""),
    regex.compile(r"[ÃÂÅÐÑ][\u0080-\u00a9\u00ac-\u00ba\u00bc-\u00beŸ¸œž™‰]|â€"),  # UTF-8 read as Windows-1252
    regex.compile(r"\ufffd|<unk>|⁇|</s>|<pad>|<\|\w+\|>|\w@@ |▁| @-@ |```"),  # left by a tokeniser or a chat
]
DOUBLE_ESCAPE = regex.compile(r"&amp;(?:amp|lt|gt|quot|#\d+);")
SPACE_BEFORE_A_STOP = regex.compile(r"(?<=[\p{L}\p{N})\"“”]) [.,](?= [^.]|$)")


def gist(text: str) -> str:
    """Return a text's letters alone, without case."""
    return "".join(LETTERS.findall(text)).casefold()


def repeated_share(text: str) -> float:
    """Return the share of a text's stretches of characters that it has had before."""
    stretches = [text[start : start + STRETCH] for start in range(len(text) - STRETCH + 1)]
    return 1 - len(set(stretches)) / len(stretches) if stretches else 0


def repeated_bigram_share(text: str) -> float:
    """Return the share of a text's pairs of neighbouring words that it has had before."""
    words = [gist(word) or word for word in WORD.findall(text)]
    bigrams = list(pairwise(words))
    return 1 - len(set(bigrams)) / len(bigrams) if bigrams else 0


def empty(line: Line) -> str:
    if not line.output:
        return "the output is empty"
    is_bare = not any(map(str.isalnum, line.output)) and len(gist(without_markup(line.source))) >= 10
    return "the output has no words" if is_bare else ""


def repetition(line: Line) -> str:
    # A script with few characters to a word repeats stretches of them far later, so the words count too.
    share = repeated_share(line.output)
    allowed = max(repeated_share(line.source), repeated_bigram_share(line.source)) + LOOPING
    return f"{share:.0%} of the output repeats what it has said" if share > allowed else ""


def untranslated(line: Line) -> str:
    if line.languages[0] == line.languages[1] or gist(line.source) != gist(line.output):
        return ""
    prose = HANDLE.sub(" ", without_markup(line.source))
    words = [word for word in prose.split() if gist(word)]
    # Names, titles and codes rightly stay as they are.
    is_name = len(words) < 2 * FEWEST_WORDS and all(word != word.lower() for word in words if len(word) > 3)
    is_long = word_count(" ".join(words)) >= FEWEST_WORDS
    return "the output is the source" if is_long and not is_name else ""


def wrong_language(line: Line) -> str:
    found = other_language(HANDLE.sub(" ", ICU_CHOICE.sub(" ", line.output)), line.languages[1])
    if not found or gist(line.source) == gist(line.output):
        return ""
    return f"it looks like {found}"


def escapes(line: Line) -> str:
    for pattern in [*ESCAPES, DOUBLE_ESCAPE]:
        if (found := pattern.findall(line.output)) and not pattern.search(line.source):
            return f"it has {quoted(list(dict.fromkeys(found)))}"
    return ""


def spacing(line: Line) -> str:
    is_new = SPACE_BEFORE_A_STOP.search(line.output) and not regex.search(r" [.,]", line.source)
    return "it looks tokenised" if is_new else ""
