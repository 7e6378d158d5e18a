"""Reads TMX, and the XML of WMT's test sets. No entity is expanded, and nothing is fetched."""

import re
from collections.abc import Callable, Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, iterparse

from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import UserError
from goodlearner.core.lines import MAX_LINE_CHARACTERS, tidy
from goodlearner.data.read.inline_codes import tag_of, text_of
from goodlearner.data.read.language_names import places_of
from goodlearner.data.read.opening import label, opened

Row = tuple[str, ...]
XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
DEEPEST = 100
LINE = "{goodlearner}line"  # the attribute that says where in its file an element begins
# XML forbids these, but word processors write them.
CONTROL = re.compile(rb"&#(?:x0*(?:[0-8bcef]|1[0-9a-f])|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]));", re.IGNORECASE)
UNFINISHED_REFERENCE = re.compile(rb"&(#\w{0,8})?$")


class Watched:
    """An XML stream that refuses a segment longer than a line may be, and blanks forbidden control
    characters.
    """

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self.stream, self.name, self.since_a_tag = stream, name, 0

    def read(self, size: int = 2**14, /) -> bytes:
        if self.since_a_tag > 4 * MAX_LINE_CHARACTERS:
            raise UserError(f"{self.name}: a segment is longer than {MAX_LINE_CHARACTERS:,} characters")
        self.since_a_tag += size
        block = self.stream.read(size)
        while UNFINISHED_REFERENCE.search(block[-10:]) and (more := self.stream.read(1)):
            block += more
        return CONTROL.sub(b" ", block)


class NumberingBuilder(TreeBuilder):
    """Gives each element the attribute `LINE`."""

    def __init__(self) -> None:
        super().__init__()
        self.reader = DefusedXMLParser(target=self)

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        return super().start(tag, attributes | {LINE: str(self.reader.parser.CurrentLineNumber)})


def units(
    file: File, tags: tuple[str, ...], numbered: bool = False
) -> Iterator[tuple[Element, dict[str, str]]]:
    """Yield each outermost element with one of `tags`, and the attributes that it inherits.

    Other elements are freed. If `numbered`, each element has the attribute `LINE`.
    """
    with opened(file) as binary:
        stream, path = Watched(binary, label(file)), list[Element]()
        try:
            for event, element in iterparse(
                stream, ("start", "end"), NumberingBuilder().reader if numbered else None
            ):
                stream.since_a_tag = 0
                if event == "start":
                    path.append(element)
                    if len(path) > DEEPEST:
                        raise UserError(f"{label(file)} nests its elements more than {DEEPEST} deep")
                    continue
                path.pop()
                if not any(tag_of(above) in tags for above in path):
                    if tag_of(element) in tags:
                        yield element, {name: value for above in path for name, value in above.items()}
                    if path:
                        path[-1].remove(element)
        except DefusedXmlException:
            raise UserError(
                f"{label(file)} declares entities, which are never expanded. Save it without."
            ) from None
        except (ParseError, LookupError, ValueError) as error:
            advice = "If it is SGML, set `format: sgml`."
            if path and tag_of(path[0]) in ("tmx", "xliff"):
                advice = "Look there for a control character such as &#xB;, or a bare & or <, and remove it."
            raise UserError(f"{label(file)} is not well-formed XML: {error}. {advice}") from None


def children(element: Element, tag: str) -> list[Element]:
    return [each for each in element.iter() if tag_of(each) == tag]


def lacks(file: File, language: str, seen: set[str]) -> UserError:
    return UserError(
        f"{label(file)} has no text in `{language}`, only in {sorted(seen)}. Check `languages:`."
    )


def tmx_row(
    file: File,
    unit: Element,
    languages: tuple[str, ...],
    seen: set[str],
    text: Callable[[Element], str] = text_of,
) -> Row:
    """Return a unit's `text` in each language, and add the languages that it names to `seen`."""
    variants = children(unit, "tuv")
    names = [each.get(XML_LANGUAGE) or each.get("lang") or "" for each in variants]
    seen.update(names)
    row = []
    for language in languages:
        places = places_of(language, names)
        if len({names[place] for place in places}) > 1:
            raise UserError(
                f"{label(file)}: `{language}` could be any of {names}. Spell it so in `languages:`."
            )
        row.append(
            tidy(" ".join(text(each) for place in places[:1] for each in children(variants[place], "seg")))
        )
    return tuple(row)


def document_rows(document: Element, languages: tuple[str, ...], seen: set[str]) -> Iterator[Row]:
    """Yield a WMT document's rows, with every reference.

    A document without one, as in a test suite, is skipped.
    """
    parts = children(document, "src") + children(document, "ref")
    seen.update(names := [part.get("lang", "") for part in parts])
    if not parts and len(languages) == 1:  # IWSLT's, which has a file for each language
        yield from ((tidy(text_of(segment)),) for segment in children(document, "seg"))
        return
    sides = [[parts[place] for place in places_of(language, names)] for language in languages]
    if all(sides):
        *first, last = (
            [{each.get("id"): tidy(text_of(each)) for each in children(part, "seg")} for part in side]
            for side in sides
        )
        for key in (first[0] if first else last)[0]:
            references = [each[key] for each in last if each.get(key)] or [""]
            yield (*(side[0][key] for side in first), *references)


def xml_rows(file: File, languages: tuple[str, ...]) -> Iterator[Row]:
    seen: set[str] = set()
    has_text = [False] * len(languages)
    for unit, _ in units(file, ("tu", "doc")):
        for row in (
            [tmx_row(file, unit, languages, seen)]
            if tag_of(unit) == "tu"
            else document_rows(unit, languages, seen)
        ):
            has_text = [had or bool(text) for had, text in zip(has_text, row, strict=False)]
            yield row
    if not seen and not any(has_text):
        raise UserError(f"{label(file)} is neither TMX nor a WMT test set with both languages")
    if seen and (lacking := [each for each in languages if not places_of(each, sorted(seen))]):
        raise lacks(file, lacking[0], seen)
