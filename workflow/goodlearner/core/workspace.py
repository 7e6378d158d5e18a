"""Where and on which hardware a job runs. None of this enters a result's hash."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from goodlearner import FORMAT
from goodlearner.core.arguments import as_argument
from goodlearner.core.descriptions.models import Precision
from goodlearner.core.descriptions.steps import Step, pack
from goodlearner.core.errors import DamagedFile, UserError
from goodlearner.core.files import Json, read_json

RECORD, READABLE_CONFIG = "format.json", "config.yaml"
CHECKPOINTS, LOG = "checkpoints", "log.txt"
ACTIVATED = "$CONDA_PREFIX"  # in place of an environment's folder: the one that Snakemake has activated
RUNNING = ".running"  # every run shares this lock, which `clean` needs to itself
OVERLAYS = "GOODLEARNER_OVERLAYS"  # folders of packages that a job's environment lacks
HELPER = "GOODLEARNER_HELPER"  # set in the processes that help a job to train on several GPUs


@dataclass(frozen=True)
class Workspace:
    results: str
    device: str = "cpu"
    threads: int = 1
    gpus: int = 1  # for one model, each taking a part of every batch
    gpu_share: int = 1  # jobs of this size that may use one GPU
    precision: Precision = "auto"  # of training, unless the model states its own
    scheduled: bool = False  # by a cluster, which hands out the GPUs itself
    save_seconds: int = 900  # between checkpoints, if validations are further apart
    environments: dict[str, str] = field(default_factory=dict)  # ready ones, in place of the cache's
    engine: str = "fairseq"
    compiles: bool = False  # a GPU may compile the updates that it replays
    shares_steps: bool = False  # with the other names beside `results`
    graphs: bool = False  # a GPU may replay updates
    setting: str = ""  # the swept values of the job's model, in words
    commit: str = ""  # of the code, if it runs from a clone

    def environment_key(self, name: str) -> str:
        """Return the key of `environments` for a step's one, which is `fairseq` under either engine."""
        return self.engine if name == "fairseq" else name

    def folder(self, step: Step) -> Path:
        return Path(self.results, step.folder)

    def lock(self, step: Step) -> Path:
        """Return the file that is locked while the step's job runs."""
        return self.folder(step) / ".lock"

    def summary_path(self, step: Step) -> Path:
        return self.folder(step) / step.summary

    def has_summary(self, step: Step) -> bool:
        return self.summary_path(step).exists()

    def summary(self, step: Step) -> Json:
        summary: Json = read_json(self.summary_path(step))
        return summary

    def job(self, step: Step) -> str:
        """Return the argument that makes `job.py` run `step` here, in a child of this process."""
        return as_argument(self.job_json(step))

    def job_json(self, step: Step) -> str:
        circumstances = {key: value for key, value in vars(self).items() if key != "threads"}
        return json.dumps({"workspace": circumstances, "steps": pack(step)})


def saved_updates(folder: Path) -> list[int]:
    """Return the numbers of the updates at which a model's folder has checkpoints."""
    return sorted(int(path.stem) for path in (folder / CHECKPOINTS).glob("[0-9]*.pt"))


def folder_record(results: Path) -> Json:
    """Return the content of a results folder's `format.json`, and refuse a format that is too new."""
    try:
        record: Json = read_json(results / RECORD) if (results / RECORD).exists() else {"format": 1}
    except DamagedFile as error:
        raise DamagedFile(
            error.path, "Delete it. The results stay, and config.yaml has their config."
        ) from None
    if record["format"] > FORMAT:
        raise UserError(f"{results} was written by a newer goodlearner. Upgrade, or use another `name`.")
    return record


def check_format(results: Path) -> None:
    folder_record(results)
