"""Passes a corpus through a plug-in's rewriter."""

from pathlib import Path

from goodlearner.core.descriptions.corpora import SPLITS
from goodlearner.core.descriptions.derived import Rewritten
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.texts import TextWriter, blocks, read_text
from goodlearner.registry import Registry
from goodlearner.runtime.plugins import Plugin, with_plugins


def is_a_sentence(text: object) -> bool:
    return isinstance(text, str) and bool(text.strip()) and "\n" not in text


def is_a_pair(pair: object, languages: int) -> bool:
    return isinstance(pair, tuple | list) and len(pair) == languages and all(map(is_a_sentence, pair))


def run(corpus: Rewritten, workspace: Workspace) -> Json:
    rewriter, languages, origin = corpus.rewriter, corpus.languages, workspace.folder(corpus.original)
    registry = with_plugins(Registry(), [Plugin.stored(Path(workspace.results), rewriter.code)])
    rewrite, counts = registry.rewriters[rewriter.name].make, {}
    for split in (split for split in SPLITS if blocks(origin, f"{split}.{languages[0]}")):
        names = [f"{split}.{language}" for language in languages]
        pairs = zip(*(read_text(origin, name) for name in names), strict=True)
        writers, kept = [TextWriter(workspace.folder(corpus), name) for name in names], 0
        for pair in rewrite(pairs, split, **dict(rewriter.options)):
            if not is_a_pair(pair, len(languages)):
                raise UserError(
                    f"the rewriter `{rewriter.name}` gave {pair!r:.200} in the {split} split. "
                    f"It must give {len(languages)} line(s) of text for each pair, none of them empty."
                )
            for writer, sentence in zip(writers, pair, strict=True):
                writer.add(sentence)
            kept += 1
        if not kept:
            raise UserError(f"the rewriter `{rewriter.name}` left nothing of the {split} split")
        for writer in writers:
            writer.flush()
        counts[split] = {"kept": kept}
    return counts
