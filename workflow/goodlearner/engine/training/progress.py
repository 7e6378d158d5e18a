"""How far a training has come, which checkpoints are its best, and when it ends."""

from dataclasses import dataclass, field

from goodlearner.core.descriptions.models import Recipe


@dataclass
class Progress:
    """The counters of a training.

    They are saved with every checkpoint, so that early stopping outlasts a kill.
    """

    updates: int = 0  # of this model, not counting a parent's
    seconds: float = 0.0  # spent on updates, not on validation
    processor_seconds: float = 0.0  # the same as the leading process's CPU time, which load hardly changes
    tokens: int = 0
    recent_loss: float = 0.0  # summed over the updates since the last validation
    curve: list[dict[str, float]] = field(default_factory=list)  # one point a validation

    def ranked(self, recipe: Recipe) -> list[int]:
        """Return the validated updates, best first.

        Among equals the later wins, since it has trained longer.
        """
        points = sorted(
            self.curve, key=lambda point: (recipe.validation_score(point), point["update"]), reverse=True
        )
        return [int(point["update"]) for point in points]

    def out_of_patience(self, recipe: Recipe) -> bool:
        if not (recipe.patience and self.curve):
            return False
        best = max(self.curve, key=recipe.validation_score)[
            "update"
        ]  # the first of equals, since a tie is no progress
        return sum(point["update"] > best for point in self.curve) >= recipe.patience

    def worth_keeping(self, recipe: Recipe) -> list[int]:
        return [*self.ranked(recipe)[: recipe.keep_best], self.updates]


def last_update(recipe: Recipe, updates_per_epoch: int) -> int | None:
    limits = [recipe.updates, recipe.epochs and recipe.epochs * updates_per_epoch]
    return min(filter(None, limits), default=None)
