"""Fills in the pages of docs/templates/ from the files in docs/gallery/."""

import re
from pathlib import Path
from statistics import fmean

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from goodlearner.publication.gallery import CLAIMS as CLAIMS_FILE
from goodlearner.publication.gallery import Gallery
from goodlearner.report.labels import number
from goodlearner.report.pivot import pivot
from goodlearner.report.published import published, published_values
from goodlearner.report.tables import markdown
from goodlearner.report.views import Table
from goodlearner.studies.claims import CLAIMS
from goodlearner.studies.claims.thesis_values import thesis_settings

# In the README, a template fills in what stands between `<!-- parts/NAME.jinja -->` and `<!-- end -->`.
FILLED_IN = re.compile(r"(<!-- (\S+\.jinja) -->\n).*?(<!-- end -->)", re.DOTALL)


class Quotations:
    """The ways in which a template may quote a published file."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery

    def value(self, entry: str, metric: str, **keys: object) -> str:
        return number(self.gallery.mean(entry, metric, **keys), metric)

    def cell(self, name: str, column: str, **keys: object) -> float:
        """Return a mean from a benchmark, which has a column for each measure."""
        return fmean(self.gallery.column(name, column, **keys))

    def difference(self, name: str, column: str, base: str, **keys: object) -> str:
        """Return the difference of two columns, paired by row, with Student's 95% interval."""
        from scipy.stats import ttest_rel  # slow to import

        values, bases = (self.gallery.column(name, each, **keys) for each in (column, base))
        low, high = ttest_rel(values, bases).confidence_interval()
        return f"{fmean(values) - fmean(bases):+.1f} [{low:.1f}, {high:.1f}]"

    def table(self, name: str) -> str:
        """Return an entry's table without its caption."""
        text = (self.gallery.folder / self.gallery.index[name]["shown"]).read_text(encoding="utf-8")
        return text.partition("\n\n")[2].strip()

    def thesis_table(self, name: str) -> str:
        """Return the thesis's own table for an entry, under a caption with its scale, or nothing."""
        configured = self.gallery.entries[name].configured
        if not (theirs := published(configured.target.name)):
            return ""
        view = configured.target.view_for(thesis_settings(configured.study))
        if not isinstance(view, Table):
            return ""
        return markdown(
            pivot(theirs.rows, view), f"As published ({theirs.scale}). {theirs.doubt}".strip()
        ).strip()


def pages(gallery: Gallery) -> dict[Path, str]:
    """Return the text that each page should have."""
    environment = Environment(
        loader=FileSystemLoader(gallery.docs / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"percent": "{:.1%}".format, "format_code": "`{}`".format}
    quote = Quotations(gallery)
    environment.globals |= {
        "cell": quote.cell,
        "claims": CLAIMS,
        "current": {name for name in gallery.names if gallery.is_current(name)},
        "difference": quote.difference,
        "gallery": gallery,
        "published": published_values,
        "table": quote.table,
        "thesis_table": quote.thesis_table,
        "value": quote.value,
        "verdicts": gallery.rows(CLAIMS_FILE) if (gallery.folder / CLAIMS_FILE).exists() else [],
    }
    texts = {
        gallery.docs / Path(name).stem: environment.get_template(name).render()
        for name in environment.list_templates(filter_func=lambda name: name.endswith(".md.jinja"))
    }
    if (readme := gallery.docs.parent / "README.md").exists():
        texts[readme] = FILLED_IN.sub(
            lambda found: found[1] + environment.get_template(found[2]).render() + found[3],
            readme.read_text(encoding="utf-8"),
        )
    return texts
