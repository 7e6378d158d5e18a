"""What a check is given."""

from typing import NamedTuple

from goodlearner.core.descriptions.languages import Language


class Line(NamedTuple):
    """A source with its translation. A check takes one, and returns what is wrong, or an empty string."""

    source: str
    output: str
    languages: tuple[Language, Language]


def quoted(texts: list[str]) -> str:
    """List the first few of some texts for a message."""
    shown = ", ".join(f"“{text:.60}”" for text in texts[:3])
    return f"{shown} and {len(texts) - 3} more" if len(texts) > 3 else shown
