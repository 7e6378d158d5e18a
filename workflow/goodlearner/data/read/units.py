"""Reads a translator's file for checking: every unit with its line, finished or not, and with its markup."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import polib

from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import UserError
from goodlearner.core.lines import tidy
from goodlearner.data.read import markup, po
from goodlearner.data.read.inline_codes import CODES, is_deleted, tag_of
from goodlearner.data.read.language_names import places_of
from goodlearner.data.read.localisation import refuse_keys, sides_for
from goodlearner.data.read.opening import label, raw_lines
from goodlearner.data.read.xliff import child

Languages = tuple[str, str]
LONE_CODES, PAIRED_CODES = {*CODES, "bx", "ex", "sc", "ec"}, {"g", "pc", "hi"}
COUNT = re.compile(r"%(?:\(\w+\)|\d\$)?['Lhlz]*[diun]\b|%\((?:count|num\w*|n)\)s|\{(?:count|num\w*|n|0)?\}")
TRIED_COUNTS = range(200)


class Unit(NamedTuple):
    line: int
    source: str
    target: str


def check_direction(file: File, languages: Languages, source: str, target: str) -> None:
    if sides_for(file, languages, source, target) != [0, 1]:
        raise UserError(f"{label(file)} translates into `{target}`. Give `--languages` in the other order.")


def source_of_a_form(entry: polib.POEntry, counts: list[int], translation: str) -> str:
    """Return the text that a plural form translates, from the counts that it serves.

    A form for a single count may spell that out, or name it where English does not.
    """
    if len(counts) != 1:
        return str(entry.msgid_plural)
    source = str(entry.msgid if counts == [1] else entry.msgid_plural)
    if COUNT.search(translation):
        return source if COUNT.search(source) else str(entry.msgid_plural)
    return COUNT.sub("one" if counts == [1] else "", source, count=1)


def po_units(file: File, languages: Languages) -> Iterator[Unit]:
    catalogue = po.catalogue(file)
    check_direction(file, languages, "", catalogue.metadata.get("Language", ""))
    form_for = po.plural_rule(catalogue, languages[1])
    entries = [entry for entry in catalogue if not entry.obsolete]
    lines = enumerate(raw_lines(po.with_own_charset(file)), 1)
    starts = [number for number, line in lines if re.match(r'\s*msgid[\s"]', line)]
    for line, entry in zip(starts[len(starts) - len(entries) :], entries, strict=True):  # after the header
        if not entry.msgid_plural:
            yield Unit(line, entry.msgid, entry.msgstr)
            continue
        for form in sorted({*entry.msgstr_plural, *map(form_for, TRIED_COUNTS)}):
            counts, text = [n for n in TRIED_COUNTS if form_for(n) == form], entry.msgstr_plural.get(form, "")
            yield Unit(line, source_of_a_form(entry, counts, text), text)


def with_tags(element: Element) -> str:
    """Return a segment's text, with each inline code as a tag that names it."""
    if is_deleted(element):
        return ""
    tag, name = tag_of(element), element.get("id") or element.get("startRef") or element.get("x") or ""
    if tag in LONE_CODES:
        return f'<{tag} id="{name}"/>'
    inner = (element.text or "") + "".join(with_tags(each) + (each.tail or "") for each in element)
    return f'<{tag} id="{name}">{inner}</{tag}>' if tag in PAIRED_CODES else inner


def xliff_units(file: File, languages: Languages) -> Iterator[Unit]:
    for unit, inherited in markup.units(file, ("trans-unit", "unit"), numbered=True):
        if (inherited | unit.attrib).get("translate") == "no":
            continue
        source = inherited.get("source-language") or inherited.get("srcLang", "")
        check_direction(
            file, languages, source, inherited.get("target-language") or inherited.get("trgLang", "")
        )
        holders = [each for each in unit if tag_of(each) == "segment"] if tag_of(unit) == "unit" else [unit]
        for holder in holders:
            yield Unit(
                int(unit.attrib[markup.LINE]),
                *(with_tags(child(holder, side)) for side in ("source", "target")),
            )


def tmx_units(file: File, languages: Languages) -> Iterator[Unit]:
    seen: set[str] = set()
    for unit, _ in markup.units(file, ("tu",), numbered=True):
        source, target = markup.tmx_row(file, unit, languages, seen, with_tags)
        yield Unit(int(unit.attrib[markup.LINE]), source, target)
    if seen and (lacking := [each for each in languages if not places_of(each, sorted(seen))]):
        raise markup.lacks(file, lacking[0], seen)


READERS = {"po": po_units, "xliff": xliff_units, "xml": tmx_units}  # by format


def read_units(file: File, format: str, languages: Languages) -> list[Unit]:
    """Read the units that have a source. One without a translation has an empty target."""
    found = (
        Unit(line, tidy(source), tidy(target)) for line, source, target in READERS[format](file, languages)
    )
    if not (units := [each for each in found if each.source]):
        raise UserError(f"{label(file)} has no translation units")
    refuse_keys(file, [each.source for each in units])
    return units
