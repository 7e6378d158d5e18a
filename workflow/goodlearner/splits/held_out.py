"""Takes the sentences with names out of a training text, so that they can be tested on."""

import shutil

from goodlearner.descriptions.corpora import SPLITS
from goodlearner.descriptions.data import WithoutEntities
from goodlearner.files import Json, read_lines, write_lines
from goodlearner.workspace import Workspace


def run(corpus: WithoutEntities, workspace: Workspace) -> Json:
    parent = corpus.entities.corpus
    origin, folder = workspace.folder(parent), workspace.folder(corpus)
    # By the source's text, so that its duplicates go too.
    held_out = {found["pair"][0] for found in workspace.summary(corpus.entities)["pairs"]}
    stays = [source not in held_out for source in read_lines(origin / f"train.{corpus.languages[0]}")]
    for language in corpus.languages:
        lines = zip(read_lines(origin / f"train.{language}"), stays, strict=True)
        write_lines(folder / f"train.{language}", (line for line, kept in lines if kept))
        for path in (origin / f"{split}.{language}" for split in SPLITS[1:]):
            if path.exists():
                shutil.copyfile(path, folder / path.name)
    return {"train": {"read": len(stays), "kept": sum(stays), "dropped": {"has_name": stays.count(False)}}}
