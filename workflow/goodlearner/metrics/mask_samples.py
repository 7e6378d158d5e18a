"""Bootstrap samples of the statistics of a modular model's masks."""

from collections.abc import Iterator

import numpy as np

from goodlearner.core.files import Json
from goodlearner.metrics.bootstrap import RESAMPLES, Sample, average
from goodlearner.metrics.masks import modules_of
from goodlearner.metrics.scored_text import Scored


def module_counts(evaluation: Json) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield for each module how often it was on and how often off, both as [resample, task].

    Only totals are stored, so a resample takes each sentence for one decision. That errs on the wide side.
    """
    tasks, generator = evaluation["checkpoints"]["chosen"].values(), np.random.default_rng(0)
    sentences = np.array([len(Scored(task["sentences"])) for task in tasks])
    for module in modules_of(tasks):
        decisions = np.add(module.on, module.off)
        share = np.array(module.on) / decisions
        drawn = generator.beta(
            sentences * share + 0.5, sentences * (1 - share) + 0.5, (RESAMPLES, len(share))
        )
        shares = np.vstack([share, drawn])
        yield shares * decisions, (1 - shares) * decisions


def selection_of(evaluation: Json) -> Sample:
    """Return the share of the decisions in which a module is on (eq. 6.13), averaged over modules."""
    return average(on.sum(1) / (on + off).sum(1) for on, off in module_counts(evaluation))


def selection_entropy_of(evaluation: Json) -> Sample:
    """Return the mean over modules of the entropy of being on (eq. 6.14), in nats."""
    from scipy.special import entr  # slow to import for every command

    shares = (on.sum(1) / (on + off).sum(1) for on, off in module_counts(evaluation))
    return average(entr(share) + entr(1 - share) for share in shares)


def task_entropies(evaluation: Json) -> Iterator[tuple[Sample, Sample]]:
    """Yield for each module the entropy H(task) and the mutual information I(task; mask)."""
    from scipy.special import entr  # slow to import for every command

    for on, off in module_counts(evaluation):
        joint = np.stack([on, off], axis=1) / (on + off).sum(1)[:, None, None]
        task, mask = (entr(joint.sum(axis)).sum(1) for axis in (1, 2))
        yield task, task + mask - entr(joint).sum((1, 2))
