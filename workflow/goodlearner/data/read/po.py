"""Reads gettext's PO files."""

import codecs
import gettext
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import polib
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import UserError
from goodlearner.core.lines import BLANKS, tidy
from goodlearner.data.read.language_names import language_tag
from goodlearner.data.read.localisation import Row, refuse_keys, sides_for
from goodlearner.data.read.opening import label, opened, raw_lines

Messages = dict[tuple[str | None, str], str]  # translations, by their context and id

HEADER_BYTES = 2**16
CHARSET = re.compile(
    rb'^(?:msgstr )?"[^\n]*?Content-Type:[^\n]*?charset=([\w.:-]+)', re.MULTILINE | re.IGNORECASE
)
PLURAL_RULE = re.compile(r"\bplural\s*=([^;]+)")
TIGHT_COMMENT = re.compile(r"^#(?![\s.:,|~]|$)|^(#[.:,|~]+)(?=[^\s.:,|~])")
ESCAPES = re.compile(r"((?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{2})+)|\\([abfv])|\\.")


def with_own_charset(file: File) -> File:
    """Return the file with the encoding that its header names, unless the config has named one."""
    with opened(file) as binary:
        start = binary.read(HEADER_BYTES)
    if (
        file.encoding == "utf-8"
        and not start.startswith(codecs.BOM_UTF8)
        and (found := CHARSET.search(start))
    ):
        with suppress(LookupError):
            if (name := codecs.lookup(found[1].decode()).name) != "ascii":
                return replace(file, encoding=name)
    return file


def plain_escape(encoding: str, found: re.Match[str]) -> str:
    """Spell out an escape that polib does not know. Octal and hexadecimal ones are bytes in `encoding`."""
    if not found[1]:
        return " " if found[2] else found[0]
    text = found[1].encode().decode("unicode_escape").encode("latin-1").decode(encoding)
    return str(polib.escape(text))


def catalogue(file: File) -> polib.POFile:
    """Parse the file, after respelling the lines that gettext takes and polib does not."""
    file, lines = with_own_charset(file), []
    for number, line in enumerate(raw_lines(file), 1):
        try:
            line = line if line.startswith("#") else ESCAPES.sub(partial(plain_escape, file.encoding), line)
        except UnicodeError:
            raise UserError(f"{label(file)}, line {number}: its escapes are not {file.encoding}") from None
        spaced = TIGHT_COMMENT.sub(r"\g<0> ", line)
        lines.append(spaced if spaced.isprintable() else BLANKS.sub(" ", spaced))
    try:
        return polib.pofile("\n".join(lines) + "\n")
    except OSError as error:
        raise UserError(f"{label(file)} is not a whole PO file: {error}") from None


def plural_rule(entries: polib.POFile | polib.MOFile, language: str) -> Callable[[int], int]:
    """Return the function from a count to its form: the header's, or else the language's usual one."""
    with suppress(ValueError):  # a template has the word EXPRESSION there
        if found := PLURAL_RULE.search(entries.metadata.get("Plural-Forms", "")):
            return gettext.c2py(found[1].strip())
    with suppress(ValueError, UnknownLocaleError):
        return gettext.c2py(get_plural(standard(language_tag(language)).code).plural_expr)
    return gettext.c2py("n != 1")


def messages(entries: polib.POFile, language: str) -> Messages:
    """Return the translations of a catalogue by their context and id, with an empty one for a fuzzy entry.

    A singular gets the form for a count of one. A plural gets a translation only if one form serves it.
    """
    found: Messages = {}
    form_for = plural_rule(entries, entries.metadata.get("Language") or language)
    for entry in (entry for entry in entries if not entry.obsolete):
        forms = {} if entry.fuzzy else entry.msgstr_plural or {form_for(1): entry.msgstr}
        found[entry.msgctxt, entry.msgid] = forms.get(form_for(1), "")
        if len(forms) == 2 and form_for(2) != form_for(1):
            found[entry.msgctxt, entry.msgid_plural] = forms.get(form_for(2), "")
    return found


def bilingual_rows(file: File, languages: tuple[str, ...]) -> Iterator[Row]:
    entries = catalogue(file)
    sides = sides_for(file, languages, "", entries.metadata.get("Language", ""))
    translations = messages(entries, languages[sides.index(1)])
    if 0 in sides:
        refuse_keys(file, [source for _, source in translations])
    return (tuple(tidy((source, text)[side]) for side in sides) for (_, source), text in translations.items())


def joined_rows(files: Sequence[File], languages: tuple[str, ...]) -> Iterator[Row]:
    """Join a file for each language, and any further references, by their ids and whatever their order."""
    sides = []
    for file, language in zip(files, [*languages, *languages[-1:] * len(files)], strict=False):
        entries = catalogue(file)
        sides_for(file, (language,), "", entries.metadata.get("Language", ""))
        sides.append(messages(entries, language))
    if not any(sides[0].values()):  # the source language's own catalogue often repeats nothing
        refuse_keys(files[0], [source for _, source in sides[0]])
        sides[0] = {key: key[1] for key in sides[0]}
    return (tuple(tidy(each.get(key, "")) for each in sides) for key in sides[0])
