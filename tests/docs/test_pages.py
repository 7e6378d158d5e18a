"""The manual agrees with the files that it quotes and links."""

import csv
import re

import pytest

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


def test_the_readme_has_the_verdicts_of_the_gallery():
    rows = list(csv.DictReader((ROOT / "docs/gallery/claims.csv").read_text().splitlines()))
    table = re.findall(r"^\| (RQ\S+) .*?\| (\w*) ?\| (\w*) ?\|", (ROOT / "README.md").read_text(), re.M)
    stated = {
        (claim, is_second): verdict
        for claim, *verdicts in table
        for is_second, verdict in enumerate(verdicts)
        if verdict
    }
    measured = {(row["claim"], row["corpus"] == "multi30k"): row["verdict"] for row in rows}
    assert stated.keys() == measured.keys()
    assert all(verdict in ("withheld", measured[key]) for key, verdict in stated.items())
    assert not any(row["provisional"] == "true" for row in rows)
