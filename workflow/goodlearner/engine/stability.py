"""Whether a penalty is too stiff for its optimiser.

A step of SGD multiplies a weight's distance from its old value by 1 − rate · λ · F. Once that product is
over 2, each step throws the weight further out on the other side. Adam's steps do not grow with the gradient.
"""

from goodlearner.continual import Ewc
from goodlearner.descriptions.models import Recipe
from goodlearner.engine.updaters import Updater
from goodlearner.nn.continual import Held

LIMIT = 2


def instability(updater: Updater, recipe: Recipe, length: int | None) -> str:
    """Why a training of this `length` that is about to start would be unstable, if it would be."""
    methods = (each.method for each in updater.objective if isinstance(each, Held))
    penalties = [method for method in methods if isinstance(method, Ewc)]
    if recipe.optimizer != "sgd" or not penalties:
        return ""
    rising = range(updater.updates, updater.updates + min(recipe.warmup + 1, length or recipe.warmup + 1))
    rate = max(map(updater.rate, rising))
    for penalty in penalties:
        product = rate * penalty.strength * max(float(each.max()) for each in penalty.stiffness.buffers())
        if product > LIMIT:
            highest = penalty.strength * LIMIT / product
            return (
                f"EWC with λ = {penalty.strength:g} is unstable under SGD: rate × λ × F is {product:.3g}, "
                f"and must stay under {LIMIT}. Use a λ under {highest:.3g}, or another optimiser."
            )
    return ""
