"""Reads the sentences of the articles in a Wikipedia dump."""

from collections.abc import Iterator

import mwparserfromhell
import mwxml

from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import warn
from goodlearner.core.lines import tidy
from goodlearner.data.read.opening import label, opened
from goodlearner.data.read.sentences import sentences_in

ARTICLES = 0  # the namespace


def prose(wikitext: str) -> str:
    code = mwparserfromhell.parse(wikitext)
    notes = [tag for tag in code.filter_tags(recursive=False) if str(tag.tag) in ("ref", "table")]
    # Files and categories; their prefixes differ between languages.
    prefixed_links = [link for link in code.filter_wikilinks(recursive=False) if ":" in link.title]
    for node in [*notes, *prefixed_links, *code.filter_headings(recursive=False)]:
        code.remove(node)
    return str(code.strip_code())


def article_sentences(file: File) -> Iterator[str]:
    skipped = 0
    with opened(file) as binary:
        dump = mwxml.Dump.from_file(binary)
        language = dump.site_info.dbname.removesuffix("wiki")
        articles = (page for page in dump.pages if page.namespace == ARTICLES and not page.redirect)
        for revision in (revision for page in articles for revision in page):
            try:
                paragraphs = prose(revision.text or "").split("\n")
            except (mwparserfromhell.parser.ParserError, RecursionError):
                skipped += 1
                continue
            for paragraph in filter(str.strip, paragraphs):
                yield from map(tidy, sentences_in(paragraph, language))
    if skipped:
        warn(f"{skipped} page(s) of {label(file)} could not be parsed, and are left out")
