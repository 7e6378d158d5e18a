"""Checks that placeholders, tags and addresses come through a translation unchanged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

import regex

from goodlearner.probes.checks.line import Line, quoted

ADDRESS = regex.compile(
    r"(?<![A-Za-z0-9@.+_-])(?:(?:https?://|www\.)[!#-&(-;=?-Z_a-z~]*[A-Za-z0-9/=#_]"
    r"|[A-Za-z0-9.+_-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[a-z]{2,})"
)
PRINTF = r"%(?:(?P<position>\d+)\$)?(?P<conversion>[-+#0]*\d*(?:\.\d+)?(?:hh|ll|[hlLqz])?[diuxXefgcsp@])"
PLACEHOLDER = regex.compile(
    r"%%"  # a plain percent sign
    r"|%[A-Z][A-Z_]+%|%\(\w+\)[-+#0]*\d*(?:\.\d+)?[a-z]"  # %NAME% and %(name)s
    rf"|(?<!\d)(?:{PRINTF}|%\d(?![\d.,]\d|\d))"  # %s, %1$lld and Qt's %1, but not 50%ig
    r"|\{\{[^{}]{1,80}\}\}|\{%[^{}]{1,80}%\}"  # template languages
    r"|(?<!\{)[$%#]?\{ ?[\w.\[\]$-]{0,60} ?(?:[:!,][^{}]{0,40})?\}"  # {0}, {name:.2f} and ${name}
    r"|\$[A-Z][A-Z_]{2,}\b"
)
BRACED = r"(?P<braced>\{(?:[^{}]++|(?&braced))*+\})"
# ICU MessageFormat: {count, plural, one {# file} other {# files}}.
ICU_CHOICE = regex.compile(
    r"\{\s*(?P<name>\w+)\s*,\s*(?P<kind>plural|selectordinal|select)\s*,\s*(?:offset:\d+\s*)?"
    r"(?:(?P<selector>=?\w+)\s*(?P<branch>(?&braced))\s*)+\}" + f"(?(DEFINE){BRACED})"
)
PLURAL_SELECTOR = regex.compile(r"zero|one|two|few|many|other|=\d+")

TAG = regex.compile(
    r"<(?P<closing>/?)(?P<name>[A-Za-z][\w:.-]*|\d{1,2})(?P<attributes>\s[^<>]*?)?\s*(?P<empty>/?)>"
)
ATTRIBUTE = regex.compile(r"""([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
TRANSLATED_ATTRIBUTES = {"alt", "title", "placeholder", "aria-label", "label", "summary", "lang"}
VOID_TAGS = {"br", "hr", "img", "input", "wbr", "meta", "link"}
HTML_TAGS = {*VOID_TAGS, "a", "b", "i", "u", "p", "em", "strong", "span", "div", "li", "ul", "ol", "td", "tr"}


def without_markup(text: str) -> str:
    """Return a text with a space in place of each tag, address and placeholder."""
    return str(PLACEHOLDER.sub(" ", ADDRESS.sub(" ", TAG.sub(" ", text))))


def differences(expected: Counter[str], found: Counter[str]) -> str:
    lost, added = list((expected - found).elements()), list((found - expected).elements())
    parts = [f"it {verb} {quoted(items)}" for verb, items in (("lacks", lost), ("adds", added)) if items]
    return ", and ".join(parts)


def changed_addresses(line: Line) -> str:
    expected = set(ADDRESS.findall(line.source))
    found = {each.rstrip("/") for each in ADDRESS.findall(line.output)} if expected else set()
    lost = sorted(each for each in expected if each.rstrip("/") not in found)
    return f"it lacks {quoted(lost)}" if lost else ""


def plain_placeholders(text: str) -> Iterator[str]:
    """Yield the placeholders of a text. Those of printf are numbered, so `%s %d` equals `%2$d %1$s`."""
    positions = count(1)
    for found in PLACEHOLDER.finditer(text):
        if found["conversion"]:
            yield f"%{found['position'] or next(positions)}${found['conversion']}"
        elif found[0].startswith("{{"):
            yield "{{" + found[0][2:-2].strip() + "}}"
        elif found[0] != "%%":
            yield found[0]


def placeholders_in(text: str) -> Counter[str]:
    """Count the placeholders of a text.

    An ICU choice counts as one, with each placeholder of its branches once, since languages differ in their
    number of plural forms.
    """
    found = Counter(plain_placeholders(ICU_CHOICE.sub(" ", ADDRESS.sub(" ", text))))
    for choice in ICU_CHOICE.finditer(text):
        selectors, branches = choice.captures("selector"), choice.captures("branch")
        if choice["kind"] != "select":
            selectors = [each for each in selectors if each == "other" or not PLURAL_SELECTOR.fullmatch(each)]
        found[f"{{{choice['name']}, {choice['kind']}, {' '.join(sorted(selectors))}}}"] += 1
        found.update({each for branch in branches for each in placeholders_in(branch[1:-1])})
        if any("#" in branch for branch in branches):
            found["#"] += 1
    return found


def changed_placeholders(line: Line) -> str:
    expected = placeholders_in(line.source)
    if line.languages[0].code == "tr":  # which writes five percent as %5
        expected = Counter({each: n for each, n in expected.items() if not each[1:].isdigit()})
    if not expected:
        return ""
    found = placeholders_in(line.output)
    if not (expected - found or found - expected):
        return ""
    as_written = (Counter(each[0] for each in PLACEHOLDER.finditer(text)) for text in line[:2])
    is_icu = ICU_CHOICE.search(line.source)
    return differences(expected, found) if is_icu else differences(*as_written) or "their order has changed"


def tag_names(text: str) -> set[str]:
    """Return the names that are tags in a text. A lone word in angle brackets, such as <none>, is text."""
    return {
        tag["name"]
        for tag in TAG.finditer(text)
        if tag["closing"]
        or tag["empty"]
        or "=" in (tag["attributes"] or "")
        or tag["name"].lower() in HTML_TAGS
    }


def normal_form(tag: regex.Match[str]) -> str:
    """Spell a tag without what may rightly differ: spaces, quote marks, and attributes that hold text."""
    attributes = sorted(
        f' {name}="{"".join(values)}"'
        for name, *values in ATTRIBUTE.findall(tag["attributes"] or "")
        if name not in TRANSLATED_ATTRIBUTES
    )
    empty = "" if tag["name"].lower() in VOID_TAGS else tag["empty"]
    return f"<{tag['closing']}{tag['name']}{''.join(attributes)}{empty}>"


def enclosed_texts(tags: Sequence[regex.Match[str]]) -> list[str] | None:
    """Return the text inside each pair of tags, or None if the tags do not nest."""
    opened, texts = [], []
    for tag in (tag for tag in tags if not tag["empty"] and tag["name"].lower() not in VOID_TAGS):
        if not tag["closing"]:
            opened.append(tag)
        elif opened and opened[-1]["name"] == tag["name"]:
            texts.append(TAG.sub("", tag.string[opened.pop().end() : tag.start()]).strip())
        else:
            return None
    return None if opened else texts


def changed_tags(line: Line) -> str:
    if not (names := tag_names(line.source)):
        return ""
    names |= tag_names(line.output)
    expected, found = ([tag for tag in TAG.finditer(text) if tag["name"] in names] for text in line[:2])
    if changed := differences(Counter(map(normal_form, expected)), Counter(map(normal_form, found))):
        return changed
    if (before := enclosed_texts(expected)) is None:  # a part of a longer text
        return ""
    if (after := enclosed_texts(found)) is None:
        return "its tags do not nest"
    return "a pair of tags has lost its text" if after.count("") > before.count("") else ""
