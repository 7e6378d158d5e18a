"""Resolves the names of position schemes, regularisers and batch transforms in a recipe."""

import inspect
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, TypeAdapter, ValidationError, ValidationInfo

from goodlearner.core.descriptions.models import MethodSpec
from goodlearner.core.errors import nearest
from goodlearner.core.files import Json
from goodlearner.engine.methods.builtin import our_methods
from goodlearner.registry import Registration, Registry

GIVEN_ARGUMENTS = {"regularizers": 1, "transforms": 2}  # before a method's own options


def registry_in(info: ValidationInfo) -> Registry:
    return getattr(info.context, "registry", None) or our_methods()


def scheme_named(given: Any, info: ValidationInfo) -> str:
    """Check a recipe's `positions`, which is a name or a mapping of one name to its options."""
    registry = registry_in(info)
    named = (
        {name: own for name, own in given.items() if own is not None}
        if isinstance(given, dict)
        else {str(given): {}}
    )
    if len(named) != 1:
        raise ValueError("`positions` must name one scheme. Set any other to `null`.")
    ((name, options),) = named.items()
    if name not in registry.schemes:
        raise ValueError(f"there is no position scheme `{name}`. {nearest(str(name), registry.schemes)}")
    return registry.scheme(name, **checked_options(name, registry.schemes[name], options, skipped=1))


Scheme = Annotated[str, AfterValidator(scheme_named)]


def checked_options(name: str, entry: Registration, given: Any, skipped: int) -> Json:
    """Return a method's options with every default, each checked against the type of its parameter."""
    parameters = {
        each.name: each for each in list(inspect.signature(entry.make).parameters.values())[skipped:]
    }
    if not isinstance(given, dict):
        raise ValueError(f"`{name}` needs a mapping of its options, or `{{}}`")
    if unknown := min(given.keys() - parameters.keys(), default=None):
        raise ValueError(f"`{name}` has no option `{unknown}`. {nearest(unknown, parameters)}")
    options = {}
    for key, parameter in parameters.items():
        if key not in given and parameter.default is parameter.empty:
            raise ValueError(f"`{name}` needs the option `{key}`")
        known = (parameter.annotation, type(parameter.default))
        kind = next((each for each in known if each in (bool, int, float, str)), Any)
        try:
            adapter: TypeAdapter = TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
            options[key] = adapter.validate_python(given.get(key, parameter.default))
        except ValidationError as error:
            raise ValueError(f"`{name}.{key}`: {error.errors()[0]['msg']}") from None
    return options


def methods_named(kind: str, given: Any, registry: Registry) -> tuple[MethodSpec, ...]:
    """Resolve a mapping of method names to their options, in which `null` leaves a method out."""
    entries: dict[str, Registration] = getattr(registry, kind)
    if isinstance(given, list) and all(isinstance(name, str) for name in given):
        given = {name: {} for name in given}
    if not isinstance(given, dict):
        raise ValueError(f"`{kind}` must map each name to its options")
    if name := min(given.keys() - entries.keys(), default=None):
        raise ValueError(f"`{kind}` has no `{name}`. {nearest(name, entries) or 'A plug-in can add it.'}")
    return tuple(
        MethodSpec.of(
            name, entries[name].code, checked_options(name, entries[name], options, GIVEN_ARGUMENTS[kind])
        )
        for name, options in given.items()
        if options is not None
    )


def with_methods(recipe: Any, info: ValidationInfo) -> Any:
    if not isinstance(recipe, dict):
        return recipe
    named: Json = {
        kind: methods_named(kind, recipe[kind], registry_in(info))
        for kind in GIVEN_ARGUMENTS
        if kind in recipe
    }
    return (
        recipe
        | named
        | ({"positions": scheme_named(recipe["positions"], info)} if "positions" in recipe else {})
    )
