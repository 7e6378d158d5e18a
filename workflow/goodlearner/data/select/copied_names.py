"""What counts as a copied name (thesis section 4.3.1)."""

import re
from collections.abc import Iterable


def whole_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def holds(sentence: str, name: str) -> bool:
    return bool(whole_word(name).search(sentence))


def is_untranslated(output: str, source: str, reference: str) -> bool:
    """Tell whether an output is the source, or most of its words are the source's and not the reference's."""
    words, given, wanted = (re.findall(r"\w+", each.casefold()) for each in (output, source, reference))
    left = sum(word in given and word not in wanted for word in words)
    return words == given or 2 * left > len(words)


def is_in_a_translation(name: str, output: str, source: str, reference: str) -> bool:
    """Tell whether a name stands once in an output that is a translation.

    That is stricter than the thesis, under whose rule a plain copy of the source is always right.
    """
    return len(whole_word(name).findall(output)) == 1 and not is_untranslated(output, source, reference)


def only_shared(entities: Iterable[str], sides: Iterable[str]) -> str | None:
    """Return the entity that stands unchanged and once on every side, if there is exactly one such entity."""
    sides = list(sides)
    shared = [entity for entity in entities if all(holds(side, entity) for side in sides)]
    is_single = len(shared) == 1 and all(len(whole_word(shared[0]).findall(side)) == 1 for side in sides)
    return shared[0] if is_single else None
