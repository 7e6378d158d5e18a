"""Replaces each sentence's name with random ones (thesis section 4.3.1)."""

import random
from string import ascii_lowercase

from goodlearner.core.descriptions.data import Substituted
from goodlearner.core.errors import UserError, warn
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.subwords import word_encoder
from goodlearner.data.select.copied_names import holds, whole_word
from goodlearner.data.select.corpus_statistics import TINY_TEST
from goodlearner.data.select.tagging import WORD
from goodlearner.data.texts import read_text, write_text

ADVICE = "Raise `entities.held_out`, use a test set with more names, or change `entities.tagger`."


def random_name(letters: int, pair: list[str]) -> str:
    """Draw a name that is no word of the pair. It is seeded by the pair, so every run draws the same."""
    generator = random.Random(f"{letters} {pair}")
    while True:
        name = "".join(generator.choices(ascii_lowercase, k=letters)).capitalize()
        if not any(holds(side, name) for side in pair):
            return name


def unseen_names(corpus: Substituted, workspace: Workspace) -> set[str]:
    """Return the real names that are nowhere in the text that the vocabulary was learned from."""
    unseen = set(corpus.real_names)
    for known in (text.corpus for text in corpus.vocabulary.texts if unseen):
        for language in known.languages:
            for line in read_text(workspace.folder(known), f"train.{language}"):
                unseen.difference_update(WORD.findall(line))
    return unseen


def run(corpus: Substituted, workspace: Workspace) -> Json:
    originals = [found for entities in corpus.entities for found in workspace.summary(entities)["pairs"]]
    if len(originals) < TINY_TEST:
        problem = (
            f"{len(originals)} test pairs have exactly one name that is the same on both sides. {ADVICE}"
        )
        if not originals:
            raise UserError(problem)
        warn(f"only {problem}")
    encode = word_encoder(workspace.folder(corpus.vocabulary), corpus.vocabulary.subwords.method)
    names, pairs, real = [], [], sorted(unseen_names(corpus, workspace))
    for letters in corpus.lengths:
        fitting = [name for name in real if len(name) == letters]
        for at, found in enumerate(originals if fitting or not corpus.real_names else []):
            names.append(
                name := fitting[at % len(fitting)] if fitting else random_name(letters, found["pair"])
            )
            pairs.append([whole_word(found["name"]).sub(name, side) for side in found["pair"]])
    for side, language in enumerate(corpus.languages):
        write_text(workspace.folder(corpus), f"test.{language}", (pair[side] for pair in pairs))
    examples = [
        {"original": found["pair"], "replaced": pair}
        for found, pair in zip(originals, pairs[len(corpus.lengths) // 2 * len(originals) :], strict=False)
    ]
    return {"names": names, "subwords": [len(encode(name)) for name in names], "examples": examples}
