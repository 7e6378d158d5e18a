"""Translates and scores all test sets of an evaluation in one process."""

from goodlearner.descriptions.data import Text
from goodlearner.descriptions.models import Evaluation
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.translation import Translator
from goodlearner.files import Json, write_lines
from goodlearner.metrics.scored_text import scored_text
from goodlearner.nn.transformer import Transformer
from goodlearner.workspace import Workspace


def evaluate(networks: list[Transformer], text: Text, evaluation: Evaluation, workspace: Workspace) -> Json:
    translator = Translator(text, workspace)
    hypotheses = translator.search(networks, evaluation.decoding)
    scored = scored_text(translator.as_text(hypotheses), text, evaluation.metrics, workspace)
    scored["sentences"]["capped"] = [len(tokens) == evaluation.decoding.max_length for tokens in hypotheses]
    if evaluation.end_probabilities:
        scored["sentences"]["end_probabilities"] = translator.end_probabilities(networks[0], hypotheses)
    return scored


def run(evaluation: Evaluation, workspace: Workspace) -> Json:
    checkpoints = Checkpoints(evaluation.model, workspace)
    by_updates: dict[tuple[int, ...], Json] = {}  # the best checkpoint is often the last one too
    scores = {}
    for name in evaluation.checkpoints:
        updates = tuple(checkpoints.named(name))
        if updates not in by_updates:
            networks = checkpoints.networks(name)
            by_updates[updates] = {
                test: evaluate(networks, text, evaluation, workspace) for test, text in evaluation.tests
            }
        scores[name] = by_updates[updates]
        for test, scored in scores[name].items():
            write_lines(workspace.folder(evaluation) / f"{test}.{name}.txt", scored["sentences"]["output"])
    return {"checkpoints": scores}
