"""Tests anyone's translator: `probe` one, `compare` two, or `lint` a finished translation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from goodlearner.probes.library import compare, lint, probe

__all__ = ["compare", "lint", "probe"]


def __getattr__(name: str) -> Any:
    # A Hugging Face model's environment imports parts of this package, and lacks what the rest needs.
    if name in __all__:
        return getattr(import_module("goodlearner.probes.library"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
