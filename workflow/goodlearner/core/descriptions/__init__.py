"""Immutable descriptions of everything the pipeline makes. They use the standard library alone."""

# `unpack` finds a kind by its name, so all must be loaded.
from goodlearner.core.descriptions import (  # noqa: F401
    corpora,
    data,
    derived,
    languages,
    models,
    routing,
    sources,
    systems,
    workloads,
)
