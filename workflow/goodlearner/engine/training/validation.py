"""Scores a model in training on its validation texts, taken as one."""

import math

import torch

from goodlearner.core.descriptions.models import Decoding, Model
from goodlearner.core.workspace import Workspace
from goodlearner.data.select.selection import plain_text
from goodlearner.engine.batches import Pairs, by_length
from goodlearner.engine.decoding.translating import DatasetTranslator, Ensemble
from goodlearner.metrics.scores import score, sentence_statistics
from goodlearner.nn.loss import cross_entropy
from goodlearner.nn.transformer import Transformer


class Validation:
    def __init__(self, model: Model, workspace: Workspace) -> None:
        self.recipe, self.device = model.recipe, workspace.device
        self.pairs = Pairs(model.valid, workspace)
        decoded = () if self.recipe.select_by == "loss" else model.valid
        self.parts = [
            (
                DatasetTranslator.of(text, workspace),
                plain_text(text, "target", workspace),
                text.spoken("target"),
            )
            for text in decoded
        ]
        self.decoding = Decoding(beam=1, max_length=int(1.5 * self.pairs.target.lengths.max()))

    def loss(self, network: Transformer) -> float:
        """Return the validation loss in nats per token, without label smoothing or any penalty."""
        total = 0.0
        for rows in by_length(self.pairs.sizes, self.recipe.batch_tokens, len(self.pairs)):
            source, target = self.pairs.padded(rows, self.device)
            total += float(cross_entropy(network(source, target), target, smoothing=0))
        return total / int(self.pairs.target.lengths.sum())

    @torch.no_grad()
    def __call__(self, network: Transformer) -> dict[str, float]:
        loss = self.loss(network.eval())
        scores = {"loss": loss, "perplexity": math.exp(min(loss, 700))}
        metric, statistics, ensemble = self.recipe.select_by, [], Ensemble([network])
        for translator, references, language in self.parts:
            outputs = translator.as_text(translator.search(ensemble, self.decoding))
            statistics += sentence_statistics(metric, outputs, references, language).rows
        return scores | {metric: score(metric, statistics)} if statistics else scores
