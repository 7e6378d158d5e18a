"""Tells the user, between preparing the data and training, how many passes each model will make over its
data.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import ceil

import numpy as np

from goodlearner.core.descriptions.corpora import edits_strings
from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.models import Evaluation, Model, Recipe
from goodlearner.core.errors import note, warn
from goodlearner.core.workspace import Workspace
from goodlearner.data.select.selection import selected_lines, sentences_of
from goodlearner.engine.batching import epoch_batches, fitting
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.drawing.keys import updates_key
from goodlearner.pipeline.drawing.remarks import low_cap_warning

SAMPLED_PAIRS = 200_000  # of a larger text, which tell how many pairs a batch holds
FEW_PASSES, ADVISED_PASSES = 2, 5
PLENTY = 50_000_000  # tokens, from which a model learns without seeing its pairs again
MOST_LINES = 20  # in the terminal; the log has all


@dataclass(frozen=True)
class Exposure:
    """How much of its training data a model will see."""

    pairs: int
    updates_an_epoch: float
    recipe: Recipe

    @property
    def passes(self) -> float | None:
        """The most epochs that it will train for, or None if only early stopping ends the training."""
        by_updates = self.recipe.updates and self.recipe.updates / self.updates_an_epoch
        return min(filter(None, [by_updates, self.recipe.epochs]), default=None)

    @property
    def is_too_little(self) -> bool:
        recipe = self.recipe
        if not recipe.updates or recipe.updates * recipe.accumulate * recipe.batch_tokens >= PLENTY:
            return False
        return recipe.updates < FEW_PASSES * self.updates_an_epoch

    def __str__(self) -> str:
        if self.passes is None:
            return f"passes over its {self.pairs:,} pairs until it stops improving"
        passes = f"{self.passes:.0f}" if self.passes >= 10 else f"{self.passes:.2g}"
        return f"gets {'up to ' if self.recipe.patience else ''}{passes} passes over its {self.pairs:,} pairs"


class Briefing:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.exposure = cache(self.measured_exposure)  # seeds share it

    def lengths_of(self, text: DatasetView) -> np.ndarray:
        """Return the lengths [side, pair] that training sees. Without a source, the target stands for it."""
        lines = selected_lines(text, self.workspace)
        source = sentences_of(text, "source" if text.source else "target", self.workspace).lengths[lines]
        target = sentences_of(text, "target", self.workspace).lengths[lines]
        return np.stack([source + text.tagged, target]) + 1

    def measured_exposure(self, texts: tuple[DatasetView, ...], recipe: Recipe) -> Exposure:
        pairs, batches = 0, 0.0
        for text in texts:
            lengths = self.lengths_of(text)
            lengths = lengths[:, fitting(lengths.max(axis=0), recipe)]
            if count := lengths.shape[1]:
                sources, targets = lengths[:, :: ceil(count / SAMPLED_PAIRS)]
                sampled = len(epoch_batches(np.arange(len(targets)), sources, targets, recipe))
                pairs, batches = pairs + count, batches + text.weight * sampled * count / len(targets)
        return Exposure(pairs, max(1, batches / recipe.accumulate), recipe)

    def has_its_data(self, *texts: DatasetView) -> bool:
        """Tell whether some datasets exist before any training.

        A back-translation has to wait for another model.
        """
        return not any(text.ids.is_learned for text in texts)

    def pass_lines(self, models: list[Model]) -> list[str]:
        known = (model for model in models if self.has_its_data(*model.train))
        return list(dict.fromkeys(f"{each.slug} {self.exposure(each.train, each.recipe)}." for each in known))

    def advice(self, configured: ConfiguredTarget, models: list[Model]) -> Iterator[str]:
        """Yield what to set for the models that start from nothing and get too few passes over a text.

        Generated strings all follow one rule, which a model learns without meeting any of them twice.
        """
        scarcest: dict[Recipe, tuple[Model, Exposure]] = {}
        on_text = (each for each in models if not each.parents and not edits_strings(each))
        for model in (each for each in on_text if self.has_its_data(*each.train)):
            own, other = self.exposure(model.train, model.recipe), scarcest.get(model.recipe)
            if own.is_too_little and (not other or own.updates_an_epoch > other[1].updates_an_epoch):
                scarcest[model.recipe] = model, own
        for model, exposure in scarcest.values():
            assert model.recipe.updates
            key = updates_key(configured, model, model.recipe.updates)
            updates = 100 * ceil(ADVISED_PASSES * exposure.updates_an_epoch / 100)
            yield (
                f"under {FEW_PASSES} passes may be too few to learn from. To give {model.slug} "
                f"{ADVISED_PASSES}, set `{key}` to {updates}."
            )

    def cap_warnings(self, configured: ConfiguredTarget, evaluations: list[Evaluation]) -> Iterator[str]:
        stated = (step for step in evaluations if step.decoding.max_length and not edits_strings(step))
        tests = {(text, step.decoding.max_length): step for step in stated for _, text in step.tests}
        lengths = ((step, (self.lengths_of(text)[1] - 1).tolist()) for (text, _), step in tests.items())
        return low_cap_warning(configured, lengths)


def brief(requested: list[ConfiguredTarget], pending: set[str]) -> None:
    """Say how many passes each `pending` model will get, and what would spoil the results."""
    if not requested:
        return
    briefing = Briefing(requested[0].config.workspace)
    lines: dict[str, None] = {}  # each once, in their order
    advice: dict[str, None] = {}
    for configured in requested:
        own = [step for folder, step in configured.lineage.items() if folder in pending]
        pending = pending - configured.lineage.keys()
        models = [step for step in own if isinstance(step, Model)]
        lines |= dict.fromkeys(briefing.pass_lines(models))
        advice |= dict.fromkeys(briefing.advice(configured, models))
        for warning in briefing.cap_warnings(
            configured, [step for step in own if isinstance(step, Evaluation)]
        ):
            warn(warning)
    for number, line in enumerate(lines):
        if number < MOST_LINES:
            note(line)
        else:
            print(line)
    if len(lines) > MOST_LINES:
        note(f"{briefing.workspace.results}/logs/briefings/ has {len(lines) - MOST_LINES} more models.")
    for line in advice:
        note(line)
