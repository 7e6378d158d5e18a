"""Finds a language among the names of columns, files or XML attributes."""

import re
from collections.abc import Sequence
from functools import cache

import langcodes

from goodlearner.core.descriptions.languages import standard

LONGEST_NAME = 40
POSIX_LOCALE = re.compile(
    r"(?=.*[.@])(?P<language>[a-z]{2,3})(_(?P<territory>[A-Z]{2}))?(\.(?i:utf|iso|cp|euc|gb|koi|big)[\w-]*)?(@(?P<modifier>\w+))?"
)


@cache
def names_of(language: str) -> set[str]:
    """Return a language's name in English and in the language itself."""
    if standard(language).is_private:
        return set()
    known = langcodes.Language.get(standard(language).code)
    return {known.display_name().casefold(), known.autonym().casefold()}


@cache
def language_tag(name: str) -> str:
    """Spell a POSIX locale, such as `sr_RS.UTF-8@latin`, as a language tag. Any other name stays as it is."""
    if not (found := POSIX_LOCALE.fullmatch(name)):
        return name
    from babel import Locale  # slow to load

    scripts = {script.casefold(): code for code, script in Locale("en").scripts.items()}
    return "-".join(filter(None, [found["language"], scripts.get(found["modifier"]), found["territory"]]))


def likeness(name: str, language: str) -> int:
    """Score how well `name` matches a language: up to 3 for its very code, and 0 for another language or
    script.
    """
    name = language_tag(name.strip())
    if name.casefold().replace("_", "-") == language.casefold().replace("_", "-"):
        return 3
    if not 0 < len(name) <= LONGEST_NAME or standard(language).is_private:
        return 0
    if standard(name).code == standard(language).code:
        return 2 if standard(name) == standard(language) else 0
    return int(name.casefold() in names_of(language))


def places_of(language: str, names: Sequence[str]) -> list[int]:
    """Return the indices of the names that match a language best.

    More than one means that they are ambiguous.
    """
    scores = [likeness(name, language) for name in names]
    return [place for place, score in enumerate(scores) if score and score == max(scores)]
