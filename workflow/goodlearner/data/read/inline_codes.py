"""Extracts the text of a TMX or XLIFF segment, without the inline codes that stand for formatting."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

import regex

CODES = {"bpt", "ept", "it", "ph", "ut", "x"}  # what they hold is the original's markup, and no text
STANDALONE = {"ph", "x"}
BREAK_TYPES = {"lb", "pb", "cb", "xlf:lb", "xlf:pb", "x-br", "x-tab"}
BREAK_MARKUP = re.compile(
    r"^\s+$|^(\\[nrt])+$|\\(line|par|tab)\b|</?(\w+:)?(br|cr|tab|p|li|div|tr|td|hr|line-break)\b",
    re.IGNORECASE,
)
UNKNOWN_CODE = "\0"  # which XML cannot hold
# Between two words of a script with spaces, a code of which nothing is known takes the place of one.
SPACED = r"[^\s\0\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Khmer}\p{Lao}\p{Myanmar}]"
BETWEEN_WORDS = regex.compile(rf"(?<={SPACED})(?<![\p{{Ps}}\p{{Pi}}\p{{Pd}}'/\"])\0+(?={SPACED})(?=\w)")


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attributes_of(element: Element) -> dict[str, str]:
    """Return an element's attributes, without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def is_deleted(element: Element) -> bool:
    """Tell whether an element holds text that a tracked change has removed."""
    marks = attributes_of(element)
    return marks.get("mtype") == "x-sdl-deleted" or marks.get("tctype") == "del"


def code_as_text(code: Element, originals: Mapping[str, str]) -> str:
    marks = attributes_of(code)
    hints = (marks.get(name, "") for name in ("equiv-text", "equiv", "disp"))
    markups = [*filter(None, ["".join(code.itertext()), originals.get(marks.get("dataRef", ""), ""), *hints])]
    if any(map(BREAK_MARKUP.search, markups)):
        return " "
    return UNKNOWN_CODE if tag_of(code) in STANDALONE and not markups else ""


def marked_text(element: Element, originals: Mapping[str, str]) -> str:
    marks = attributes_of(element)
    if is_deleted(element):
        return ""
    if tag_of(element) == "cp" or not BREAK_TYPES.isdisjoint(map(marks.get, ("type", "ctype", "subType"))):
        return " "
    if tag_of(element) in CODES:
        return code_as_text(element, originals)
    return (element.text or "") + "".join(
        marked_text(each, originals) + (each.tail or "") for each in element
    )


def text_of(segment: Element, originals: Mapping[str, str] | None = None) -> str:
    """Return the words of `segment`. XLIFF 2 keeps the `originals` of its codes apart, by their ids."""
    text = marked_text(segment, originals or {})
    return BETWEEN_WORDS.sub(" ", text).replace(UNKNOWN_CODE, "") if UNKNOWN_CODE in text else text
