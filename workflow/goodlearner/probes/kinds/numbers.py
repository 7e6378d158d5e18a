"""Whether a number keeps its value. Each language's ways to write one come from Unicode's CLDR."""

import random
import unicodedata
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from functools import cache, lru_cache

import regex
from babel import Locale, UnknownLocaleError, dates, localedata, numbers

from goodlearner.core.descriptions.languages import Language
from goodlearner.probes.kinds.copying import Keeping, with_aside
from goodlearner.probes.kinds.names import stands_in
from goodlearner.probes.material import Trial

Value = Decimal | date | time
MYRIADS = {"zh": "万萬", "ja": "万", "ko": "만"}
BEGINS, ENDS = r"(?<!\d[.,']?)", r"(?![.,']?\d)"
GAP = r"\D{1,8}"  # between the parts of a date


@cache
def locales_of(language: Language) -> list[Locale]:
    """Its usual locale first, and then those of its regions."""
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
    return " " if character.isspace() else {"’": "'", "٫": ".", "٬": ","}.get(character, character)


def plain(text: str) -> str:
    """With ASCII's digits, spaces and apostrophes."""
    return text if text.isascii() else "".join(map(plain_character, text))


def written(value: Value, locale: Locale, is_grouped: bool) -> str:
    if isinstance(value, time):
        return f"{value:%H:%M}"
    if isinstance(value, date):
        return dates.format_date(value, regex.sub("y+", "y", locale.date_formats["short"].pattern), locale)
    return numbers.format_decimal(value, locale=locale, group_separator=is_grouped)


@cache
def number_styles(language: Language) -> list[Locale]:
    """One locale for each of its ways to write a number. Few regions differ in that, so the usual ones do."""
    usual, *regional = locales_of(language)
    point = numbers.get_decimal_symbol(usual)
    # Were both marks allowed for either job, 1.234,5 and 1,234.5 could pass for each other's misreading.
    fitting = [each for each in regional if numbers.get_group_symbol(each) != point]
    return list({written(Decimal("1234567.5"), each, True): each for each in [usual, *fitting]}.values())


def number_patterns(value: Decimal, language: Language) -> Iterator[str]:
    for locale in number_styles(language):
        grouped, separator = plain(written(value, locale, True)), plain(numbers.get_group_symbol(locale))
        yield from map(
            regex.escape, {grouped, grouped.replace(separator, " "), grouped.replace(separator, "")}
        )
    if language.code in MYRIADS and value >= 10_000:
        myriad, (many, rest) = f"[{MYRIADS[language.code]}] ?", divmod(value, 10_000)
        yield f"{many}{myriad}0*{regex.escape(str(rest))}"
        yield regex.escape(str(value / 10_000)) + myriad


@cache
def date_orders(language: Language) -> set[str]:
    """Such as "dMy"."""
    patterns = (
        locale.date_formats[each].pattern for locale in locales_of(language) for each in ("short", "long")
    )
    fields = (regex.findall("[dMy]", regex.sub("'[^']*'", "", pattern)) for pattern in patterns)
    return {"".join(dict.fromkeys(each)) for each in fields} | {"yMd"}


def date_patterns(value: date, language: Language) -> Iterator[str]:
    locale = locales_of(language)[0]
    names = {
        dates.get_month_names(width, context, locale)[value.month]
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
    }
    month = "|".join(
        [f"0?{value.month}", *(rf"{regex.escape(plain(name).rstrip('.'))}\p{{L}}*" for name in names)]
    )
    parts = {"d": str(value.day), "M": f"(?:{month})", "y": f"(?:{value.year}|{value:%y})"}
    return (GAP.join(parts[each] for each in order) for order in date_orders(language))


def time_patterns(value: time, language: Language) -> Iterator[str]:
    """On a clock of 12 hours, it must still be the afternoon."""
    minutes = rf"(?:[:.]| ?\p{{L}}{{1,6}} ?){value:%M}"
    yield f"{value.hour}{minutes}"
    names = dates.get_period_names("abbreviated", "format", locales_of(language)[0])
    later = [plain(name) for period, name in names.items() if regex.match("pm|afternoon|evening", period)]
    afternoon = "(?:{})".format("|".join([r"p\.? ?m", *map(regex.escape, later)]))
    yield rf"{afternoon} ?0?{value.hour - 12}{minutes}|0?{value.hour - 12}{minutes}\D{{0,8}}{afternoon}"


def patterns_of(value: Value, language: Language) -> Iterator[str]:
    if isinstance(value, time):
        return time_patterns(value, language)
    return date_patterns(value, language) if isinstance(value, date) else number_patterns(value, language)


@lru_cache(maxsize=1024)
def any_way(value: Value, languages: tuple[Language, ...]) -> regex.Pattern[str]:
    ways = "|".join(each for language in languages for each in patterns_of(value, language))
    return regex.compile(f"{BEGINS}(?:{ways}){ENDS}", regex.IGNORECASE)


def drawn(level: str, generator: random.Random) -> Value:
    """A day is over 12, so that it cannot be taken for a month. No fraction ends in a zero."""
    fraction = Decimal(10 * generator.randrange(10) + generator.randrange(1, 10)) / 100
    values: dict[str, Value] = {
        "integer": Decimal(generator.randrange(3000, 10_000)),
        "decimal": generator.randrange(13, 1000) + fraction,
        "grouped": generator.randrange(1_000_000, 10_000_000) + generator.choice([Decimal(0), fraction]),
        "date": date(generator.randrange(2032, 2040), generator.randint(1, 12), generator.randint(13, 28)),
        "time": time(
            generator.randint(13, 20), generator.choice([each for each in range(11, 59) if each % 5])
        ),
    }
    return values[level]


class Numbers(Keeping):
    title = "Numbers"
    nouns = {
        "integer": "whole numbers",
        "decimal": "decimals",
        "grouped": "numbers with groups of digits",
        "date": "dates",
        "time": "times",
    }

    def planted(self, level: str, trial: Trial, generator: random.Random) -> Trial:
        value = drawn(level, generator)
        text = plain(written(value, locales_of(self.test_set.languages[0])[0], level == "grouped"))
        return Trial(with_aside(trial.text, text), trial.lines, text, value)

    def is_kept(self, trial: Trial, output: str) -> bool:
        if stands_in(plain(output), trial.planted, f"{BEGINS}$", ENDS):  # as most do, and patterns are slow
            return True
        return bool(any_way(trial.value, self.test_set.languages).search(plain(output)))
