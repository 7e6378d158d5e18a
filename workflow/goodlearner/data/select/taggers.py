"""Named-entity taggers: each is a function from a sentence to its entities, as they stand in it."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from goodlearner.core.descriptions.sources import File
from goodlearner.core.errors import UserError
from goodlearner.core.storage import as_plain_file

Tagger = Callable[[str], list[str]]


def outermost(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the spans that lie inside no other.

    To NameTag, a first name inside a full name is a second entity.
    """
    kept: list[tuple[int, int]] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or end > kept[-1][1]:
            kept.append((start, end))
    return kept


def nametag(model: File) -> Tagger:
    from ufal import nametag

    with tempfile.TemporaryDirectory() as scratch:
        recognizer = nametag.Ner.load(str(as_plain_file(model, Path(scratch))))
    if recognizer is None:
        raise UserError(f"{model.path or model.name} is not a NameTag 1 model")
    tokenizer = recognizer.newTokenizer()

    def tag(sentence: str) -> list[str]:
        forms, tokens, entities = nametag.Forms(), nametag.TokenRanges(), nametag.NamedEntities()
        spans = []
        tokenizer.setText(sentence)
        while tokenizer.nextSentence(forms, tokens):
            recognizer.recognize(forms, entities)
            for entity in entities:
                first, last = tokens[entity.start], tokens[entity.start + entity.length - 1]
                spans.append((first.start, last.start + last.length))
        return [sentence[start:end] for start, end in outermost(spans)]

    return tag


def hugging_face(name: str) -> Tagger:
    from transformers import pipeline

    try:
        classify = pipeline("token-classification", model=name, aggregation_strategy="first")
    except (OSError, ValueError) as error:
        raise UserError(f"could not load the tagger {name}; check `entities.tagger`. {error}") from error
    return lambda sentence: [sentence[entity["start"] : entity["end"]] for entity in classify(sentence)]


def load_tagger(model: File | str) -> Tagger:
    return nametag(model) if isinstance(model, File) else hugging_face(model)
