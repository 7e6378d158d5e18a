"""Writes one table or figure: `render.py TARGET CONFIG`, with the config as JSON."""

import json
import sys
from pathlib import Path

from goodlearner.config.loading import load_config
from goodlearner.errors import UserError, without_traceback
from goodlearner.pipeline.targets import Product, products
from goodlearner.report import judgements, tables
from goodlearner.report.pivot import pivot
from goodlearner.report.views import Examples, Sheet, Table


def write_files(product: Product) -> None:
    rows, view, stem = product.rows(), product.view, product.stem
    if not rows:
        raise UserError(f"{product.target.name} has nothing to show; its test sets are too small")
    caption = f"{product.caption} ({product.config.label})"
    if isinstance(view, Sheet):
        sheet = judgements.write_sheet(product.config.results / "judgements", product.target.name, rows)
        product.shown.write_text(
            judgements.instructions(caption, sheet, product.target.name), encoding="utf-8"
        )
    else:
        tables.write_csv(stem.with_suffix(".csv"), rows)
        if isinstance(view, Table | Examples):
            grid = pivot(rows, view)
            stem.with_suffix(".md").write_text(tables.markdown(grid, caption), encoding="utf-8")
            stem.with_suffix(".tex").write_text(tables.latex(grid, caption), encoding="utf-8")
        else:
            from goodlearner.report.figures import draw  # slow to import

            draw(rows, view, caption, stem)


def render(product: Product) -> None:
    for folder in (product.stem.parent, product.stamp.parent):
        folder.mkdir(parents=True, exist_ok=True)
    for outdated in product.stamp.parent.iterdir():
        outdated.unlink()
    try:
        write_files(product)
    except BaseException:
        for file in product.files:  # a table cut off by a full disk could pass for a whole one
            Path(file).unlink(missing_ok=True)
        raise
    product.stamp.touch()


if __name__ == "__main__":
    with without_traceback():
        render(products(load_config(json.loads(sys.argv[2])))[sys.argv[1]])
