"""Checks a sample of a user's pairs for swapped sides, and for text that is already tokenised."""

import re
from collections.abc import Iterator, Sequence

from goodlearner.core.descriptions.languages import Language
from goodlearner.core.errors import UserError

SAMPLED_PAIRS = 300
# A pattern, the share of lines from which it is suspect, and what to tell the user.
SIGNS = [
    (r"\w@@ \w|(^| )▁\w", 0.1, "split into subwords already. Give the plain text"),
    (r"&(apos|quot);| @-@ ", 0.1, "tokenised already, which also distorts BLEU. Give the plain text"),
    (r"^<[?!/]?[a-zA-Z][^<>]*>|^\{\".*\}$", 0.5, "markup, which is read as text. Name the file's `format:`"),
]
FINAL_STOP, LEAST_STOPS = re.compile(r"[^.]\.$"), 3
CERTAINTY = 30  # the least lead of one language over the other, in nats


def text_oddities(lines: Sequence[str]) -> Iterator[str]:
    signs = [
        advice
        for sign, share, advice in SIGNS
        if sum(bool(re.search(sign, line)) for line in lines) >= share * len(lines)
    ]
    stops = [line.endswith(" .") for line in lines if FINAL_STOP.search(line)]
    if not signs and len(stops) >= LEAST_STOPS and sum(stops) > len(stops) / 2:
        signs.append(SIGNS[1][2])
    yield from signs[:1]


def seem_swapped(sides: Sequence[Sequence[str]], languages: Sequence[Language]) -> bool:
    """Tell whether one side is plainly in the other's language, and no side plainly in its own."""
    import py3langid  # slow to load

    if len({language.code for language in languages}) < 2:
        return False
    votes = []
    for lines, own, other in zip(sides, languages, reversed(languages), strict=True):
        scores = dict(py3langid.rank(" ".join(lines)[:20_000]))
        best = max(scores, key=scores.__getitem__)
        if best == own.code or (
            best == other.code and scores[best] - scores.get(own.code, -1e30) > CERTAINTY
        ):
            votes.append(best == other.code)
    return bool(votes) and all(votes)


def oddities(pairs: Sequence[tuple[str, ...]], languages: Sequence[Language], files: str) -> Iterator[str]:
    sides = [[pair[side] for pair in pairs] for side in range(len(languages))]
    for lines, language in zip(sides, languages, strict=True):
        yield from (
            f"{files}: the `{language.code}` text seems to be {oddity}." for oddity in text_oddities(lines)
        )


def refuse_swapped(pairs: Sequence[tuple[str, ...]], languages: Sequence[Language], files: str) -> None:
    if seem_swapped([[pair[side] for pair in pairs] for side in range(len(languages))], languages):
        order = ", ".join(language.code for language in languages)
        raise UserError(f"{files}: the sides are swapped. Files and `columns` follow `languages`: {order}.")
