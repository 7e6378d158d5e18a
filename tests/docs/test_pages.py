"""The manual agrees with the files that it quotes and links."""

import re

import pytest

from goodlearner.core.locations import ROOT
from goodlearner.publication.verify import verify

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / path if path else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)


def test_the_example_is_shown_as_it_is():
    assert (ROOT / "examples/own_corpus.yaml").read_text() in (ROOT / "docs/corpora.md").read_text()


def test_every_published_number_follows_from_the_published_statistics(capsys):
    assert verify(ROOT / "docs", []), f"run docs/publish.py\n{capsys.readouterr().out}"


def test_the_readme_links_the_reproduction_first():
    assert re.search(r"\]\((.*?)\)", (ROOT / "README.md").read_text())[1] == "docs/reproduction.md"


def test_the_readme_quotes_the_published_probes():
    quoted = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1].splitlines()
    page = (ROOT / "docs/gallery/probes.html").read_text()
    assert quoted and all(line.removeprefix("- ") in page for line in quoted)
