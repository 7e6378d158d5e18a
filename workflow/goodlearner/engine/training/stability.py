"""Tells whether a penalty is too stiff for its optimiser.

A step of SGD multiplies a weight's distance from its old value by 1 − rate · λ · F. Once that product is
over 2, each step throws the weight further out on the other side. Clipping bounds the swings, but they then
take most of each step, and leave the task about 2 / (rate · λ · F) of it. Adam's steps do not grow like that.
"""

from goodlearner.continual import Ewc
from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.errors import warn
from goodlearner.engine.updaters import Updater
from goodlearner.nn.forgetting.penalties import ContinualPenalty

LIMIT = 2
CLIPPED_LIMIT = 500  # the task then gets under 1% of a step


def overshoot(updater: Updater, recipe: Recipe, length: int | None) -> tuple[float, float]:
    """Return the highest rate · λ · F that a training of `length` updates will meet, and its λ."""
    methods = (each.method for each in updater.objective if isinstance(each, ContinualPenalty))
    penalties = [method for method in methods if isinstance(method, Ewc)]
    if recipe.optimizer != "sgd" or not penalties:
        return 0, 0
    rising = min(recipe.warmup + 1, length or recipe.warmup + 1)
    rate = max(map(updater.rate, range(updater.updates, updater.updates + rising)))
    return max(
        (
            rate * each.strength * max(float(values.max()) for values in each.stiffness.buffers()),
            each.strength,
        )
        for each in penalties
    )


def instability(updater: Updater, recipe: Recipe, length: int | None) -> str:
    """Say why EWC would make a training diverge, or return an empty string if it would not."""
    product, strength = overshoot(updater, recipe, length)
    limit = CLIPPED_LIMIT if recipe.clip_norm else LIMIT
    if product > limit:
        return (
            f"EWC with λ = {strength:g} is unstable under SGD: rate × λ × F is {product:.3g}, and must stay "
            f"under {limit}. Use a λ under {strength * limit / product:.3g}, or another optimiser."
        )
    if product > LIMIT:
        warn(
            "some strengths of EWC are stable under SGD only through clipping, which also slows the new task."
        )
    return ""
