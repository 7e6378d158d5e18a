"""Scores the translations of a dataset."""

from collections.abc import Sequence

from goodlearner.core.descriptions.data import SIDES, DatasetView
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.select.selection import further_references, plain_text, selected_lines, sentences_of
from goodlearner.metrics.scored_text import MORE_REFERENCES, Scored
from goodlearner.metrics.scores import sentence_statistics


def scored_text(outputs: list[str], text: DatasetView, metrics: Sequence[str], workspace: Workspace) -> Json:
    lines = selected_lines(text, workspace)
    columns: Json = {"output": outputs}
    for side in SIDES:
        columns[side] = plain_text(text, side, workspace)
        columns[f"{side}_length"] = sentences_of(text, side, workspace).lengths[lines].tolist()
    if more := further_references(text, workspace):
        columns[MORE_REFERENCES] = more
    signatures = {}
    for metric in metrics:
        statistics = sentence_statistics(metric, outputs, columns["target"], text.spoken("target"), more)
        columns[metric], signatures[metric] = statistics
    scores = Scored(columns).scores([*metrics, "length_ratio"] if "bleu" in metrics else metrics)
    return {"scores": scores, "signatures": signatures, "sentences": columns}
