"""The kinds and field names under which descriptions are stored enter every hash, so none may change."""

import dataclasses
import json
from pathlib import Path

from goodlearner import job  # noqa: F401 (it imports every kind of step)
from goodlearner.core.descriptions.steps import KINDS

RECORDED = json.loads(Path(__file__).with_name("stored_names.json").read_text())


def test_every_stored_name_is_still_read():
    for name, fields in RECORDED.items():
        kind = KINDS[name]
        assert {kind.stored_names.get(each.name, each.name) for each in dataclasses.fields(kind)} >= {*fields}
