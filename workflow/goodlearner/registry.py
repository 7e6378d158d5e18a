"""The studies, methods and probes that can be named: ours, and those of plug-ins."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from goodlearner.core.descriptions.models import MethodSpec
from goodlearner.core.errors import UserError

RESERVED = ("quickstart", "fetch", "report")  # targets


@dataclass(frozen=True)
class Registration:
    make: Callable[..., Any]
    code: str  # the hash of its plug-in; ours have revisions instead

    @property
    def defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.make).parameters.items()
        return {name: each.default for name, each in parameters if each.default is not each.empty}

    def spec(self, name: str, options: dict[str, Any]) -> MethodSpec:
        """Describe a use of this method, with its defaults filled in."""
        return MethodSpec.of(name, self.code, self.defaults | options)


@dataclass
class Registry:
    """What a plug-in's `register` adds to.

    Entries are functions, so that PyTorch is imported only where needed.
    """

    study_makers: dict[str, Registration] = field(default_factory=dict)
    schemes: dict[str, Registration] = field(default_factory=dict)
    regularizers: dict[str, Registration] = field(default_factory=dict)
    transforms: dict[str, Registration] = field(default_factory=dict)
    rewriters: dict[str, Registration] = field(default_factory=dict)
    probes: dict[str, Registration] = field(default_factory=dict)
    code: str = ""  # of the plug-in that is registering

    def add(self, kind: str, table: dict[str, Registration], name: str, make: Callable[..., Any]) -> None:
        if not name.isidentifier():
            raise UserError(f"the {kind} `{name}` needs a name of letters, digits and underscores")
        if name in table:
            raise UserError(f"the name `{name}` is taken twice for a {kind}. Rename it in your plug-in.")
        table[name] = Registration(make, self.code)

    def add_study(self, name: str, make: Callable[[], Any]) -> None:
        """Add a study. `make()` returns a `studies.base.Study`, and `name` is its section of the config."""
        self.add("study", self.study_makers, name, make)

    def add_positions(self, name: str, make: Callable[..., Any]) -> None:
        """Add a position scheme.

        `make(recipe, **options)` returns a `nn.positions.NoPositions` for each stack.
        """
        self.add("position scheme", self.schemes, name, make)

    def add_regularizer(self, name: str, make: Callable[..., Any]) -> None:
        """Add a regulariser. `make(network, **options)` returns a `nn.regularizers.Regularizer`."""
        self.add("regulariser", self.regularizers, name, make)

    def add_transform(self, name: str, transform: Callable[..., Any]) -> None:
        """Add a batch transform. `transform(pairs, context, **options)` returns the pairs to train on."""
        self.add("batch transform", self.transforms, name, transform)

    def add_rewriter(self, name: str, rewrite: Callable[..., Any]) -> None:
        """Add a rewriter of corpora. `rewrite(pairs, split, **options)` yields a split's new pairs."""
        self.add("rewriter", self.rewriters, name, rewrite)

    def add_probe(self, name: str, make: Callable[[], Any]) -> None:
        """Add a probe. `make()` returns a subclass of `probes.base.Probe`."""
        self.add("probe", self.probes, name, make)

    def scheme(self, name: str, **options: Any) -> str:
        """Return the value of a recipe's `positions` for a scheme.

        The plug-in's hash covers the options' defaults.
        """
        entry = self.schemes[name]
        changed = {key: value for key, value in options.items() if (key, value) not in entry.defaults.items()}
        return "@".join(
            filter(None, [name, entry.code, json.dumps(changed, sort_keys=True) if changed else ""])
        )

    def regularizer(self, name: str, **options: Any) -> MethodSpec:
        """Return an item for a recipe's `regularizers`."""
        return self.regularizers[name].spec(name, options)

    def transform(self, name: str, **options: Any) -> MethodSpec:
        """Return an item for a recipe's `transforms`."""
        return self.transforms[name].spec(name, options)

    def rewriter(self, name: str, **options: Any) -> MethodSpec:
        """Return the `rewriter` of a `Rewritten` corpus."""
        return self.rewriters[name].spec(name, options)

    @cached_property
    def studies(self) -> dict[str, Any]:
        studies = {name: entry.make() for name, entry in self.study_makers.items()}
        names = [target.name for study in studies.values() for target in study.targets]
        groups = {group for study in studies.values() for target in study.targets for group in target.groups}
        if taken := [name for name in names if names.count(name) > 1 or name in {*groups, *RESERVED}]:
            raise UserError(f"the name `{taken[0]}` is taken twice for a target. Rename it in your plug-in.")
        return studies
