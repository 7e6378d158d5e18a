"""Translates and scores all test sets of an evaluation in one process."""

import time
from dataclasses import replace

from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.models import UNSTABLE, Evaluation
from goodlearner.core.files import Json, write_lines
from goodlearner.core.workspace import Workspace
from goodlearner.data.scoring import scored_text
from goodlearner.engine.batches import Pairs, tag_id
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.decoding.masking import imposed_heads, mask_columns, mask_counts, mask_totals
from goodlearner.engine.decoding.processor_factory import ProcessorFactory
from goodlearner.engine.decoding.translating import DatasetTranslator, Ensemble, with_cap
from goodlearner.nn.routing.head_subsets import SubsetTransformer
from goodlearner.nn.routing.modular import ModularTransformer


def evaluate(ensemble: Ensemble, text: DatasetView, evaluation: Evaluation, workspace: Workspace) -> Json:
    translator = DatasetTranslator.of(
        text, workspace, processor_factory=ProcessorFactory(evaluation.model, workspace)
    )
    network, heads, decoding = ensemble.networks[0], None, with_cap(evaluation.decoding, text, workspace)
    if isinstance(network, SubsetTransformer) and evaluation.subset is not None:
        heads = imposed_heads(network, Pairs([text], workspace), evaluation, workspace)
    clock = time.process_time if workspace.device == "cpu" else time.monotonic
    started = clock()
    if evaluation.pivot:
        pivot_tag = tag_id(replace(text, target=evaluation.pivot), workspace)
        translator = translator.through(pivot_tag, ensemble, decoding)
    hypotheses = translator.search(ensemble, decoding, heads)
    seconds = clock() - started
    scored = scored_text(translator.as_text(hypotheses), text, evaluation.metrics, workspace)
    scored["seconds"], scored["cap"] = seconds, decoding.max_length
    scored["sentences"]["capped"] = [len(tokens) == decoding.max_length for tokens in hypotheses]
    if evaluation.end_probabilities:
        scored["sentences"]["end_probabilities"] = translator.end_probabilities(network, hypotheses)
    if isinstance(network, ModularTransformer) and not evaluation.soft_masks:
        counts = mask_counts(network, translator, hypotheses)
        scored["masks"] = mask_totals(counts)
        if evaluation.sentence_masks:
            scored["sentences"] |= mask_columns(counts)
    return scored


def run(evaluation: Evaluation, workspace: Workspace) -> Json:
    if reason := workspace.summary(evaluation.model).get(UNSTABLE):
        return {UNSTABLE: reason, "checkpoints": {"chosen": {}}}
    checkpoints = Checkpoints(evaluation.model, workspace)
    by_updates: dict[tuple[int, ...], Json] = {}  # the best checkpoint is often the last one too
    scores = {}
    for name in evaluation.checkpoints:
        updates = tuple(checkpoints.named(name))
        if updates not in by_updates:
            networks = checkpoints.networks(name)
            for network, update in zip(networks, updates, strict=True):
                if evaluation.soft_masks and isinstance(network, ModularTransformer):
                    network.soften(update)
            ensemble = Ensemble(networks)
            by_updates[updates] = {
                test: evaluate(ensemble, text, evaluation, workspace) for test, text in evaluation.tests
            }
        scores[name] = by_updates[updates]
        for test, scored in scores[name].items():
            write_lines(workspace.folder(evaluation) / f"{test}.{name}.txt", scored["sentences"]["output"])
    seconds = [sum(scored.pop("seconds") for scored in tests.values()) for tests in by_updates.values()]
    return {"checkpoints": scores, "search_seconds": seconds[0]}
