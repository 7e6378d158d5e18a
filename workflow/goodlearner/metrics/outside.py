"""Scores another system's output as if one of our models had made it."""

from goodlearner.corpora.reading import plain_lines
from goodlearner.descriptions.models import Evaluation, OutsideEvaluation
from goodlearner.errors import UserError
from goodlearner.files import Json
from goodlearner.metrics.scored_text import scored_text
from goodlearner.splits.selection import selected_lines, sentences_of
from goodlearner.workspace import Workspace


def run(step: OutsideEvaluation, workspace: Workspace) -> Json:
    outputs = list(plain_lines(step.output))
    expected = len(sentences_of(step.test, "target", workspace))
    if len(outputs) != expected:
        raise UserError(
            f"{step.output.path} has {len(outputs)} lines, but the test set of `{step.test.ids.name}` has "
            f"{expected}. Translate corpora/{step.test.ids.name}/test.{step.test.source} line by line."
        )
    outputs = [outputs[line] for line in selected_lines(step.test, workspace)]
    scored = scored_text(outputs, step.test, Evaluation.metrics, workspace)
    return {"checkpoints": {"chosen": {"test": scored}}}
