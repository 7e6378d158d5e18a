"""Small models that share one job of a cluster, and so one GPU and one wait in the queue."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from goodlearner.core.descriptions.models import Model
from goodlearner.core.files import short_hash

FULL_SECONDS = 900  # of training, for each model that runs at once
MOST_MODELS = 32


def packed(models: list[Model], seats: int, seconds: Callable[[Model], float]) -> Iterator[list[Model]]:
    bundle: list[Model] = []
    for model in models:
        bundle.append(model)
        is_full = len(bundle) >= seats and sum(map(seconds, bundle)) >= seats * FULL_SECONDS
        if is_full or len(bundle) >= max(seats, MOST_MODELS):
            yield bundle
            bundle = []
    yield bundle


def bundles_of(
    models: Iterable[Model], due: Collection[str], seats: int, seconds: Callable[[Model], float]
) -> dict[str, list[Model]]:
    """By their names. Those of one bundle wait for the same models, so a failed parent stops no stranger."""
    alike = defaultdict(list)
    for model in models:
        awaited = (folder for folder, step in model.ancestors.items() if step.is_learned and folder in due)
        alike[frozenset(awaited)].append(model)
    return {
        short_hash([model.folder for model in bundle]): bundle
        for group in alike.values()
        for bundle in packed(group, seats, seconds)
        if len(bundle) > 1
    }
