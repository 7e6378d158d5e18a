"""The manual agrees with the files that it quotes and links."""

import csv
import importlib
import re

import pytest

from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.errors import UserError
from goodlearner.core.locations import ROOT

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


@pytest.fixture
def findings(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    module = importlib.import_module("build_findings")
    return lambda: module.pages(module.Gallery(ROOT / "docs"))


def test_the_published_numbers_are_those_of_their_files(findings):
    for path, text in findings().items():
        assert path.read_text() == text, "run docs/build_findings.py"


def test_a_number_of_an_older_revision_is_not_quoted(findings, monkeypatch):
    monkeypatch.setitem(REVISIONS, "Model", REVISIONS["Model"] + 1)
    with pytest.raises(UserError, match="which is out of date"):
        findings()


def test_the_readme_has_the_published_verdicts():
    rows = csv.DictReader((ROOT / "docs/gallery/claims.csv").read_text().splitlines())
    stated = re.findall(r"\((RQ[\d.]+), (\w+)\)", (ROOT / "README.md").read_text())
    assert stated and {*stated} <= {(row["claim"], row["verdict"]) for row in rows}


def test_the_readme_quotes_the_published_probes():
    quoted = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1].splitlines()
    page = (ROOT / "docs/gallery/probes.html").read_text()
    assert "".join(f"<li>{line.removeprefix('- ')}</li>" for line in quoted) in page
