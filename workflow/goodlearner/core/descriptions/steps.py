"""The base classes of all descriptions: how they are hashed, stored as JSON and read back."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial, wraps
from itertools import chain
from typing import Any, ClassVar, ParamSpec, TypeVar

from goodlearner.core.descriptions.revisions import REVISIONS, UNSTATED
from goodlearner.core.files import Json, short_hash

KINDS: dict[str, type["Description"]] = {}
NO_VALUE = object()
Kind = TypeVar("Kind", bound="Description")
Arguments = ParamSpec("Arguments")
Built = TypeVar("Built")


def unhashed(default: Any) -> Any:
    """Declare a field, such as a path, that cannot change a result and so stays out of the hash."""
    return field(default=default, compare=False, repr=False)


def within(**limits: Any) -> Any:
    """Declare a field with limits that the config enforces.

    They are named as in pydantic, beside a `default`.
    """
    default = {"default": limits.pop("default")} if "default" in limits else {}
    return field(metadata=limits, **default)


@dataclass(frozen=True)
class Description:
    """An immutable part of an experiment, whose stored form is hashed to name the results.

    A subclass states the `kind` under which it is stored. If it renames a field, `stored_names` keeps the old
    name. So classes and fields can be renamed freely, but a change to a kind or a stored name would orphan
    users' results.
    """

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}
    kind: ClassVar[str]
    stored_names: ClassVar[Mapping[str, str]] = {}  # of the fields that are stored under another name

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind, KINDS[kind] = kind, cls

    def settings(self, refer: Callable[["Step"], Any], hashed_only: bool = False) -> Json:
        """Return its stored form as JSON, in which `refer(step)` stands for each step that it needs.

        With `hashed_only`, this leaves out the fields that cannot change a result, and those that have their
        value in `UNSTATED`.
        """

        def plain(value: Any) -> Any:
            if isinstance(value, Step):
                return refer(value)
            if isinstance(value, Description):
                return value.settings(refer, hashed_only)
            return [plain(item) for item in value] if isinstance(value, tuple) else value

        unstated, stored = UNSTATED.get(self.kind, {}), {"is": self.kind}
        for item in fields(self):
            name, value = self.stored_names.get(item.name, item.name), getattr(self, item.name)
            if not hashed_only or (item.compare and value != unstated.get(name, NO_VALUE)):
                stored[name] = plain(value)
        return stored

    def parts(self, kind: type[Kind]) -> Iterator[Kind]:
        """Yield the descriptions of one class inside this one, without looking into the steps that
        it needs.
        """
        pending = [getattr(self, item.name) for item in fields(self)]
        while pending:
            value = pending.pop()
            if isinstance(value, kind):
                yield value
            elif isinstance(value, tuple):
                pending.extend(value)
            elif isinstance(value, Description) and not isinstance(value, Step):
                yield from value.parts(kind)


@dataclass(frozen=True)
class Step(Description, kind="Step"):
    """The description of one job.

    The job fills a folder of its own, and ends by writing a small summary there.
    """

    summary: ClassVar[str]  # the summary's file name, by which Snakemake picks the rule
    environment: ClassVar[str | None] = None  # if not beside Snakemake; "fairseq" means the config's engine
    verb: ClassVar[str] = "Preparing"
    has_data_files: ClassVar[bool] = True  # or else later steps read only its summary

    # For a step that exists already. Any other has the current revision.
    recorded_revision: int | None = field(default=None, compare=False, kw_only=True, repr=False)

    @property
    def methods(self) -> list[str]:
        """The keys of `REVISIONS` that apply to this step."""
        return [self.kind]

    def revision_under(self, revisions: Mapping[str, int]) -> int:
        return 1 + sum(revisions.get(method, 1) - 1 for method in self.methods)

    @cached_property
    def revision(self) -> int:
        return self.recorded_revision or self.revision_under(REVISIONS)

    def settings(self, refer: Callable[["Step"], Any], hashed_only: bool = False) -> Json:
        settings = super().settings(refer, hashed_only)
        settings.pop("recorded_revision", None)
        return settings | {"revision": self.revision} if self.revision > 1 else settings

    @cached_property
    def is_learned(self) -> bool:
        """Whether it is a model or is made from one, so that another machine may give other numbers."""
        return any(needed.is_learned for needed in self.parts(Step))

    @property
    def is_volatile(self) -> bool:
        """Whether it depends on something that can change unseen, and so is made again at every request."""
        return False

    @property
    def takes_gpu(self) -> bool:
        return self.environment in ("fairseq", "comet", "transformers")

    @property
    def slug(self) -> str:
        raise NotImplementedError

    @property
    def home(self) -> str:
        return "data"

    @cached_property
    def digest(self) -> str:
        return short_hash(self.settings(lambda step: step.digest, hashed_only=True))

    @cached_property
    def folder(self) -> str:
        return f"{self.home}/{re.sub(r'[^A-Za-z0-9.+]+', '-', self.slug)[:90]}-{self.digest}"

    @cached_property
    def ancestors(self) -> dict[str, "Step"]:
        return lineage(self.parts(Step))

    @cached_property
    def packed(self) -> Json:
        """Its stored form, in which other steps are referred to by their folders."""
        return self.settings(lambda needed: {"step": needed.folder})


def cached_by_identity(build: Callable[Arguments, Built]) -> Callable[Arguments, Built]:
    """Cache a function that builds steps by its arguments' identity, so that a plan hashes each step once.

    `functools.cache` would not do, because equal descriptions may differ in a path or a recorded revision.
    """
    known: dict[tuple, tuple[Built, list]] = {}

    @wraps(build)
    def remembered(*arguments: Arguments.args, **named: Arguments.kwargs) -> Built:
        given = [*arguments, *named, *named.values()]
        key = tuple(each if isinstance(each, str) else id(each) for each in given)
        if key not in known:
            known[key] = build(*arguments, **named), given  # which keeps their ids from being used again
        return known[key][0]

    return remembered


def lineage(steps: Iterable[Step]) -> dict[str, Step]:
    """Return the steps and all their ancestors by folder, in topological order."""
    found: dict[str, Step] = {}
    for step in steps:
        found |= step.ancestors
        found[step.folder] = step
    return found


def last_data_steps(steps: Iterable[Step]) -> Iterator[Step]:
    """Yield the last data steps on the way to each of `steps`: those that are not made from any model."""
    seen: dict[int, Step] = {}

    def nearest(step: Step) -> Iterator[Step]:
        if id(step) not in seen:
            seen[id(step)] = step
            yield from chain.from_iterable(map(nearest, step.parts(Step))) if step.is_learned else [step]

    return chain.from_iterable(map(nearest, steps))


def rewritten(value: Any, change: Callable[[Step], Step], done: dict[str, Step]) -> Any:
    """Return `value` with `change` applied to each step in it, ancestors first. `done` is a cache.

    What stays the same is not copied, so it keeps its hash.
    """
    if isinstance(value, tuple):
        items = tuple(rewritten(item, change, done) for item in value)
        return value if all(map(operator.is_, items, value)) else items
    if not isinstance(value, Description):
        return value
    if isinstance(value, Step) and value.folder in done:
        return done[value.folder]
    changed = {}
    for item in fields(value):
        part = getattr(value, item.name)
        if (new_part := rewritten(part, change, done)) is not part:
            changed[item.name] = new_part
    result: Any = replace(value, **changed) if changed else value
    if isinstance(value, Step):
        result = done[value.folder] = change(result)
    return result


def under_revisions(revisions: Mapping[str, int], step: Step) -> Step:
    return replace(step, recorded_revision=step.revision_under(revisions))


def as_made_under(revisions: Mapping[str, int], step: Step) -> Any:
    """Return `step`, with its ancestors, as code of other `revisions` named it."""
    return rewritten(step, partial(under_revisions, revisions), {})


def pack(step: Step) -> Json:
    """Return a step and its ancestors as a flat JSON table, which stays small however much they share."""
    return {folder: member.packed for folder, member in lineage([step]).items()}


def from_json(value: Any, step_at: Callable[[Any], Step | None]) -> Any:
    """Rebuild a description from its stored form. It is the inverse of `Description.settings`.

    `step_at` returns the step that a value refers to, or None if the value is no such reference.
    """
    if step := step_at(value):
        return step
    if isinstance(value, list):
        return tuple(from_json(item, step_at) for item in value)
    if not isinstance(value, dict):
        return value
    kind = KINDS[value["is"]]
    given = {name: from_json(item, step_at) for name, item in value.items() if name != "is"}
    if issubclass(kind, Step):
        given["recorded_revision"] = given.pop("revision", 1)
    field_names = {stored: name for name, stored in kind.stored_names.items()}
    values = UNSTATED.get(kind.kind, {}) | given
    return kind(**{field_names.get(name, name): each for name, each in values.items()})


def unpack(table: Json) -> Step:
    steps: dict[str, Step] = {}

    def step_at(value: Any) -> Step | None:
        return steps[value["step"]] if isinstance(value, dict) and "is" not in value else None

    for folder, settings in table.items():
        steps[folder] = from_json(settings, step_at)
    return steps[next(reversed(table))]
