"""What the readers of translators' files share. Such a file has two languages, or keys and one language.

A translation that is missing or marked as unfinished gives an empty side, so its pair is dropped and counted.
"""

import re
from collections.abc import Sequence

from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import UserError
from goodlearner.data.read.language_names import places_of
from goodlearner.data.read.opening import label

Row = tuple[str, ...]

KEY = re.compile(r"[\w-]+([._:/][\w-]+)+", re.ASCII)  # such as yard.gate or MENU_OPEN
MOSTLY = 0.8


def sides_for(file: File, languages: tuple[str, ...], source: str, target: str) -> list[int]:
    """Return, for each language, 0 if it is the file's source and 1 if its target.

    A file may leave them unnamed.
    """
    is_target = [bool(places_of(each, [target])) for each in languages]
    is_source = [bool(places_of(each, [source])) for each in languages]
    if len(languages) == 1 and (is_target[0] or is_source[0] or not target):
        return [0 if is_source[0] else 1]
    for sides in ([0, 1], [1, 0]) if len(languages) == 2 else ():
        if (is_source[sides[0]] or not source) and (is_target[sides[1]] or not target):
            return sides
    named = f"from `{source}` into `{target}`" if source else f"into `{target}`"
    raise UserError(f"{label(file)} translates {named}, which does not fit `languages`, {list(languages)}")


def refuse_keys(file: File, sources: Sequence[str]) -> None:
    """Object to a file whose sources only name its messages, and so are no text to translate."""
    keys = [each for each in sources if KEY.fullmatch(each)]
    if len(keys) > 1 and len(keys) >= MOSTLY * len(sources):
        raise UserError(
            f"{label(file)} has keys such as `{keys[0]}` in place of text. Give a file for each language."
        )
