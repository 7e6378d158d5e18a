"""The studies and methods that a config can name: ours, and those of its plug-ins."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, get_args

from goodlearner import augmentation, protections
from goodlearner.descriptions.models import Method, Positions
from goodlearner.errors import UserError

if TYPE_CHECKING:
    from goodlearner.studies.base import Study


@dataclass(frozen=True)
class Entry:
    make: Callable[..., Any]
    code: str  # the hash of its plug-in; ours have revisions instead

    @property
    def defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.make).parameters.items()
        return {name: each.default for name, each in parameters if each.default is not each.empty}


@dataclass
class Registry:
    """Each entry is a function, so that PyTorch and the config's libraries are imported only where needed."""

    study_makers: dict[str, Entry] = field(default_factory=dict)
    schemes: dict[str, Entry] = field(default_factory=dict)
    regularizers: dict[str, Entry] = field(default_factory=dict)
    transforms: dict[str, Entry] = field(default_factory=dict)
    code: str = ""  # of the plug-in that is registering

    def add(self, kind: str, table: dict[str, Entry], name: str, make: Callable[..., Any]) -> None:
        if not name.isidentifier():
            raise UserError(f"the {kind} `{name}` needs a name of letters, digits and underscores")
        if name in table:
            raise UserError(f"the name `{name}` is taken twice for a {kind}. Rename it in your plug-in.")
        table[name] = Entry(make, self.code)

    def add_study(self, name: str, make: Callable[[], "Study"]) -> None:
        """`name` is its section of the config."""
        self.add("study", self.study_makers, name, make)

    def add_positions(self, name: str, make: Callable[..., Any]) -> None:
        """`make(recipe)` gives a `nn.positions.NoPositions`, once for each stack."""
        self.add("position scheme", self.schemes, name, make)

    def add_regularizer(self, name: str, make: Callable[..., Any]) -> None:
        """`make(network, **options)` gives a `nn.regularizers.Regularizer`."""
        self.add("regulariser", self.regularizers, name, make)

    def add_transform(self, name: str, transform: Callable[..., Any]) -> None:
        """`transform(pairs, setting, **options)` gives the pairs to train on; see `engine.transforms`."""
        self.add("batch transform", self.transforms, name, transform)

    def scheme(self, name: str) -> str:
        """The value for a recipe's `positions`."""
        return f"{name}@{self.schemes[name].code}".removesuffix("@")

    def regularizer(self, name: str, **options: Any) -> Method:
        """An item for a recipe's `regularizers`."""
        return Method.of(name, self.regularizers[name].code, self.regularizers[name].defaults | options)

    def transform(self, name: str, **options: Any) -> Method:
        """An item for a recipe's `transforms`."""
        return Method.of(name, self.transforms[name].code, self.transforms[name].defaults | options)

    @cached_property
    def studies(self) -> dict[str, "Study"]:
        studies: dict[str, Study] = {name: entry.make() for name, entry in self.study_makers.items()}
        names = [target.name for study in studies.values() for target in study.targets]
        groups = {group for study in studies.values() for target in study.targets for group in target.groups}
        for name in (name for name in names if names.count(name) > 1 or name in {*groups, *RESERVED}):
            raise UserError(f"the name `{name}` is taken twice for a target. Rename it in your plug-in.")
        return studies


RESERVED = ("quickstart", "fetch", "report")
OUR_STUDIES = (
    *("consolidation", "entities", "heads", "judgements", "length", "modular_strings", "modular_translation"),
    *(
        "multilingual",
        "overview",
        "positions",
        "pretraining",
        "probes",
        "second_opinion",
        "similarity",
        "strings",
        "systems",
        "length_remedies",
        "name_remedies",
        "forgetting_remedies",
    ),
)


def our_registry() -> Registry:
    def study(name: str) -> Callable[[], "Study"]:
        return lambda: import_module(f"goodlearner.studies.{name}").STUDY

    def scheme(name: str) -> Callable[..., Any]:
        return lambda recipe: import_module("goodlearner.nn.positions").SCHEMES[name](recipe)

    registry = Registry()
    for name in OUR_STUDIES:
        registry.add_study(name, study(name))
    for name in (*get_args(Positions), "anchored"):
        registry.add_positions(name, scheme(name))
    for transform in (augmentation.joined_and_cut, augmentation.subword_dropout, augmentation.made_up_names):
        registry.add_transform(transform.__name__, transform)
    for regularizer in (protections.l2, protections.synaptic_intelligence, protections.distillation):
        registry.add_regularizer(regularizer.__name__, regularizer)
    return registry
