"""Fills in the pages of docs/templates/ from the files in docs/gallery/."""

from functools import cache
from pathlib import Path
from statistics import mean

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from published import Gallery

from goodlearner.core.errors import UserError, without_traceback
from goodlearner.core.files import Json
from goodlearner.report.labels import number
from goodlearner.studies.claims import CLAIMS

TEMPLATES = Path(__file__).with_name("templates")


def pages(gallery: Gallery) -> dict[Path, str]:
    current = {name for name in gallery.listed if gallery.is_current(name)}

    @cache
    def rows(name: str) -> list[Json]:
        if name not in current:
            raise UserError(f"a page quotes `{name}`, which is out of date. Run docs/publish.py {name}")
        return gallery.rows(gallery.entries[name]["csv"])

    def value(name: str, metric: str, **keys: object) -> str:
        """The mean over the seeds, and over any key that is not given."""
        wanted = {"metric": metric} | {key: str(each) for key, each in keys.items()}
        values = [float(row["value"]) for row in rows(name) if wanted.items() <= row.items()]
        return number(mean(values), metric)

    def table(name: str) -> str:
        """Without its caption."""
        text = (gallery.folder / gallery.entries[name]["shown"]).read_text(encoding="utf-8")
        return text.partition("\n\n")[2].strip()

    for row in gallery.verdicts:
        for name in row["targets"].split():
            rows(name)
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    content = {
        "claims": CLAIMS,
        "current": current,
        "gallery": gallery,
        "table": table,
        "value": value,
    }
    return {
        gallery.docs / Path(name).stem: environment.get_template(name).render(content)
        for name in environment.list_templates()
    }


def write_pages(gallery: Gallery) -> None:
    for path, text in pages(gallery).items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    with without_traceback():
        write_pages(Gallery(Path(__file__).parent))
