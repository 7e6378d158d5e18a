"""`goodlearner verify`: computes the published numbers again from the published statistics."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT
from goodlearner.pipeline.drawing.render import write_tables
from goodlearner.pipeline.targets import named_targets
from goodlearner.publication.gallery import CLAIMS as CLAIMS_FILE
from goodlearner.publication.gallery import Gallery, GalleryEntry
from goodlearner.publication.pages import pages
from goodlearner.publication.verdicts import rests_on, verdict_rows
from goodlearner.report.pivot import pivot
from goodlearner.report.tables import csv_cell
from goodlearner.report.views import Table
from goodlearner.studies.claims import CLAIMS

TOLERANCE = 2e-7  # relative; a CSV has eight digits, and processors round differently
MOST_LINES = 10  # of the differences in one file


def docs_folder() -> Path:
    for folder in (Path("docs"), ROOT / "docs"):
        if (folder / "published.yaml").exists():
            return folder
    raise UserError("the published results are not part of the installed package. Run this in a clone.")


def is_same(published: str | None, computed: str) -> bool:
    try:
        return math.isclose(float(published or ""), float(computed), rel_tol=TOLERANCE, abs_tol=1e-12)
    except ValueError:
        return published == computed


def row_differences(
    published: Sequence[Json], computed: Sequence[Json], keys: Sequence[str]
) -> Iterator[str]:
    """Compare the rows of a CSV with those that it should have. Their `keys` name a row that differs."""
    if len(published) != len(computed):
        yield f"it has {len(published)} rows, but the statistics give {len(computed)}"
        return
    for line, (theirs, ours) in enumerate(zip(published, computed, strict=True), 2):
        for column, value in ours.items():
            if not is_same(theirs.get(column), csv_cell(value)):
                place = ", ".join(f"{key}={ours[key]}" for key in keys if ours[key] != "")
                found = f"`{column}` is {theirs.get(column)}, but the statistics give {csv_cell(value)}"
                yield f"line {line} ({place}): {found}"


def line_differences(published: str, computed: str) -> Iterator[str]:
    """Yield the first line that differs. Those after it may only have moved."""
    for line, (theirs, ours) in enumerate(zip_longest(published.split("\n"), computed.split("\n")), 1):
        if theirs != ours:
            yield f"line {line} should be: {ours if ours is not None else 'absent'}"
            return


def table_differences(entry: GalleryEntry, view: Table, rows: list[Json], path: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        stem, configured = Path(scratch, "table"), entry.configured
        write_tables(configured, pivot(rows, view, configured.presentation), stem, configured.caption, [])
        tables = [file.read_text(encoding="utf-8") for file in (path, stem.with_suffix(".md"))]
    # The first paragraph is the caption, and those after the table are notes.
    return line_differences(
        *("\n\n" + text.partition("\n\n")[2].partition("\n\n")[0].strip() for text in tables)
    )


class Verification:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery, self.has_failed = gallery, False

    def report(self, path: Path, differences: Iterator[str]) -> None:
        found = list(differences)
        self.has_failed |= bool(found)
        for line in found[:MOST_LINES]:
            print(f"{path}: {line}", flush=True)
        if len(found) > MOST_LINES:
            print(f"{path}: and {len(found) - MOST_LINES} more")

    def check_entry(self, entry: GalleryEntry) -> int:
        """Return the number of values that were compared."""
        gallery, files = self.gallery, self.gallery.index[entry.name]
        path = gallery.folder / files["csv"]
        if not gallery.is_current(entry.name):
            self.report(path, iter(["today's code and config would train other models for it"]))
            return 0
        if not entry.has_scores:
            return 0
        rows = entry.configured.rows()
        keys = [key for key in rows[0] if key != "value"]
        self.report(path, row_differences(gallery.rows(files["csv"]), entry.configured.csv_rows(rows), keys))
        if isinstance(view := entry.configured.view, Table):
            path = gallery.folder / files["shown"]
            self.report(path, table_differences(entry, view, rows, path))
        return len(rows)

    def check_verdicts(self, targets: Sequence[str]) -> int:
        """Return the number of verdicts that were compared."""
        claims = [claim for claim in CLAIMS if rests_on(claim, targets)]
        computed, names = verdict_rows(self.gallery, claims), {claim.name for claim in claims}
        has_file = (self.gallery.folder / CLAIMS_FILE).exists()
        published = (
            [row for row in self.gallery.rows(CLAIMS_FILE) if row["claim"] in names] if has_file else []
        )
        keys = ["claim", "part", "kind", "corpus"]
        self.report(self.gallery.folder / CLAIMS_FILE, row_differences(published, computed, keys))
        return sum(row["verdict"] != "not run" for row in computed)

    def check_pages(self) -> None:
        for path, text in pages(self.gallery).items():
            self.report(path, line_differences(path.read_text(encoding="utf-8"), text))


def chosen_entries(gallery: Gallery, names: Sequence[str]) -> list[GalleryEntry]:
    """Return the published entries that `names` ask for: by their own names, their targets' or a group's."""
    everything = {entry.configured.target.name: entry.configured for entry in gallery.entries.values()}
    asked = named_targets(
        everything, [name for name in names if name not in gallery.entries or name in everything]
    )
    targets = {configured.target.name for configured in asked}
    wanted = [
        each
        for each in gallery.entries.values()
        if each.name in names or each.configured.target.name in targets
    ]
    if not (published := [entry for entry in wanted if entry.name in gallery.index]):
        raise UserError(f"the gallery has no results of {', '.join(names)}")
    return published


def verify(docs: Path, names: Sequence[str]) -> bool:
    """Print what differs, and return whether nothing does. Without `names`, check the pages too."""
    gallery = Gallery(docs)
    check = Verification(gallery)
    entries = chosen_entries(gallery, names or list(gallery.entries))
    values = sum(map(check.check_entry, entries))
    verdicts = check.check_verdicts([entry.name for entry in entries] if names else list(gallery.entries))
    if not names:
        strays = (f"`{name}` is not in published.yaml" for name in gallery.index if name not in gallery.names)
        check.report(gallery.folder, strays)
        check.check_pages()
    outcome = "Some differ" if check.has_failed else "All follow from the published statistics"
    print(
        f"Checked {values:,} values in {len(entries)} tables and figures, and {verdicts} verdicts. {outcome}."
    )
    return not check.has_failed
