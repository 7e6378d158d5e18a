"""The files in which translators keep their work: gettext's PO, and XLIFF 1.2 and 2.

A translation that is missing or marked as unfinished gives an empty side, so its pair is dropped and counted.
"""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

import polib

from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import UserError
from goodlearner.core.lines import tidy
from goodlearner.data.read.language_names import places_of
from goodlearner.data.read.markup import children, tag_of, text_of, units
from goodlearner.data.read.opening import label, raw_lines

Row = tuple[str, ...]
UNFINISHED = ("new", "needs-translation", "initial")  # XLIFF's states


def sides_for(file: File, languages: tuple[str, ...], source: str, target: str) -> list[int]:
    """For each language, 0 if it is the file's source and 1 if its target. A file may leave them unnamed."""
    is_target = [bool(places_of(each, [target])) for each in languages]
    is_source = [bool(places_of(each, [source])) for each in languages]
    if len(languages) == 1 and (is_target[0] or is_source[0] or not target):
        return [0 if is_source[0] else 1]
    for sides in ([0, 1], [1, 0]) if len(languages) == 2 else ():
        if (is_source[sides[0]] or not source) and (is_target[sides[1]] or not target):
            return sides
    named = f"from `{source}` into `{target}`" if source else f"into `{target}`"
    raise UserError(f"{label(file)} translates {named}, which does not fit `languages`, {list(languages)}")


def catalogue(file: File) -> polib.POFile:
    try:
        return polib.pofile("\n".join(raw_lines(file)) + "\n")
    except OSError as error:
        raise UserError(f"{label(file)} is not a whole PO file: {error}") from None


def messages(entries: polib.POFile) -> dict[tuple[str | None, str], str]:
    """By their context and id. Of a plural with more than two forms, no single one translates the English."""
    found = {}
    for entry in (entry for entry in entries if not entry.obsolete):
        forms = [""] if entry.fuzzy else list(entry.msgstr_plural.values()) or [entry.msgstr]
        found[entry.msgctxt, entry.msgid] = forms[0]
        if len(forms) == 2:
            found[entry.msgctxt, entry.msgid_plural] = forms[1]
    return found


def po_rows(files: Sequence[File], languages: tuple[str, ...]) -> Iterator[Row]:
    """One file has the other language in its ids. Several are joined by their ids, whatever their order."""
    catalogues = list(map(catalogue, files))
    named, (first, *others) = (
        [each.metadata.get("Language", "") for each in catalogues],
        map(messages, catalogues),
    )
    if not others:
        sides = sides_for(files[0], languages, "", named[0])
        return (tuple(tidy((key[1], text)[side]) for side in sides) for key, text in first.items())
    for file, language, own in zip(files, languages, named, strict=False):
        sides_for(file, (language,), "", own)
    if not any(first.values()):  # the source language's own catalogue often repeats nothing
        first = {key: key[1] for key in first}
    return (tuple(tidy(each.get(key, "")) for each in (first, *others)) for key in first)


def child(element: Element, tag: str) -> Element:
    """A direct one, and so no suggestion of a translation memory. If there is none, it is empty."""
    return next((each for each in element if tag_of(each) == tag), Element(tag))


def segments(element: Element) -> dict[str | None, Element]:
    return {each.get("mid"): each for each in children(element, "mrk") if each.get("mtype") == "seg"}


def pairs_in(unit: Element) -> Iterator[Row]:
    """A unit of XLIFF 1.2 may be cut into sentences, which are then paired by their numbers."""
    target = child(unit, "target")
    if unit.get("state", target.get("state")) in UNFINISHED:
        target = Element("target")
    sources, targets = segments(child(unit, "seg-source")), segments(target)
    pairs = [(each, targets.get(key, Element("mrk"))) for key, each in sources.items() if targets]
    for pair in pairs or [(child(unit, "source"), target)]:
        yield tuple(tidy(text_of(each)) for each in pair)


def xliff_rows(file: File, languages: tuple[str, ...]) -> Iterator[Row]:
    for unit, inherited in units(file, ("trans-unit", "segment")):
        if (inherited | unit.attrib).get("translate") != "no":
            source = inherited.get("source-language") or inherited.get("srcLang", "")
            target = inherited.get("target-language") or inherited.get("trgLang", "")
            sides = sides_for(file, languages, source, target)
            yield from (tuple(pair[side] for side in sides) for pair in pairs_in(unit))
