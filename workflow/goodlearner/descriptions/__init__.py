"""Immutable descriptions of everything the pipeline makes. They use the standard library alone."""

from goodlearner.descriptions import corpora, data, languages, models, routing, sources, systems, workloads

__all__ = ["corpora", "data", "languages", "models", "routing", "sources", "systems", "workloads"]
