"""Surveys a corpus ahead of the run whose bins follow from it, because the bins name that run's models."""

import sys
from collections.abc import Iterable

from goodlearner.core.descriptions.data import InBins, Overview, Text
from goodlearner.core.descriptions.steps import lineage
from goodlearner.core.errors import UserError, note
from goodlearner.core.store.records import Records
from goodlearner.core.workspace import Workspace
from goodlearner.job import perform
from goodlearner.pipeline.planning.schedule import Scheduler
from goodlearner.pipeline.planning.sizes import pairs_read
from goodlearner.pipeline.targets import Product
from goodlearner.studies.loading import Config, with_chosen_bins

MOST_PAIRS_AT_ONCE = 2_000_000  # that are prepared before the run, in its own process


def surveys_for(config: Config, products: Iterable[Product]) -> dict[str, list[Overview]]:
    """Return those of the config's awaited surveys that decide the bins of `products`."""
    if not config.awaited_surveys:
        return {}
    steps = lineage(step for each in products for step in each.steps_for(each.seeds[0]).values()).values()
    binned = {text.ids.folder for step in steps for text in step.parts(Text) if isinstance(text.keep, InBins)}
    return {
        path: surveys for path, surveys in config.awaited_surveys.items() if surveys[0].ids.folder in binned
    }


def surveyed(config: Config, surveys: dict[str, list[Overview]], workspace: Workspace) -> Config:
    """Make the `surveys`, and return the config with the bins that follow from them."""
    for path, steps in surveys.items():
        if max(map(pairs_read, steps)) > MOST_PAIRS_AT_ONCE:
            first = "run `corpus_overview` first, or " if path == "length" else ""
            raise UserError(
                f"the bins follow from the corpus, which is too large to prepare outside jobs. So {first}"
                f"state `{path}.bins`."
            )
        for task in Scheduler(Records(workspace), lambda step: False, []).tasks(steps).values():
            print(f"{task}, to choose the bins", file=sys.stderr, flush=True)
            perform(task.step, workspace)
    chosen = with_chosen_bins(config)
    for path in surveys:
        note(f"`{path}.bins` is {chosen.length_settings(path).bins}, from the corpus's own lengths.")
    return chosen
