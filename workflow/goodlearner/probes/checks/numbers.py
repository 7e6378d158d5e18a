"""Checks that the numbers, dates and times of a source keep their values, however the target writes them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal

import regex

from goodlearner.core.descriptions.languages import Language
from goodlearner.probes.checks.line import Line, quoted
from goodlearner.probes.checks.locales import ERAS, any_way, date_orders, decimal_marks, plain, scale_at
from goodlearner.probes.checks.markup import without_markup

DIGIT = regex.compile(r"\d")
DIGITS = regex.compile(r"\d{1,40}(?:(?:[.,']| (?=\d{3}(?!\d)))\d{1,40}){0,20}")
PERSIAN_DIGITS = regex.compile(r"\d{1,40}(?:[.,/]\d{1,40}){0,20}")
DATE = regex.compile(r"(?<![\d./-])(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{1,4})(?![./-]?\d)")
TIME = regex.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?![:\d])")
SIGN = regex.compile(r"(?<![\w)%-] ?)[-−]$|(?<=\p{L} )[-−]$")
MINUS = regex.compile(r"[-−–]|min[ou]s|moins|meno|negat|below|минус|零下|负|マイナス", regex.IGNORECASE)
# Translators convert these, so their numbers may rightly change.
IMPERIAL_UNIT = regex.compile(
    r"(?: ?(?:to|or|and|by|x|[-–/]) ?[\d.,]+)?"  # the rest of a range
    r"(?:[ -]?(?:square |sq\.? ?)?(?:miles?|mph|f[eo][eo]t|ft|inch(?:es)?|yards?|acres?|pounds?|lbs?"
    r"""|ounces?|oz|gallons?|pints?|stone|degrees?|°? ?F)\b|['"″′])"""
)
SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}  # as in $3.6bn


@dataclass(frozen=True)
class Number:
    written: str
    values: frozenset[Decimal]  # more than one where a mark may part either thousands or a fraction
    scale: int = 1  # of a word such as "million" after it
    is_negative: bool = False
    after: str = ""  # the start of the text that follows

    @property
    def amounts(self) -> set[Decimal]:
        suffix = re.match(r"[a-z]*", self.after.lower())
        scales = {self.scale, SHORT_SCALES.get(suffix[0] if suffix else "", self.scale)}
        return {value * scale for value in self.values for scale in scales}

    @property
    def is_imperial(self) -> bool:
        return bool(IMPERIAL_UNIT.match(self.after))

    @property
    def may_be_a_word(self) -> bool:
        """Whether a translator might spell it out, as one would 3, 20, 5,000 or the 1980s."""
        is_decade = bool(re.match(r"'?s\b", self.after))
        return is_decade or any(each % 1 == 0 and len(f"{each:.0f}".strip("0")) <= 2 for each in self.values)


def readings(written: str, marks: str) -> frozenset[Decimal]:
    """Return the values that some digits have if one of `marks` is the decimal mark."""
    found = set()
    for mark in marks:
        whole, _, fraction = written.partition(mark)
        is_whole = re.fullmatch(r"\d+( 000)*|\d{1,3}(?=(\D))(?:\2\d{2,3})*\2\d{3}", whole)
        if is_whole and (fraction.isdigit() or whole == written):
            found.add(Decimal(re.sub(r"\D", "", whole) + "." + (fraction or "0")))
    return frozenset(found)


def numbers_in(text: str, language: Language, marks: str) -> Iterator[Number]:
    """Yield the numbers of a text. Digits that are no one number, such as 1.2.3, count part by part."""
    for found in (PERSIAN_DIGITS if "/" in marks else DIGITS).finditer(text):
        scale, end = scale_at(text, found.end(), language)
        is_negative = bool(SIGN.search(text[max(0, found.start() - 3) : found.start()]))
        values = readings(found[0], marks) or readings(found[0], ".,")
        if values:
            yield Number(found[0], values, scale, is_negative, text[end : end + 24])
        else:
            parts = re.findall(r"\d+", found[0])
            yield from (Number(part, frozenset([Decimal(part)])) for part in parts)


def other_readings(found: list[Number]) -> Iterator[Decimal]:
    """Yield what else an output's numbers may mean: 123万4567 as one number, or 5 100 and 10.30 as two."""
    total = Decimal(0)
    for number in found:
        if total:
            yield total + max(number.amounts)
        total = total + max(number.amounts) if number.scale > 1 and number.after[:1].isdigit() else Decimal(0)
        if re.fullmatch(r"\d+(?: [1-9]\d+)+|\d\d?[.,]\d\d?", number.written):
            yield from map(Decimal, re.findall(r"\d+", number.written))


def is_same(expected: Number, found: Number, line: Line) -> bool:
    if expected.is_negative != found.is_negative:
        unsigned = line.output if expected.is_negative else line.source
        if not MINUS.search(unsigned):
            return False
    if expected.amounts & found.amounts:
        return True
    if expected.values & found.values:
        # One side may abbreviate its scale, as in 5m or 5 Mio., or state it once for a range.
        return found.scale == 1 or (expected.scale == 1 and bool(re.match(r"\W?\w", expected.after)))
    return any(is_respelled(one, other, line) for one in expected.values for other in found.values)


def is_respelled(expected: Decimal, found: Decimal, line: Line) -> bool:
    """Tell whether two values are one hour on both clocks, or one year in short or in another era."""
    short, long = sorted([expected, found])
    if long == short + 12 and 0 < short < 13:
        return bool(re.search(r"(?i)\d ?p\.?m\b|o.clock|night|evening|afternoon", f"{line[0]} {line[1]}"))
    is_year = 1900 <= expected < 2100
    in_other_era = is_year and found == expected + ERAS.get(line.languages[1].code, 0)
    return in_other_era or (1900 <= long < 2100 and long % 100 == short)


def dates_and_times(source: str, language: Language) -> Iterator[tuple[str, list[date | time]]]:
    """Yield each date and time that a source writes in digits, with the values that it may have."""
    for found in DATE.finditer(source):
        values: list[date | time] = []
        for order in date_orders(language):
            parts = dict(zip(order, found.group(1, 3, 4), strict=False))
            with suppress(ValueError, KeyError):
                if len(parts["y"]) == 4:
                    values.append(date(int(parts["y"]), int(parts["M"]), int(parts["d"])))
        if values:
            yield found[0], values
    for found in TIME.finditer(source):
        if int(found[2]) % 15:  # a round time may be put in words
            yield found[0], [time(int(found[1]), int(found[2]))]


def is_a_time_in(output: str, number: Number) -> bool:
    """Tell whether a number such as 1.30 or 0430 is a time that the output writes in another way."""
    if not (parts := re.fullmatch(r"([01]?\d|2[0-3])[.,]?([0-5]\d)", number.written)):
        return False
    hours = f"{int(parts[1])}|{int(parts[1]) + 12}"
    return bool(re.search(rf"(?<!\d)0?(?:{hours})(?:[:.]| ?[h点時] ?){parts[2]}(?!\d)", output))


@dataclass(frozen=True)
class Matching:
    """How the numbers of a source have come through."""

    lost: list[str]  # as the source writes them
    unexplained: list[str]  # the output's numbers that the source does not have
    order: list[int]  # for each number that stands once on both sides, its place in the output


def matching(line: Line) -> Matching:
    source, output = (plain(without_markup(text)) for text in line[:2])
    lost = []
    for written, values in list(dates_and_times(source, line.languages[0])):
        source = source.replace(written, " ")
        kept = (any_way(value, line.languages).search(output) for value in values)
        if found_text := written if written in output else next((each[0] for each in kept if each), ""):
            output = output.replace(found_text, " ", 1)
        else:
            lost.append(written)
    source_marks, target_marks = map(decimal_marks, line.languages)
    found = list(numbers_in(output, line.languages[1], source_marks + target_marks))
    expected = list(numbers_in(re.sub(r"(?<=\d):[0134][05]\b", "", source), line.languages[0], source_marks))
    places = [[at for at, each in enumerate(found) if is_same(number, each, line)] for number in expected]
    others = set(other_readings(found))
    strays = [each for at, each in enumerate(found) if not any(at in own for own in places)]
    unexplained, is_converted = [each.written for each in strays], any(each.is_imperial for each in strays)
    for number, own in zip(expected, places, strict=True):
        if (
            own
            or is_converted
            or number.is_imperial
            or number.amounts & others
            or is_a_time_in(output, number)
        ):
            continue
        if unexplained or not number.may_be_a_word:
            lost.append(number.written)
    return Matching(lost, unexplained, [own[0] for own in places if len(own) == 1 and places.count(own) == 1])


def changed_numbers(line: Line) -> str:
    if not DIGIT.search(line.source) or not (found := matching(line)).lost:
        return ""
    instead = f", and has {quoted(found.unexplained)}" if found.unexplained else ""
    return f"it lacks {quoted(found.lost)}{instead}"


def reorders_numbers(line: Line) -> bool | None:
    """Tell whether an output has its source's numbers in another order, or return None if it has not two."""
    order = matching(line).order if len(DIGIT.findall(line.source)) > 1 else []
    return order != sorted(order) if len(order) > 1 else None
