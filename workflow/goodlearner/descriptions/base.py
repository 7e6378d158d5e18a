"""A description's identity, its dependencies, and its passage to another process."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from goodlearner.files import Json, short_hash

KINDS: dict[str, type["Description"]] = {}
Kind = TypeVar("Kind", bound="Description")


def unhashed(default: Any) -> Any:
    """A field, such as a path, that cannot change a result."""
    return field(default=default, compare=False)


def within(**limits: Any) -> Any:
    """A field with limits that the config enforces, named as in pydantic, and perhaps a `default`."""
    default = {"default": limits.pop("default")} if "default" in limits else {}
    return field(metadata=limits, **default)


@dataclass(frozen=True)
class Description:
    """Class names, field names and defaults enter the hashes: changing one orphans users' results."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    def __init_subclass__(cls) -> None:
        KINDS[cls.__name__] = cls

    def settings(self, refer: Callable[["Step"], Any], hashed_only: bool = False) -> Json:
        def plain(value: Any) -> Any:
            if isinstance(value, Step):
                return refer(value)
            if isinstance(value, Description):
                return value.settings(refer, hashed_only)
            return [plain(item) for item in value] if isinstance(value, tuple) else value

        # Defaults stay out of the hash, so that a new option renames nothing.
        kept = [
            item.name
            for item in fields(self)
            if not hashed_only or (item.compare and getattr(self, item.name) != item.default)
        ]
        return {"is": type(self).__name__} | {name: plain(getattr(self, name)) for name in kept}

    def parts(self, kind: type[Kind]) -> Iterator[Kind]:
        """The descriptions of one kind inside this one, not looking into other steps."""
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
class Step(Description):
    """One job. It fills a folder of its own, and ends by writing a small summary there."""

    summary: ClassVar[str]  # the summary's file name, by which Snakemake picks the rule
    worker: ClassVar[str]  # the module whose `run(step, workspace)` does the job
    environment: ClassVar[str | None] = None  # where it runs, if not beside Snakemake

    @property
    def takes_gpu(self) -> bool:
        return self.environment in ("fairseq", "comet")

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


def lineage(steps: Iterable[Step]) -> dict[str, Step]:
    """The steps and all that they need, by folder; each comes after its needs."""
    found: dict[str, Step] = {}
    for step in steps:
        found |= step.ancestors
        found[step.folder] = step
    return found


def pack(step: Step) -> Json:
    """A step and its ancestors as a flat table, which stays small however much they share."""
    return {
        folder: member.settings(lambda needed: {"step": needed.folder})
        for folder, member in lineage([step]).items()
    }


def revived(value: Any, step_at: Callable[[Any], Step | None]) -> Any:
    """The inverse of `settings`. `step_at` gives the step that a value refers to, if it refers to one."""
    if step := step_at(value):
        return step
    if isinstance(value, list):
        return tuple(revived(item, step_at) for item in value)
    if not isinstance(value, dict):
        return value
    return KINDS[value["is"]](
        **{name: revived(item, step_at) for name, item in value.items() if name != "is"}
    )


def unpack(table: Json) -> Step:
    steps: dict[str, Step] = {}

    def step_at(value: Any) -> Step | None:
        return steps[value["step"]] if isinstance(value, dict) and "is" not in value else None

    for folder, settings in table.items():
        steps[folder] = revived(settings, step_at)
    return steps[next(reversed(table))]
