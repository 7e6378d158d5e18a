"""Surveys an encoded corpus: its lengths, its near-duplicates, and the BLEU that its encoding loses."""

from functools import partial

import numpy as np

from goodlearner.core.descriptions.corpora import SPLITS
from goodlearner.core.descriptions.data import SIDES, CorpusSurvey, DatasetView
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.round_trip import ceiling_bleu
from goodlearner.data.near_duplicates import near_duplicates
from goodlearner.data.select.selection import sentences_of
from goodlearner.data.texts import read_text


def run(step: CorpusSurvey, workspace: Workspace) -> Json:
    folder, found = workspace.folder(step.ids.corpus), {}
    for split in (split for split in SPLITS if split in workspace.summary(step.ids)):
        text = DatasetView.of(step.ids, split)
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
