"""Reads XLIFF 1.2 and 2, and the dialects of Trados and memoQ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from goodlearner.core.descriptions.sources import File
from goodlearner.core.lines import tidy
from goodlearner.data.read.inline_codes import attributes_of, tag_of, text_of
from goodlearner.data.read.language_names import places_of
from goodlearner.data.read.localisation import Row, refuse_keys, sides_for
from goodlearner.data.read.markup import children, units

UNFINISHED = ("new", "initial", "needs-")  # how such a state begins
FINISHED = ("translated", "reviewed", "final", "signed-off")
SUGGESTED = ("fuzzy-match", "mt-suggestion", "tm-suggestion", "leveraged-mt", "rejected-")  # state qualifiers
FINISHED_IN_TRADOS = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
UNFINISHED_IN_MEMOQ = (
    "NotStarted",
    "PreTranslated",
    "MachineTranslated",
    "AssembledFromFragments",
    "Rejected",
)
SAMPLED_SOURCES = 1000  # that tell whether they are keys


class Segment(NamedTuple):
    name: tuple[str, str | None]  # of its unit, and its own number there
    source: str
    target: str  # empty unless it is finished
    languages: tuple[str, str]  # as the file names them, if it does


def child(element: Element, tag: str) -> Element:
    """Return a direct child, and so no suggestion of a translation memory. If there is none, it is empty."""
    return next((each for each in element if tag_of(each) == tag), Element(tag))


def is_finished(holder: Element) -> bool:
    """Tell whether the target of a 1.2 unit or a 2.0 segment is a finished translation of its
    present source.
    """
    marks = attributes_of(holder) | attributes_of(child(holder, "target"))
    state = marks.get("state", "")
    if state.startswith(UNFINISHED) or marks.get("status") in UNFINISHED_IN_MEMOQ:
        return False
    return state in FINISHED or not marks.get("state-qualifier", "").startswith(SUGGESTED)


def sentences_in(element: Element) -> dict[str | None, Element]:
    return {each.get("mid"): each for each in children(element, "mrk") if each.get("mtype") == "seg"}


def pairs_in_version_1(unit: Element) -> Iterator[tuple[str | None, str, str]]:
    """Yield the number, source and target of each sentence of an XLIFF 1.2 unit, which may be cut into
    several.
    """
    target = child(unit, "target") if is_finished(unit) else Element("target")
    sources, targets = sentences_in(child(unit, "seg-source")), sentences_in(target)
    if not (sources and targets):
        yield None, text_of(child(unit, "source")), text_of(target)
        return
    drafts = {
        each.get("id") for each in child(unit, "seg-defs") if each.get("conf") not in FINISHED_IN_TRADOS
    }
    for number, source in sources.items():
        is_translated = number in targets and number not in drafts
        yield number, text_of(source), text_of(targets[number]) if is_translated else ""


def pairs_in_version_2(unit: Element) -> Iterator[tuple[str | None, str, str]]:
    originals = {each.get("id", ""): each.text or "" for each in child(unit, "originalData")}
    for number, segment in enumerate(each for each in unit if tag_of(each) == "segment"):
        source, target = (text_of(child(segment, side), originals) for side in ("source", "target"))
        yield str(number), source, target if is_finished(segment) else ""


def segments(file: File) -> Iterator[Segment]:
    for unit, inherited in units(file, ("trans-unit", "unit")):
        if (inherited | unit.attrib).get("translate") == "no":
            continue
        languages = (
            inherited.get("source-language") or inherited.get("srcLang", ""),
            inherited.get("target-language") or inherited.get("trgLang", ""),
        )
        name = unit.get("resname") or unit.get("name") or unit.get("id", "")
        pairs = pairs_in_version_2(unit) if tag_of(unit) == "unit" else pairs_in_version_1(unit)
        for number, source, target in pairs:
            yield Segment((name, number), tidy(source), tidy(target), languages)


def bilingual_rows(file: File, languages: tuple[str, ...]) -> Iterator[Row]:
    sources: list[str] = []
    for segment in segments(file):
        sides = sides_for(file, languages, *segment.languages)
        if 0 in sides and len(sources) < SAMPLED_SOURCES:
            sources.append(segment.source)
        yield tuple((segment.source, segment.target)[side] for side in sides)
    refuse_keys(file, sources)


class OneLanguage:
    """An XLIFF file that is read for only one of its languages, to be joined with another."""

    def __init__(self, file: File, language: str) -> None:
        self.segments = list(segments(file))
        named = self.segments[0].languages if self.segments else ("", "")
        self.source_language = named[0]
        # A file from English into English has its keys as sources, and its text as targets.
        is_into_itself = named[0] == named[1] or not named[1]
        (side,) = sides_for(file, (language,), *named)
        self.reads_targets = bool(side) or (is_into_itself and any(each.target for each in self.segments))
        if not self.reads_targets:
            refuse_keys(file, [each.source for each in self.segments])
        self.by_both = {(each.name, each.source): each for each in self.segments}
        sources, names = (Counter(getattr(each, key) for each in self.segments) for key in ("source", "name"))
        self.by_source = {each.source: each for each in self.segments if sources[each.source] == 1}
        self.by_name = {each.name: each for each in self.segments if names[each.name] == 1}

    def text(self, segment: Segment | None) -> str:
        if segment is None:
            return ""
        return segment.target if self.reads_targets else segment.source

    def counterpart(self, other: Segment) -> Segment | None:
        """Find another file's segment. Under one id, another source means that one file is out of date."""
        if not places_of(other.languages[0], [self.source_language]):  # each file is in its own language
            return self.by_name.get(other.name)
        return self.by_both.get((other.name, other.source)) or self.by_source.get(other.source)


def joined_rows(files: Sequence[File], languages: tuple[str, ...]) -> Iterator[Row]:
    """Join a file for each language, and any further references, by their keys and whatever their order."""
    first, *others = map(OneLanguage, files, [*languages, *languages[-1:] * len(files)])
    for segment in first.segments:
        yield first.text(segment), *(each.text(each.counterpart(segment)) for each in others)
