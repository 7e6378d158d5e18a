"""The thesis's own settings and numbers, in the form that a claim's criterion takes."""

from functools import cache
from typing import Any

from goodlearner.metrics.bootstrap import Sample, exactly
from goodlearner.report.published import published_values
from goodlearner.studies.loading import Config, load_config


@cache
def thesis_config() -> Config:
    return load_config({"preset": "thesis"})


def thesis_settings(study: str) -> Any:
    return thesis_config().sections[study]


def thesis_samples(target: str, metric: str = "bleu") -> dict[tuple, Sample]:
    """Return a target's published values by their keys, as samples without any spread."""
    return {keys: exactly(value) for keys, value in published_values(target, metric).items()}
