"""The base of every part of the config, and the types that several parts use."""

from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from goodlearner.config.methods import with_methods
from goodlearner.core.descriptions.data import Bin
from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.routing import Gating
from goodlearner.core.files import Json

Item = TypeVar("Item")
MOST_VALUES = 100  # in a list of bins, of seeds or of a grid's values
MOST_LETTERS = 500  # in a generated string, whose output may be twice as long


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @field_validator("recipe", mode="before", check_fields=False)
    @classmethod
    def methods_by_name(cls, recipe: Any, info: ValidationInfo) -> Any:
        return with_methods(recipe, info)


def distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("a value is given twice")
    return values


def increasing(values: list[Any]) -> list[Any]:
    if values != sorted(values):
        raise ValueError("the values must increase")
    return values


def few(values: Any) -> Any:
    if isinstance(values, list | dict) and len(values) > MOST_VALUES:
        raise ValueError(f"it has {len(values):,} values, and the limit is {MOST_VALUES}")
    return values


Few = BeforeValidator(few)
Grid = Annotated[list[Item], Field(min_length=1), Few, AfterValidator(distinct)]
Bounds = Annotated[Grid[PositiveInt], AfterValidator(increasing)]
Seeds = Grid[Annotated[int, Field(ge=0, le=400)]]  # spaced widely, they must fit 32 bits
Share = Annotated[float, Field(ge=0, le=1)]
Shares = Annotated[list[Share], Few, AfterValidator(distinct)]
Letters = Annotated[int, Field(gt=0, le=MOST_LETTERS)]
# These become parts of paths.
Name = Annotated[str, Field(pattern=r"^\w[\w.+-]{0,59}$")]
Language = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,19}$")]


def bins_up_to(bounds: list[int]) -> dict[int, Bin]:
    """Cut the lengths into bins at these upper bounds. Each bin starts where the one before it ends."""
    return {high: Bin(low, high) for low, high in pairwise([0, *bounds])}


def with_updates(recipe: Recipe, updates: int | None) -> Recipe:
    """Return `recipe` with another number of updates, if one is given."""
    return replace(recipe, updates=updates, epochs=None) if updates else recipe


def with_changes(recipe: Recipe, changes: Json, info: ValidationInfo) -> Recipe:
    """Return `recipe` with some `changes`, which are checked as a recipe's own keys are."""
    try:
        return (
            TypeAdapter(Recipe).validate_python(vars(recipe) | with_methods(changes, info))
            if changes
            else recipe
        )
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"])) or "it"
        raise ValueError(f"in the changes to its recipe, `{key}`: {problem['msg']}") from None


def check_ffn_modules(recipe: Recipe, gating: Gating) -> None:
    if recipe.ffn_width % gating.ffn_modules:
        raise ValueError(f"`ffn_width` must be a multiple of `gating.ffn_modules`, {gating.ffn_modules}")
