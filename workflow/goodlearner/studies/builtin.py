"""Registers our own studies, in the same way as a plug-in registers its own."""

from goodlearner.engine.methods.builtin import our_methods
from goodlearner.registry import Registry
from goodlearner.studies import (
    consolidation,
    entities,
    heads,
    judgements,
    length,
    modular_strings,
    modular_translation,
    multilingual,
    overview,
    pretraining,
    probes,
    second_opinion,
    similarity,
    strings,
    systems,
)
from goodlearner.studies.remedies import forgetting_remedies, length_remedies, name_remedies, positions

OURS = [
    consolidation,
    entities,
    heads,
    judgements,
    length,
    modular_strings,
    modular_translation,
    multilingual,
    overview,
    positions,
    pretraining,
    probes,
    second_opinion,
    similarity,
    strings,
    systems,
    length_remedies,
    name_remedies,
    forgetting_remedies,
]


def our_registry() -> Registry:
    registry = our_methods()
    for module in OURS:
        registry.add_study(module.__name__.rpartition(".")[2], lambda study=module.STUDY: study)  # type: ignore[misc]
    return registry
