"""Finds the surveys of a corpus that a target's bins are still waiting for."""

from goodlearner.core.descriptions.data import CorpusSurvey, DatasetView, InBins
from goodlearner.core.descriptions.steps import lineage
from goodlearner.pipeline.configured_target import ConfiguredTarget


def awaited_surveys(configured: ConfiguredTarget) -> list[CorpusSurvey]:
    """Return the surveys that a target still needs.

    Until they are made, its steps are those of placeholder bins.
    """
    if not (awaited := configured.config.awaited_surveys):
        return []
    steps = lineage(configured.steps_for(configured.seeds[0]).values()).values()
    binned = {
        text.ids.folder for step in steps for text in step.parts(DatasetView) if isinstance(text.keep, InBins)
    }
    return [survey for surveys in awaited.values() if surveys[0].ids.folder in binned for survey in surveys]
