"""Selects what a report shows: each target that has sound scores, under the config that made them."""

from functools import cached_property
from pathlib import Path

from goodlearner.core.files import short_hash
from goodlearner.core.store.contents import file_digest
from goodlearner.core.store.records import Records
from goodlearner.pipeline.products import products
from goodlearner.pipeline.remembered import remembered_products
from goodlearner.pipeline.saved import saved_runs
from goodlearner.pipeline.targets import Product, shared_code
from goodlearner.report.published import FOLDER
from goodlearner.studies.loading import Config

STAMP = ".drawn/report"


class Reportable:
    def __init__(self, config: Config) -> None:
        self.records = Records(config.workspace)
        self.everything = remembered_products(config.results, config.stated, config)
        scored = {name: each for name, each in self.everything.items() if each.has_scores}
        self.withheld = {name: why for name, each in scored.items() if (why := each.outdated(self.records))}
        self.shown = {name: each for name, each in scored.items() if name not in self.withheld}
        runs = saved_runs(config.results)
        self.latest = runs[0].loaded(config.results, None) if runs else config

    @cached_property
    def latest_products(self) -> dict[str, Product]:
        return products(self.latest)

    def notes(self, product: Product) -> list[str]:
        """Say how a target differs from what the folder's latest run would have made."""
        if product.revision_note:
            return [product.revision_note]
        now = self.latest_products.get(product.target.name)
        if now and list(now.steps) == list(product.steps):
            return []
        return ["It was made under another config than this folder's latest run."]

    @cached_property
    def fingerprint(self) -> str:
        shown = [[each.stamp.name, each.evidence(), self.notes(each)] for each in self.shown.values()]
        published = [file_digest(path) for path in sorted(FOLDER.iterdir())]
        return short_hash([shown, self.withheld, self.latest.label, shared_code(), published])


def written_from(results: Path) -> str:
    """Return the fingerprint of the contents from which the existing report was written."""
    return (results / STAMP).read_text().strip() if (results / STAMP).exists() else ""
