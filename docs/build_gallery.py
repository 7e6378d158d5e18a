"""Puts the targets that a results folder has drawn into docs/gallery.md, and keeps the other entries."""

import argparse
import csv
import re
import shutil
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from PIL import Image

from goodlearner.core.descriptions.models import Model
from goodlearner.core.errors import UserError, without_traceback
from goodlearner.core.files import Json
from goodlearner.pipeline.drawing.judging import NOT_RUN
from goodlearner.pipeline.products import products
from goodlearner.pipeline.saved import saved_config
from goodlearner.pipeline.targets import Product
from goodlearner.report.tables import write_csv
from goodlearner.studies.base import training_seconds
from goodlearner.studies.claims import CLAIMS

LARGEST_CSV = 300_000  # bytes
COLOURS = 128  # a palette makes a picture three times smaller
INTRODUCTION = """\
# Gallery

These tables and figures come from small models, not from the thesis's. Each has the command that made it.
The recipes were tuned on other seeds than those shown. [Findings](measurements.md) says what the results
show, and [targets](targets.md) what the columns mean. The example sentences are by the translators of
[the software corpora](corpora.md#built-in-corpora).

A cost counts all models that the target needs, although targets share most of them. Its minutes are the
time of their updates, without validation and testing. Tables 6.3 and 6.4 are missing, because they need
[people's judgements](targets.md#peoples-judgements).

`docs/build_gallery.py results/laptop` puts a run's targets on this page, and the verdicts of its report.
"""
VERDICTS = """\
## Verdicts

Each effect has its 95% interval in brackets. [The report](report.md#verdicts) explains the tests, and
[claims.csv](gallery/claims.csv) has the same verdicts.
"""
PROBES = """\
## Published translators

[The probes' page](gallery/probes.html) compares T5 and one of our models.
[Findings](measurements.md#published-translators) sums it up, and has the command.
"""


def cost(product: Product) -> str:
    models = [step for step in product.lineage.values() if isinstance(step, Model)]
    if not models:
        return "trains nothing"
    seconds = sum(training_seconds(product.config.workspace.summary(model)) for model in models)
    return f"{len(models)} model{'s' * (len(models) > 1)}, {seconds / 60:.1f} core-minutes"


def entry(product: Product, gallery: Path) -> Iterator[str]:
    name, table = product.target.name, product.stem.with_suffix(".csv")
    facts = [f"`./run {name} --config 'seeds={product.seeds}'`", cost(product)]
    (gallery / table.name).unlink(missing_ok=True)
    if table.stat().st_size <= LARGEST_CSV:
        shutil.copy(table, gallery)
        facts.append(f"[CSV](gallery/{table.name})")
    yield f"### {product.caption}"
    yield " · ".join(facts)
    if product.shown.suffix == ".png":
        picture = Image.open(product.shown).convert("RGB").quantize(COLOURS, Image.Quantize.FASTOCTREE)
        picture.save(gallery / product.shown.name, optimize=True)
        yield f"![{product.target.heading}](gallery/{product.shown.name})"
    else:
        yield product.shown.read_text(encoding="utf-8").partition("\n\n")[2].strip()  # without its caption


def entries_on(page: Path) -> dict[str, str]:
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    found = re.finditer(r"^### .*\n\n`\./run (\w+)(?s:.*?)(?=^#|\Z)", text, re.MULTILINE)
    return {each[1]: each[0].strip() for each in found}


def merged_verdicts(*files: Path) -> list[Json]:
    """For each claim and corpus, the verdict of the last file that has one."""
    texts = (path.read_text(encoding="utf-8") for path in files if path.exists())
    rows = (row for text in texts for row in csv.DictReader(text.splitlines()) if row["verdict"] != NOT_RUN)
    return list({(row["claim"], row["corpus"]): row for row in rows}.values())


def verdict_entries(rows: list[Json]) -> Iterator[str]:
    for claim in CLAIMS:
        if own := [row for row in rows if row["claim"] == claim.name]:
            yield f"### {claim.name} {claim.statement}"
        for row in own:
            provisional = ", provisionally" * (row["provisional"] == "true")
            yield f"On {row['corpus']}, it is **{row['verdict']}**{provisional}:"
            yield "\n".join(f"- {part}" for part in row["evidence"].split("; "))


def build(results: Path, gallery: Path) -> None:
    if not (config := saved_config(results)):
        raise UserError(f"{results} holds no run")
    shown = {name: each for name, each in products(config).items() if each.target.groups}
    drawn, entries = (
        [name for name, each in shown.items() if each.is_drawn],
        entries_on(gallery.with_suffix(".md")),
    )
    gallery.mkdir(exist_ok=True)
    entries |= {name: "\n\n".join(entry(shown[name], gallery)) for name in drawn}
    parts = [INTRODUCTION.strip()]
    if verdicts := merged_verdicts(gallery / "claims.csv", results / "claims.csv"):
        write_csv(gallery / "claims.csv", sorted(verdicts, key=itemgetter("claim")))
        parts += [VERDICTS.strip(), *verdict_entries(verdicts)]
    for chapter, names in groupby(
        filter(entries.__contains__, shown), lambda name: shown[name].target.number[:1]
    ):
        parts += [
            f"## Chapter {chapter[0]}" if chapter else "## The talk, and beyond",
            *map(entries.__getitem__, names),
        ]
    parts += [PROBES.strip()] * (gallery / "probes.html").exists()
    gallery.with_suffix(".md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--docs", type=Path, default=Path(__file__).parent)
    arguments = parser.parse_args()
    with without_traceback():
        build(arguments.results, arguments.docs / "gallery")
