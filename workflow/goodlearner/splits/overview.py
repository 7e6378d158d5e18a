"""What a corpus is like once it is encoded: its lengths, its near-duplicates, and what its ids lose."""

from functools import partial

import numpy as np

from goodlearner.corpora.round_trip import ceiling_bleu
from goodlearner.corpora.texts import read_text
from goodlearner.descriptions.corpora import SPLITS
from goodlearner.descriptions.data import SIDES, Overview, Text
from goodlearner.files import Json
from goodlearner.splits.near_duplicates import near_duplicates
from goodlearner.splits.selection import sentences_of
from goodlearner.workspace import Workspace


def run(step: Overview, workspace: Workspace) -> Json:
    folder, found = workspace.folder(step.ids.corpus), {}
    for split in (split for split in SPLITS if split in workspace.summary(step.ids)):
        text = Text.of(step.ids, split)
        found[split] = {
            side: {"lengths": np.bincount(sentences_of(text, side, workspace).lengths).tolist()}
            for side in SIDES
        }
    if "test" in found:
        for side, language in zip(SIDES, step.ids.languages, strict=True):
            tested = list(read_text(folder, f"test.{language}"))
            near = near_duplicates(tested, partial(read_text, folder, f"train.{language}"))
            found["test"][side]["near_duplicates"] = 100 * sum(near) / len(near)
        found["test"]["target"]["ceiling_bleu"] = ceiling_bleu(
            step.ids, "test", step.ids.languages[1], workspace
        )
    return {"splits": found}
