"""Checks that a glossary's terms get their translations, in any inflected form."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import regex

from goodlearner.core.descriptions.languages import Language
from goodlearner.probes.checks.line import Line
from goodlearner.probes.splitting import UNSPACED

LETTER = r"[\p{L}\p{M}]"
COMPOUNDING = {"de", "nl", "af", "sv", "da", "no", "nb", "nn", "is", "fi", "et", "hu"}
AGGLUTINATIVE = {"fi", "et", "hu", "tr", "az", "kk", "uz", "eu", "ko", "ta", "te", "ml", "kn"}
SLAVIC = {"cs", "sk", "pl", "sl", "hr", "bs", "sr", "ru", "uk", "be"}
# What may be joined to the front of a word without changing which word it is.
PREFIXES = {"de": "ge", "nl": "ge", "ar": "[وف]?(?:[بكل]?ال|لل|[بكل])?", "he": "[והבכלמש]{1,3}"}
GERMAN_PARTICLE = regex.compile(r"^(ab|an|auf|aus|ein|mit|nach|vor|zu|zurück|hoch|herunter|hinzu)(?=\w{5})")
# The consonant that a Slavic stem may end in before some endings, as in složka and složce.
SOFTENED = {"k": "cč", "h": "zž", "g": "zž", "к": "цч", "г": "зж"}
VOWELS = "aeiouyаеиоуыяіїєة"
LONGEST_ENDING, LONGEST_AGGLUTINATED = 3, 8  # letters


def folded(text: str) -> str:
    """Return a text without case and without diacritics on Latin letters, which inflection may change."""
    decomposed = unicodedata.normalize("NFD", text.casefold())
    return unicodedata.normalize("NFC", regex.sub(r"(?<=[a-z])\p{Mn}+", "", decomposed))


def stems_of(word: str, code: str) -> Iterator[str]:
    """Yield the shortened forms of a folded word to which an ending may be added."""
    if len(word) >= 5 and word[-1] in f"{VOWELS}йь":
        yield word[:-1]
    if len(word) >= 6:  # the ending of an infinitive or of an adjective
        yield regex.sub(r"(?:e?n|[aei]r|[aei]re|[aei]t|ть|[ыио]й|us|um)$", "", word)
    if code in SLAVIC and len(word) >= 4:
        yield regex.sub(r"[eeоo](?=[^aeiouy]$)", "", word)  # a fleeting vowel, as in účet and účtu
        stem = word.rstrip(VOWELS)
        yield from (folded(stem[:-1] + soft) for soft in SOFTENED.get(stem[-1:], ""))


def forms_pattern(word: str, code: str) -> str:
    """Return a pattern for the forms of one word of a term, in folded text."""
    base, longest = folded(word), LONGEST_AGGLUTINATED if code in AGGLUTINATIVE else LONGEST_ENDING
    stems = "|".join(map(regex.escape, {*stems_of(base, code)} - {base})) or "(?!)"
    if code == "de" and word.islower() and (particle := GERMAN_PARTICLE.match(base)):
        stems += (
            f"|{particle[0]}(?:ge|zu){regex.escape(base[particle.end() :].removesuffix('n').rstrip('e'))}"
        )
    prefix = f"(?:{PREFIXES[code]})?" if code in PREFIXES else ""
    forms = rf"{prefix}(?:{regex.escape(base)}{LETTER}{{0,{longest}}}|(?:{stems}){LETTER}{{1,{longest}}})"
    # In German only a noun joins into compounds. Elsewhere a short first part may be a negation.
    if code in COMPOUNDING and len(base) >= 5 and (code != "de" or word[0].isupper()):
        forms += rf"|(?:{LETTER}{{3,}})?{regex.escape(base)}{LETTER}*"
    return f"(?:{forms})"


@cache
def translation_pattern(translation: str, language: Language) -> regex.Pattern[str]:
    if UNSPACED.search(translation):
        return regex.compile(regex.escape(folded(translation)))
    words = (forms_pattern(word, language.code) for word in regex.split(r"[\s-]+", translation) if word)
    return regex.compile(rf"(?<!{LETTER})" + r"[\s-]*".join(words) + rf"(?!{LETTER})")


def has_translation(output: str, translations: Sequence[str], language: Language) -> bool:
    text = folded(output)
    return any(translation_pattern(each, language).search(text) for each in translations)


class Glossary:
    """Terms of the source language, each with the translations that are right for it."""

    def __init__(self, translations: Mapping[str, str | Sequence[str]]) -> None:
        self.translations = {
            term: (own,) if isinstance(own, str) else tuple(own) for term, own in translations.items()
        }
        # An acronym keeps its case, or IT would be found in "about it".
        self.by_form = {term if term.isupper() else term.casefold(): term for term in self.translations}
        unspaced = [form for form in self.by_form if UNSPACED.search(form)]
        self.pattern = regex.compile(
            r"(?<!\w)(?P<form>\L<acronyms>|(?fi:\L<others>))(?:e?s)?(?!\w)|(?P<form>(?fi:\L<unspaced>))",
            acronyms=[form for form in self.by_form if form.isupper()] or ["\0"],
            others=[form for form in self.by_form if not form.isupper()] or ["\0"],
            unspaced=unspaced or ["\0"],
        )

    def __repr__(self) -> str:
        return f"Glossary({self.translations!r})"

    def terms_in(self, source: str) -> list[str]:
        """Return the terms of a source. One that stands inside a longer term belongs to that."""
        forms = (found["form"] for found in self.pattern.finditer(source))
        return list(dict.fromkeys(self.by_form.get(form) or self.by_form[form.casefold()] for form in forms))

    def wrong_terms(self, line: Line) -> str:
        return "; ".join(
            f"“{term}” should be “{'” or “'.join(self.translations[term])}”"
            for term in self.terms_in(line.source)
            if not has_translation(line.output, self.translations[term], line.languages[1])
        )
