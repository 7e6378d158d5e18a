"""Tells whether a sentence has a word of negation, in the languages that have plain ones."""

import regex

from goodlearner.core.descriptions.languages import Language

WORDS = {
    "en": r"not|no|never|\w+n['’]t|cannot",
    "de": r"nicht|kein\w*|nie|niemals",
    "nl": r"niet|geen|nooit",
    "sv": r"inte|inge[nt]|inga|aldrig",
    "fr": r"ne|n(?=['’])|non|pas",
    "es": r"no|nunca|ningun\w*|ningún",
    "it": r"non|mai|nessun\w*",
    "pt": r"não|nunca|nenhum\w*",
    "cs": r"ne\w*",  # a prefix
    "pl": r"nie\w*",
    "ru": r"не\w*",
    "uk": r"не\w*",
}
PATTERNS = {code: regex.compile(rf"\b(?:{words})\b", regex.IGNORECASE) for code, words in WORDS.items()}
PREFIXED = ("cs", "pl", "ru", "uk")  # whose patterns match other words too, and so cannot prove a negation


def is_negated(text: str, language: Language) -> bool:
    return language.code in PATTERNS and language.code not in PREFIXED and not lacks_negation(text, language)


def lacks_negation(text: str, language: Language) -> bool:
    return language.code in PATTERNS and not PATTERNS[language.code].search(text)
