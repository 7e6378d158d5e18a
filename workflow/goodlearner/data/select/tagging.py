"""Finds the pairs in which one name is copied from source to target."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from goodlearner.core.descriptions.data import Entities
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.select.copied_names import only_shared
from goodlearner.data.select.taggers import Tagger, load_tagger
from goodlearner.data.texts import read_text

WORD = re.compile(r"\w+")


def pairs_with_a_name(
    pairs: Iterable[tuple[str, ...]], tagged_side: int, tag: Tagger, context: tuple[int, int] | None = None
) -> Iterator[Json]:
    """Yield the pairs that share exactly one name.

    `context` has the fewest and the most lower-case words that the tagged side may have.
    """
    fewest, most = context or (0, math.inf)
    for line, pair in enumerate(pairs):
        source_words, target_words = (set(WORD.findall(side)) for side in pair)
        plain = sum(word[0].isalpha() and not word[0].isupper() for word in pair[tagged_side].split())
        if source_words.isdisjoint(target_words) or not fewest <= plain <= most:
            continue  # which spares the tagger most sentences
        if name := only_shared(tag(pair[tagged_side]), pair):
            yield {"line": line, "name": name, "pair": pair}


def run(step: Entities, workspace: Workspace) -> Json:
    languages = step.corpus.languages
    sides = (read_text(workspace.folder(step.corpus), f"{step.split}.{language}") for language in languages)
    found = pairs_with_a_name(
        zip(*sides, strict=True), languages.index(step.language), load_tagger(step.tagger), step.context_words
    )
    return {"pairs": list(islice(found, step.limit))}


def prefetch(step: Entities, workspace: Workspace) -> None:
    load_tagger(step.tagger)
