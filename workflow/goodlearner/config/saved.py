"""What a results folder records about its format and the config that last ran in it."""

import json
from pathlib import Path

import yaml

from goodlearner import FORMAT
from goodlearner.config.loading import Config, load_config
from goodlearner.files import atomically, read_json, write_json
from goodlearner.workspace import RECORD, check_format

READABLE = "config.yaml"


def save_config(config: Config) -> None:
    config.results.mkdir(parents=True, exist_ok=True)
    values = json.loads(json.dumps(config.values))  # without the preset's anchors
    write_json(
        config.results / RECORD, {"format": FORMAT, "config": values, "files": config.library.checksums}
    )
    with atomically(config.results / READABLE) as partial:
        partial.write_text(yaml.safe_dump(values, sort_keys=False))


def saved_config(results: Path) -> Config | None:
    """It needs none of the user's files and environments, which a copy of the scores lacks."""
    check_format(results)
    record = read_json(results / RECORD) if (results / RECORD).exists() else {}
    if "config" not in record and (results / READABLE).exists():  # format 1
        record["config"] = yaml.safe_load((results / READABLE).read_bytes())
    if "config" not in record:
        return None
    return load_config(record["config"] | {"name": results.name, "environments": {}}, record.get("files"))
