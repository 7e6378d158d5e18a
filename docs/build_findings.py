"""Fills in the pages of docs/templates/ from the files in docs/gallery/."""

from pathlib import Path
from statistics import fmean

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from published import Gallery
from scipy.stats import ttest_rel

from goodlearner.core.errors import without_traceback
from goodlearner.report.labels import number
from goodlearner.report.published import published_values
from goodlearner.studies.claims import CLAIMS


def pages(gallery: Gallery) -> dict[Path, str]:
    def value(name: str, metric: str, **keys: object) -> str:
        return number(gallery.mean(name, metric, **keys), metric)

    def cell(name: str, column: str, **keys: object) -> float:
        """Of a benchmark, which has a column for each measure."""
        return fmean(gallery.column(name, column, **keys))

    def difference(name: str, column: str, base: str, **keys: object) -> str:
        """Of two columns, paired by row, with Student's 95% interval."""
        values, bases = (gallery.column(name, each, **keys) for each in (column, base))
        low, high = ttest_rel(values, bases).confidence_interval()
        return f"{fmean(values) - fmean(bases):+.1f} [{low:.1f}, {high:.1f}]"

    def table(name: str) -> str:
        """Without its caption."""
        text = (gallery.folder / gallery.entries[name]["shown"]).read_text(encoding="utf-8")
        return text.partition("\n\n")[2].strip()

    for row in gallery.verdicts:
        for name in row["targets"].split():
            gallery.quoted_rows(name)
    environment = Environment(
        loader=FileSystemLoader(gallery.docs / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"percent": "{:.1%}".format, "format_code": "`{}`".format}
    content = {
        "cell": cell,
        "claims": CLAIMS,
        "current": {name for name in gallery.names if gallery.is_current(name)},
        "difference": difference,
        "gallery": gallery,
        "published": published_values,
        "table": table,
        "value": value,
    }
    return {
        gallery.docs / Path(name).stem: environment.get_template(name).render(content)
        for name in environment.list_templates(filter_func=lambda name: name.endswith(".md.jinja"))
    }


def write_pages(gallery: Gallery) -> None:
    for path, text in pages(gallery).items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    with without_traceback():
        write_pages(Gallery(Path(__file__).parent))
