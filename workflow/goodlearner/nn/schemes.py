"""The position schemes by name. A job adds those of its plug-ins."""

from collections.abc import Callable

from goodlearner.core.descriptions.models import Recipe
from goodlearner.nn.anchored import Anchored
from goodlearner.nn.positions import Alibi, Learned, NoPositions, Offset, Rotary, Sinusoidal

SCHEMES: dict[str, Callable[[Recipe], NoPositions]] = {
    "sinusoidal": Sinusoidal,
    "learned": Learned,
    "rotary": Rotary,
    "alibi": Alibi,
    "none": NoPositions,
    "offset": Offset,
    "anchored": Anchored,
}
