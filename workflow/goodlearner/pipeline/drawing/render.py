"""Writes one table or figure."""

import shutil
import tempfile
from pathlib import Path

from goodlearner.core.errors import NOTE, WARNING, UserError, warn
from goodlearner.core.files import PARTIAL, Json, write_json
from goodlearner.core.store.records import Records
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.drawing.remarks import notes, summaries_behind, warnings
from goodlearner.report import judgements, tables
from goodlearner.report.pivot import Grid, pivot
from goodlearner.report.published import published
from goodlearner.report.views import Examples, Page, Sheet, Table


def write_tables(
    configured: ConfiguredTarget, grid: Grid, stem: Path, caption: str, notes: list[str]
) -> None:
    look, title = configured.presentation, configured.target.title
    # A paper numbers its own tables, and says in its own words what was run.
    printed = f"{title[0].upper()}{title[1:]}." if look.is_for_print else caption
    markdown, latex = (
        [tables.markdown(grid, caption, notes)],
        [tables.latex(grid, printed, stem.name, look.style, notes)],
    )
    if standings := configured.standings():
        lead, words = standings.grid(look), standings.caption(look)
        markdown.insert(0, tables.markdown(lead, words, []))
        latex.insert(0, tables.latex(lead, words, f"{stem.name}_standings", look.style))
    stem.with_suffix(".md").write_text("\n".join(markdown), encoding="utf-8")
    stem.with_suffix(".tex").write_text("\n".join(latex), encoding="utf-8")


def write_files(configured: ConfiguredTarget, folder: Path, notes: list[str]) -> None:
    rows, view, stem = configured.rows(), configured.view, folder / configured.stem.name
    if not rows:
        raise UserError(f"{configured.target.name} has nothing to show; its test sets are too small")
    look, caption = configured.presentation, f"{configured.caption} ({configured.config.label})"
    if isinstance(view, Sheet):
        sheet = judgements.write_sheet(configured.config.results / "judgements", configured.target.name, rows)
        stem.with_name(configured.shown.name).write_text(
            judgements.instructions(caption, sheet, configured.target.name), encoding="utf-8"
        )
        return
    tables.write_csv(stem.with_suffix(".csv"), configured.csv_rows(rows))
    if isinstance(view, Table | Examples):
        write_tables(configured, pivot(rows, view, look), stem, caption, notes)
    elif isinstance(view, Page):
        view.write(configured.settings, configured.summaries(configured.seeds[0]), stem)
    else:
        from goodlearner.report.figures import draw  # slow to import

        theirs = None if look.is_for_print else published(configured.target.name)
        draw(rows, view, caption, stem, look, notes, thesis=theirs.rows if theirs else ())


def write_all(configured: ConfiguredTarget, folder: Path) -> Json:
    """Write the files of a target and its companions under `folder`, and return the remarks that stand under
    them.
    """
    summaries = summaries_behind(configured)
    found, noted = warnings(configured, summaries), notes(configured, summaries)
    for part in [configured, *configured.companions]:
        (folder / part.view.folder).mkdir(exist_ok=True)
        remarks = [*(WARNING + each for each in found), *(NOTE + each for each in noted)]
        write_files(part, folder / part.view.folder, remarks)
    return {"warnings": found, "notes": noted}


def render(configured: ConfiguredTarget, records: Records | None = None) -> None:
    """Draw a target. The files that are there stay until all the new ones are whole."""
    if obstacle := configured.outdated(records or Records(configured.config.workspace)):
        raise UserError(f"{configured.target.name} is not drawn: {obstacle}. Run that target again.")
    stamp = {"read": configured.evidence()}
    configured.stamp.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=configured.stamp.parents[1], prefix=PARTIAL) as scratch:
        stamp |= write_all(configured, Path(scratch))
        for outdated in configured.stamp.parent.iterdir():
            outdated.unlink()
        for file in map(Path, configured.files):
            file.parent.mkdir(exist_ok=True)
            shutil.move(Path(scratch, file.relative_to(configured.config.results)), file)
    write_json(configured.stamp, stamp)
    for warning in stamp["warnings"]:
        warn(warning)
