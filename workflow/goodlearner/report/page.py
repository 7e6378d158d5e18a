"""The report: one HTML file that needs no other."""

from base64 import b64encode
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from goodlearner.core.files import write_lines
from goodlearner.core.locations import PACKAGE
from goodlearner.report.pivot import Grid
from goodlearner.report.tables import is_numeric

TEMPLATE = Path(__file__).with_name("page.html")


@dataclass(frozen=True)
class Exhibit:
    """A table or a picture, and where its values come from."""

    source: str
    grid: Grid | None = None
    png: bytes = b""
    doubt: str = ""

    @property
    def image(self) -> str:
        return "data:image/png;base64," + b64encode(self.png).decode()


def write_html(path: Path, template: Path, **content: Any) -> None:
    environment = Environment(
        loader=FileSystemLoader(PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_lines(path, [environment.from_string(template.read_text(encoding="utf-8")).render(content)])


def write_page(path: Path, **content: Any) -> None:
    defaults: dict[str, Any] = {
        "withheld": {},
        "warnings": defaultdict(list),
        "notes": defaultdict(list),
        "judgements": [],
    }
    write_html(path, TEMPLATE, **defaults | content, is_numeric=is_numeric)
