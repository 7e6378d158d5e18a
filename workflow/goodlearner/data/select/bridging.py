"""Pairs up two corpora's translations of the same held-out sentences, for zero-shot tests."""

from goodlearner.core.descriptions.corpora import Corpus
from goodlearner.core.descriptions.derived import Bridged
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.texts import read_text, write_text


def translations(corpus: Corpus, split: str, common: str, other: str, workspace: Workspace) -> dict[str, str]:
    """Return the translation of each sentence of the common language. Of several it takes the last."""
    sides = (read_text(workspace.folder(corpus), f"{split}.{language}") for language in (common, other))
    return dict(zip(*sides, strict=True))


def run(corpus: Bridged, workspace: Workspace) -> Json:
    counts = {}
    for split in ("valid", "test"):
        first, second = (
            translations(each, split, corpus.common, language, workspace)
            for each, language in zip((corpus.first, corpus.second), corpus.languages, strict=True)
        )
        if not (shared := [sentence for sentence in first if sentence in second]):
            raise UserError(
                f"the {split} splits of `{corpus.first.name}` and `{corpus.second.name}` have no "
                f"`{corpus.common}` sentence in common. Both must translate the same text."
            )
        for language, side in zip(corpus.languages, (first, second), strict=True):
            write_text(workspace.folder(corpus), f"{split}.{language}", map(side.__getitem__, shared))
        counts[split] = {"kept": len(shared)}
    return counts
