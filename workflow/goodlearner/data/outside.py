"""Scores another system's output as if one of our models had made it."""

from goodlearner.core.descriptions.models import Evaluation, OutsideEvaluation
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.read.opening import plain_lines
from goodlearner.data.scoring import scored_text
from goodlearner.data.select.selection import selected_lines, sentences_of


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
