"""Sentences of the articles in a Wikipedia dump."""

from collections.abc import Iterator

import mwparserfromhell
import mwxml
import sentencex

from goodlearner.corpora.lines import tidy
from goodlearner.corpora.reading import opened
from goodlearner.descriptions.sources import File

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
    with opened(file) as binary:
        dump = mwxml.Dump.from_file(binary)
        language = dump.site_info.dbname.removesuffix("wiki")
        for page in dump.pages:
            if page.namespace != ARTICLES or page.redirect:
                continue
            for revision in page:
                for paragraph in filter(str.strip, prose(revision.text or "").split("\n")):
                    yield from map(tidy, sentencex.segment(language, paragraph))
