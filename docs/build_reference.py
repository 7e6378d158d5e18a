"""Writes keys.md, the table of targets.md and the config's JSON Schema, from the code and reference.yaml."""

import json
from collections.abc import Iterator
from dataclasses import MISSING
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import yaml
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from goodlearner.config.completion import keys_of
from goodlearner.config.corpora import CorpusEntry
from goodlearner.config.general import PRESETS, General
from goodlearner.core.descriptions.corpora import SPLITS
from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT
from goodlearner.pipeline.targets import configured_targets
from goodlearner.studies.builtin import our_registry
from goodlearner.studies.loading import load_config
from goodlearner.studies.second_opinion import PREFIX
from goodlearner.studies.systems import SystemEntry

WORDS = yaml.safe_load((ROOT / "docs/reference.yaml").read_bytes())
STUDIES = our_registry().studies
SCALARS = {bool: "boolean", int: "integer", float: "number"}
PART_HEADINGS = {"SystemEntry": "Each of the `systems`", "CorpusEntry": "Each of the `corpora`"}
TARGETS_HEADING = "## All targets\n"
KEYS_INTRODUCTION = """\
# Config keys

This page is generated from the code by `docs/build_reference.py`.
[Configuration](commands.md#configuration) says where to put the keys. Where no default is shown, the value
comes from the [preset](cluster.md#presets), or the meaning says what it is. A key that ends in `_updates`
replaces the recipe's `updates` and `epochs` for the models that it names.
"""


def own_keys(study: str) -> dict[str, tuple[Any, Any, str]]:
    """Each key's type, default and meaning."""
    words = WORDS["shared"] | WORDS["studies"][study]
    keys = keys_of(STUDIES[study].settings).items()
    return {key: (*each, words[key]) for key, each in keys if key not in STUDIES[study].foundations}


def described(kind: type, words: Json) -> dict[str, tuple[Any, Any, str]]:
    return {key: (*each, words[key]) for key, each in keys_of(kind).items()}


def object_of(keys: dict[str, tuple[Any, Any, str]]) -> Json:
    properties = {key: {"description": words} | schema_of(kind) for key, (kind, _, words) in keys.items()}
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}


def schema_of(kind: Any) -> Json:
    """Nothing is required, since a config is laid over a preset. The run checks more than this can."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return schema_of(inner[0])
    if origin is Literal:
        return {"enum": list(inner)}
    if origin in (Union, UnionType):
        return {"anyOf": [{"type": "null"} if each is type(None) else schema_of(each) for each in inner]}
    if origin in (list, tuple):
        return {"type": "array", "items": schema_of(inner[0])}
    if origin is dict:
        names = {"propertyNames": schema_of(inner[0])} if get_origin(inner[0]) is Literal else {}
        return {"type": ["object", "null"], "additionalProperties": schema_of(inner[1])} | names
    if kind in SCALARS:
        return {"type": SCALARS[kind]}
    study = next((name for name, each in STUDIES.items() if each.settings is kind), None)
    if study or kind.__name__ in WORDS["parts"]:
        return {"$ref": f"#/$defs/{study or kind.__name__}"}
    return {} if kind is Any or issubclass(kind, BaseModel) else {"type": ["string", "number", "null"]}


def part_kinds() -> dict[str, tuple[str, type]]:
    """For each mapping that has keys of its own, the key that it first stands under."""
    owners = [General, *(STUDIES[name].settings for name in WORDS["studies"])]
    found = {
        kind.__name__: (key, kind)
        for owner in owners
        for key, (kind, _) in keys_of(owner).items()
        if keys_of(kind)
    }
    named = {"SystemEntry": ("systems", SystemEntry), "CorpusEntry": ("corpora", CorpusEntry)}
    return {name: (found | named)[name] for name in WORDS["parts"]}


def schema() -> Json:
    parts = {
        name: object_of(described(kind, WORDS["parts"][name])) for name, (_, kind) in part_kinds().items()
    }
    studies = {name: object_of(own_keys(name)) for name in WORDS["studies"]}
    for key in ("regularizers", "transforms"):
        parts["Recipe"]["properties"][key] = {
            "description": WORDS["parts"]["Recipe"][key],
            "type": ["object", "array"],
        }
    parts["Recipe"]["properties"]["positions"]["type"] = ["string", "object"]
    for split in SPLITS:
        parts["CorpusEntry"]["properties"][split] = {"description": WORDS["parts"]["CorpusEntry"][split]}
    studies["length"]["properties"]["bins"]["type"] = ["array", "object", "string"]
    top = object_of(described(General, WORDS["general"]))["properties"]
    top["preset"]["enum"] = sorted(path.stem for path in PRESETS.glob("*.yaml"))
    top |= {
        name: {"description": each["about"], "$ref": f"#/$defs/{name}"}
        for name, each in WORDS["studies"].items()
    }
    entry = {"anyOf": [{"type": "string"}, {"$ref": "#/$defs/SystemEntry"}]}
    top["systems"] = {"description": WORDS["general"]["systems"], "additionalProperties": entry}
    # Other keys may be a plug-in's studies.
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "goodlearner's config"}
    return header | {"type": "object", "properties": top, "$defs": parts | studies}


def choices(kind: Any) -> list[str]:
    inner = get_args(kind)
    return list(inner) if get_origin(kind) is Literal else choices(inner[0]) if inner else []


def key_table(keys: dict[str, tuple[Any, Any, str]]) -> Iterator[str]:
    yield "\n| Key | Default | Meaning |\n|---|---|---|\n"
    for key, (kind, default, words) in keys.items():
        value = None if default is MISSING or keys_of(kind) else to_jsonable_python(default)
        shown = "" if value in (None, [], {}, "") else f"`{json.dumps(value).replace(chr(34), '')}`"
        known = (
            ""
            if value == choices(kind) or get_origin(kind) is dict
            else ", ".join(f"`{each}`" for each in choices(kind))
        )
        yield f"| `{key}` | {shown} | {words}{f' The choices are {known}.' * bool(known)} |\n"


def keys_page() -> Iterator[str]:
    yield KEYS_INTRODUCTION + "\n## General keys\n"
    yield from key_table(
        described(General, WORDS["general"]) | {"systems": (dict, {}, WORDS["general"]["systems"])}
    )
    yield "\n## Keys with keys of their own\n"
    for name, (key, kind) in part_kinds().items():
        yield f"\n### {PART_HEADINGS.get(name, f'`{key}`')}\n"
        yield from key_table(described(kind, WORDS["parts"][name]))
    yield "\n## The studies\n"
    for name, words in WORDS["studies"].items():
        yield f"\n### `{name}`\n\n{words['about']}\n"
        yield from key_table(own_keys(name))


def target_table() -> Iterator[str]:
    yield "\n| Target | Shows | Section | Groups | Key columns | Metrics |\n|---|---|---|---|---|---|\n"
    for name, configured in configured_targets(load_config({})).items():
        keys, metrics, *remark = WORDS["targets"].get(name) or WORDS["targets"][name.removeprefix(PREFIX)][:2]
        title = configured.target.title
        shows = " ".join([f"{title[0].upper()}{title[1:]}.", *remark])
        lists = [[configured.study], configured.target.groups, keys.split(), metrics.split()]
        cells = (", ".join(f"`{word}`" for word in each) for each in lists)
        yield f"| `{name}` | {shows} | {' | '.join(cells)} |\n"


def generated() -> dict[Path, str]:
    targets = ROOT / "docs/targets.md"
    introduction = targets.read_text(encoding="utf-8").partition(TARGETS_HEADING)[0]
    return {
        ROOT / "docs/keys.md": "".join(keys_page()),
        targets: introduction + TARGETS_HEADING + "".join(target_table()),
        ROOT / "resources/config.schema.json": json.dumps(schema(), indent=1, ensure_ascii=False) + "\n",
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
