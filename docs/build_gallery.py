"""Rewrites docs/gallery.md and docs/gallery/ from a finished run of `all`: `build_gallery.py RESULTS`."""

import argparse
import shutil
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from PIL import Image

from goodlearner.config.saved import saved_config
from goodlearner.descriptions.models import Model
from goodlearner.errors import UserError, without_traceback
from goodlearner.pipeline.targets import Product, products

LARGEST_CSV = 25_000  # bytes
COLOURS = 128  # a palette makes a picture three times smaller
INTRODUCTION = """\
# Gallery

Every target of `./run all --config 'seeds={seeds}'` ({label}).
The recipes were tuned to show the effects, with another seed. [Measurements](measurements.md) says what the
results show, and [targets](targets.md) what the columns mean. The example sentences are by the translators of
[the software corpora](corpora.md#built-in-corpora).

A cost counts all models that the target needs, although targets share most of them. Its minutes are the wall
time of their updates, without validation and testing; [performance](performance.md) has the conditions.

Tables 6.3 and 6.4 are missing, because they need [people's judgements](targets.md#chapter-6-modularity).
`.venv/bin/python docs/build_gallery.py results/laptop` writes this page, and copies the run's
[claims.csv](gallery/claims.csv).
"""


def cost(product: Product) -> str:
    models = [step for step in product.lineage.values() if isinstance(step, Model)]
    if not models:
        return "trains nothing"
    seconds = sum(product.config.workspace.summary(model)["seconds"] for model in models)
    return f"{len(models)} model{'s' * (len(models) > 1)}, {seconds / 60:.1f} core-minutes"


def entry(product: Product, gallery: Path) -> Iterator[str]:
    name, table = product.target.name, product.stem.with_suffix(".csv")
    facts = [f"`./run {name}`", cost(product)]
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


def build(results: Path, gallery: Path) -> None:
    config = saved_config(results)
    shown = [each for each in products(config).values() if each.target.in_groups] if config else []
    if not config or not all(Path(file).exists() for each in shown for file in each.outputs):
        raise UserError(f"{results} does not hold a finished run of `all` by this code")
    shutil.rmtree(gallery, ignore_errors=True)
    gallery.mkdir()
    shutil.copy(results / "claims.csv", gallery)
    parts = [INTRODUCTION.format(seeds=config.general.seeds, label=config.label).strip()]
    for chapter, members in groupby(shown, lambda each: each.target.number[:1]):
        parts.append(f"## Chapter {chapter[0]}" if chapter else "## The talk, and beyond")
        parts += [part for product in members for part in entry(product, gallery)]
    gallery.with_suffix(".md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--docs", type=Path, default=Path(__file__).parent)
    arguments = parser.parse_args()
    with without_traceback():
        build(arguments.results, arguments.docs / "gallery")
