"""Writes one table or figure."""

import shutil
import tempfile
from pathlib import Path

from goodlearner.core.errors import NOTE, WARNING, UserError, warn
from goodlearner.core.files import PARTIAL, Json, write_json
from goodlearner.core.store.records import Records
from goodlearner.pipeline.drawing.doubts import doubts, notes, summaries_behind
from goodlearner.pipeline.targets import Product
from goodlearner.report import judgements, tables
from goodlearner.report.pivot import Grid, pivot
from goodlearner.report.published import published
from goodlearner.report.views import Examples, Page, Sheet, Table


def write_tables(product: Product, grid: Grid, stem: Path, caption: str, notes: list[str]) -> None:
    look, title = product.presentation, product.target.title
    # A paper numbers its own tables, and says in its own words what was run.
    printed = f"{title[0].upper()}{title[1:]}." if look.is_for_print else caption
    markdown, latex = (
        [tables.markdown(grid, caption, notes)],
        [tables.latex(grid, printed, stem.name, look.style, notes)],
    )
    if standings := product.standings():
        lead, words = standings.grid(look), standings.caption(look)
        markdown.insert(0, tables.markdown(lead, words, []))
        latex.insert(0, tables.latex(lead, words, f"{stem.name}_standings", look.style))
    stem.with_suffix(".md").write_text("\n".join(markdown), encoding="utf-8")
    stem.with_suffix(".tex").write_text("\n".join(latex), encoding="utf-8")


def write_files(product: Product, folder: Path, notes: list[str]) -> None:
    rows, view, stem = product.rows(), product.view, folder / product.stem.name
    if not rows:
        raise UserError(f"{product.target.name} has nothing to show; its test sets are too small")
    look, caption = product.presentation, f"{product.caption} ({product.config.label})"
    if isinstance(view, Sheet):
        sheet = judgements.write_sheet(product.config.results / "judgements", product.target.name, rows)
        stem.with_name(product.shown.name).write_text(
            judgements.instructions(caption, sheet, product.target.name), encoding="utf-8"
        )
        return
    tables.write_csv(stem.with_suffix(".csv"), product.csv_rows(rows))
    if isinstance(view, Table | Examples):
        write_tables(product, pivot(rows, view, look), stem, caption, notes)
    elif isinstance(view, Page):
        view.write(product.settings, product.summaries(product.seeds[0]), stem)
    else:
        from goodlearner.report.figures import draw  # slow to import

        theirs = None if look.is_for_print else published(product.target.name)
        draw(rows, view, caption, stem, look, notes, thesis=theirs.rows if theirs else ())


def write_all(product: Product, folder: Path) -> Json:
    """Write the files of a target and its companions under `folder`, and return the remarks that stand under
    them.
    """
    summaries = summaries_behind(product)
    found, noted = doubts(product, summaries), notes(product, summaries)
    for part in [product, *product.companions]:
        (folder / part.view.folder).mkdir(exist_ok=True)
        remarks = [*(WARNING + each for each in found), *(NOTE + each for each in noted)]
        write_files(part, folder / part.view.folder, remarks)
    return {"doubts": found, "notes": noted}


def render(product: Product, records: Records | None = None) -> None:
    """Draw a target. The files that are there stay until all the new ones are whole."""
    if obstacle := product.outdated(records or Records(product.config.workspace)):
        raise UserError(f"{product.target.name} is not drawn: {obstacle}. Run that target again.")
    stamp = {"read": product.evidence()}
    product.stamp.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=product.stamp.parents[1], prefix=PARTIAL) as scratch:
        stamp |= write_all(product, Path(scratch))
        for outdated in product.stamp.parent.iterdir():
            outdated.unlink()
        for file in map(Path, product.files):
            file.parent.mkdir(exist_ok=True)
            shutil.move(Path(scratch, file.relative_to(product.config.results)), file)
    write_json(product.stamp, stamp)
    for doubt in stamp["doubts"]:
        warn(doubt)
