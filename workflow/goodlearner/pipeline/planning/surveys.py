"""Finds the surveys of a corpus that a target's bins are still waiting for."""

from goodlearner.core.descriptions.data import InBins, Overview, Text
from goodlearner.core.descriptions.steps import lineage
from goodlearner.pipeline.targets import Product


def awaited_surveys(product: Product) -> list[Overview]:
    """Return the surveys that a target still needs.

    Until they are made, its steps are those of placeholder bins.
    """
    if not (awaited := product.config.awaited_surveys):
        return []
    steps = lineage(product.steps_for(product.seeds[0]).values()).values()
    binned = {text.ids.folder for step in steps for text in step.parts(Text) if isinstance(text.keep, InBins)}
    return [survey for surveys in awaited.values() if surveys[0].ids.folder in binned for survey in surveys]
