"""How each language writes numbers, dates and times, from Unicode's CLDR."""

import unicodedata
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from functools import cache, lru_cache

import regex
from babel import Locale, UnknownLocaleError, dates, localedata, numbers

from goodlearner.core.descriptions.languages import Language

Value = Decimal | date | time
BEGINS, ENDS = r"(?<!\d[.,']?)", r"(?![.,']?\d)"
GAP = r"\D{1,10}"  # between the parts of a date
ERAS = {"th": 543, "lo": 543, "km": 543, "zh": -1911}  # the Buddhist and the Minguo year, less ours


@cache
def locales_of(language: Language) -> list[Locale]:
    """Return a language's usual locale, and then those of its regions."""
    try:
        usual = Locale.parse(language.code)
    except (UnknownLocaleError, ValueError):
        return [Locale("en")]
    regional = (each for each in localedata.locale_identifiers() if each.startswith(f"{usual.language}_"))
    return [usual, *map(Locale.parse, sorted(regional))]


@cache
def plain_character(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    if unicodedata.category(character) == "Cf":  # such as the marks of a writing direction
        return ""
    if "\uff00" <= character <= "\uff5e":  # full-width signs
        return unicodedata.normalize("NFKC", character)
    return " " if character.isspace() else {"’": "'", "٫": ".", "٬": ","}.get(character, character)


def plain(text: str) -> str:
    """Return a text with ASCII's digits, spaces and separators in place of any others."""
    return text if text.isascii() else "".join(map(plain_character, text))


def written(value: Value, locale: Locale, is_grouped: bool) -> str:
    if isinstance(value, time):
        return f"{value:%H:%M}"
    if isinstance(value, date):
        return dates.format_date(value, regex.sub("y+", "y", locale.date_formats["short"].pattern), locale)
    return numbers.format_decimal(value, locale=locale, group_separator=is_grouped)


@cache
def decimal_marks(language: Language) -> str:
    """Return the marks that may begin a fraction in a language."""
    usual = plain(numbers.get_decimal_symbol(locales_of(language)[0]))
    return f"{usual}/" if language.code == "fa" else usual


@cache
def scale_words(language: Language) -> dict[str, int]:
    """Return a language's words for thousands, millions and so on, with their values."""
    found = {"萬": 10**4, "億": 10**8} if language.code == "zh" else {}
    for by_size in locales_of(language)[0].compact_decimal_formats.get("long", {}).values():
        for size, pattern in by_size.items():
            if parts := regex.fullmatch(r"(0+)\s*(\p{L}[\p{L}\p{M}\s]*)", plain(pattern.pattern)):
                found[parts[2].lower()] = int(size) // 10 ** (len(parts[1]) - 1)
    return found


@cache
def scale_pattern(language: Language) -> regex.Pattern[str]:
    """Return a pattern for a word of `scale_words` in any case form. Its group is the word's index there."""
    words = list(scale_words(language))

    def forms(word: str) -> str:
        if len(word) <= 2:  # an ideograph
            return word
        return regex.escape(word[:-1]) if len(word) > 6 else rf"{regex.escape(word)}(?=\p{{L}}{{0,3}}\b)"

    longest_first = sorted(range(len(words)), key=lambda index: -len(words[index]))
    choices = "|".join(f"(?P<word{index}>{forms(words[index])})" for index in longest_first)
    return regex.compile(f"[ -]?(?:{choices or '(?!)'})", regex.IGNORECASE)


def scale_at(text: str, start: int, language: Language) -> tuple[int, int]:
    """Return the value of the word for a scale at `start`, or 1 if there is none, and where that ends."""
    if not (found := scale_pattern(language).match(text, start)):
        return 1, start
    return list(scale_words(language).values())[int(str(found.lastgroup).removeprefix("word"))], found.end()


@cache
def date_orders(language: Language) -> set[str]:
    """Return the orders in which a language writes a date's parts, such as "dMy"."""
    patterns = (
        locale.date_formats[each].pattern for locale in locales_of(language) for each in ("short", "long")
    )
    fields = (regex.findall("[dMy]", regex.sub("'[^']*'", "", pattern)) for pattern in patterns)
    return {"".join(dict.fromkeys(each)) for each in fields} | {"yMd"}


@cache
def month_names(month: int, language: Language) -> set[str]:
    """Return a month's names in all of a language's regions, since those of Arabic differ."""
    return {
        plain(dates.get_month_names(width, context, locale)[month]).rstrip(".")
        for locale in locales_of(language)[:30]
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
    }


def date_patterns(value: date, language: Language) -> Iterator[str]:
    names = (rf"{regex.escape(name)}\p{{L}}*" for name in month_names(value.month, language))
    years = f"{value.year}|{value:%y}|{value.year + ERAS.get(language.code, 0)}"
    parts = {"d": f"0?{value.day}", "M": f"(?:0?{value.month}|{'|'.join(names)})", "y": f"(?:{years})"}
    return (GAP.join(parts[each] for each in order) for order in date_orders(language))


def time_patterns(value: time, language: Language) -> Iterator[str]:
    """Yield the patterns for a time. On a clock of 12 hours, an afternoon must still be called one."""
    minutes = rf"(?:[:.]| ?\p{{L}}{{1,6}} ?){value:%M}"
    yield f"0?{value.hour}{minutes}"
    if value.hour <= 12:  # the source may be on a clock of 12 hours
        yield f"0?{(value.hour + 12) % 24}{minutes}"
        return
    names = dates.get_period_names("abbreviated", "format", locales_of(language)[0])
    later = [plain(name) for period, name in names.items() if regex.match("pm|afternoon|evening", period)]
    afternoon = "(?:{})".format("|".join([r"p\.? ?m", *map(regex.escape, later)]))
    yield rf"{afternoon} ?0?{value.hour - 12}{minutes}|0?{value.hour - 12}{minutes}\D{{0,8}}{afternoon}"


@lru_cache(maxsize=1024)
def any_way(value: date | time, languages: tuple[Language, ...]) -> regex.Pattern[str]:
    """Return a pattern for a date or a time in every way that one of the languages writes it."""
    ways = "|".join(
        pattern
        for language in languages
        for pattern in (
            time_patterns(value, language) if isinstance(value, time) else date_patterns(value, language)
        )
    )
    return regex.compile(f"{BEGINS}(?:{ways}){ENDS}", regex.IGNORECASE)
