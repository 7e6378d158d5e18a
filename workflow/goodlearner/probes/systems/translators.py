"""Picks the translator for a system's description."""

from goodlearner.core.descriptions.systems import ChatEndpoint, Command, Exchange, HuggingFace, System
from goodlearner.core.translator import Translator
from goodlearner.core.workspace import Workspace
from goodlearner.probes.systems.exchange import ExchangeTranslator
from goodlearner.probes.systems.processes import (
    SILENCE_SECONDS,
    CommandTranslator,
    HuggingFaceTranslator,
    OurTranslator,
)


def translator_for(
    name: str, system: System, workspace: Workspace, patience: float = SILENCE_SECONDS
) -> Translator:
    """`patience` is the number of seconds for which a command or a server may be silent."""
    if isinstance(system, Command):
        return CommandTranslator(name, system, patience)
    if isinstance(system, Exchange):
        return ExchangeTranslator(name, system)
    if isinstance(system, ChatEndpoint):
        from goodlearner.probes.systems.endpoint import EndpointTranslator  # slow to import

        return EndpointTranslator(name, system, patience)
    if isinstance(system, HuggingFace):
        return HuggingFaceTranslator(name, system, workspace)
    return OurTranslator(name, system, workspace)
