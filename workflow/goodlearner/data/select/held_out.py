"""Takes the sentences with names out of a training text, so that they can be tested on."""

from itertools import compress

from goodlearner.core.descriptions.data import WithoutEntities
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.texts import all_blocks, block_path, read_block, read_text, write_block, write_text


def run(corpus: WithoutEntities, workspace: Workspace) -> Json:
    parent = corpus.entities.corpus
    origin, folder = workspace.folder(parent), workspace.folder(corpus)
    # By the source's text, so that its duplicates go too.
    held_out = {found["pair"][0] for found in workspace.summary(corpus.entities)["pairs"]}
    stays = [source not in held_out for source in read_text(origin, f"train.{corpus.languages[0]}")]
    for name in (f"train.{language}" for language in corpus.languages):
        write_text(folder, name, compress(read_text(origin, name), stays))
    for split, language, number, path in all_blocks(origin, corpus.languages):
        if split != "train":
            write_block(block_path(folder, f"{split}.{language}", number), read_block(path))
    return {"train": {"read": len(stays), "kept": sum(stays), "dropped": {"has_name": stays.count(False)}}}
