"""Tells whether a sentence is clearly not in the language that it should be in."""

from functools import cache

import langcodes
import regex

from goodlearner.core.descriptions.languages import Language, standard

FEWEST_LETTERS = 12
CERTAINTY = 25  # the least lead of another language, in nats
OWN_LETTERS = 0.2  # the least share of a sentence's letters that are in its language's script
# Writing systems that Unicode knows as several scripts, or under another name.
SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Han Hiragana Katakana", "Kore": "Hangul Han"}
# Standards so close that a sentence rarely tells them apart.
NEIGHBOURS = [
    {"bs", "hr", "sr"},
    {"id", "ms"},
    {"no", "nb", "nn"},
    {"zh", "yue", "wuu"},
    {"ar", "ary", "arz"},
]
# Markup, addresses and signs. Without the bound, one very long word would take quadratic time.
NOT_LANGUAGE = regex.compile(r"<[^<>]*>|\{[^{}]*\}|\S{0,200}[/@%_]\S*|[^\p{L}\p{M}'’]+")


@cache
def identifiable() -> set[str]:
    import py3langid  # slow to load

    return {code for code, _ in py3langid.rank("a")}


def can_be_identified(language: Language) -> bool:
    """Tell whether py3langid knows a language. It knows each only in its usual script."""
    return language.code in identifiable() and language == standard(language.code)


@cache
def letters_of(script: str) -> regex.Pattern[str]:
    return regex.compile("|".join(rf"\p{{{each}}}" for each in SCRIPTS.get(script, script).split()))


def other_language(text: str, language: Language) -> str:
    """Name the language of a text if that is clearly not `language`, or else return nothing."""
    import py3langid

    words = NOT_LANGUAGE.sub(" ", text).split()
    letters = "".join(words)
    if language.is_private or len(letters.encode()) < FEWEST_LETTERS:
        return ""
    is_own_script = len(letters_of(str(language.script)).findall(letters)) >= OWN_LETTERS * len(letters)
    if is_own_script and not can_be_identified(language):
        return ""
    scores = dict(py3langid.rank(" ".join(words)))
    best = max(scores, key=scores.__getitem__)
    own = next((each for each in NEIGHBOURS if language.code in each), {language.code})
    if not is_own_script:
        return "another script" if best in own else langcodes.Language.get(best).display_name()
    lead = scores[best] - max(scores[code] for code in own & scores.keys())
    return langcodes.Language.get(best).display_name() if lead > CERTAINTY else ""
