"""Reads human translations from the gettext catalogues inside Python wheels."""

import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath

import polib

from goodlearner.core.descriptions.sources import Catalogues, File
from goodlearner.core.download import fetch
from goodlearner.core.lines import tidy
from goodlearner.data.read.po import plural_rule
from goodlearner.data.sampling import position

OTHER_FOLDERS = {"cs": ["cs_CZ"], "zh": ["zh_CN", "zh_Hans"]}
# Placeholders, tags, entities, addresses, and the marks of menu accelerators.
MARKUP = re.compile(r"%[(\w]|[{}<>_|\\]|&\w+;|://")
PLONE_DEFAULT = re.compile(r'Default: "(.*)"', re.DOTALL)


def catalogue_files(wheel: File, language: str) -> Iterator[polib.POFile | polib.MOFile]:
    folders = {language, f"{language}_{language.upper()}", *OTHER_FOLDERS.get(language, [])}
    with zipfile.ZipFile(fetch(wheel)) as archive:
        names = set(archive.namelist())
        for path in map(PurePosixPath, sorted(names)):
            if path.parent.name != "LC_MESSAGES" or path.parts[-3] not in folders:
                continue
            if path.suffix == ".po":
                yield polib.pofile(archive.read(str(path)).decode())
            elif path.suffix == ".mo" and str(path.with_suffix(".po")) not in names:
                yield polib.mofile(archive.read(str(path)))


@lru_cache(maxsize=64)  # corpora that are split together read the same wheels
def translations_in(wheel: File, language: str) -> list[tuple[str, str]]:
    return list(translations(wheel, language))


def translations(wheel: File, language: str) -> Iterator[tuple[str, str]]:
    for catalogue in catalogue_files(wheel, language):
        singular = plural_rule(catalogue, language)(1)
        for entry in catalogue:
            if entry.obsolete or "fuzzy" in entry.flags:
                continue
            default = PLONE_DEFAULT.search(entry.comment or "")  # Plone's ids are often mere keys
            english = tidy(default[1] if default else entry.msgid)
            if english and (translation := tidy(entry.msgstr or entry.msgstr_plural.get(singular, ""))):
                yield english, translation


def catalogue_rows(source: Catalogues, languages: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Return the distinct pairs of some catalogues, in an order that is shuffled by their hashes."""
    low, high = source.portion
    rows = {
        tuple(english if language == "en" else translation for language in languages)
        for wheel in source.wheels
        for english, translation in translations_in(wheel, source.language)
        if (source.markup or not MARKUP.search(f"{english} {translation}"))
        and low <= position(english, "portion") < high
    }
    return iter(sorted(rows, key=lambda row: position("\t".join(row), "order")))
