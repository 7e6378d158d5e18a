"""The circumstances of a job: nothing here enters a hash."""

from dataclasses import dataclass, field
from pathlib import Path

from goodlearner.descriptions.base import Step
from goodlearner.files import Json, read_json

HELPER = "GOODLEARNER_HELPER"  # set in the processes that help a job to train on several GPUs


@dataclass(frozen=True)
class Workspace:
    results: str
    device: str = "cpu"
    threads: int = 1
    gpus: int = 1  # for one model, each taking a part of every batch
    gpu_share: int = 1  # jobs of this size that may use one GPU
    bf16: bool = True  # where the GPU has it
    scheduled: bool = False  # by a cluster, which hands out the GPUs itself
    save_seconds: int = 900  # between checkpoints, if validations are further apart
    environments: dict[str, str] = field(default_factory=dict)  # ready ones, in place of the cache's

    def folder(self, step: Step) -> Path:
        return Path(self.results, step.folder)

    def summary_path(self, step: Step) -> Path:
        return self.folder(step) / step.summary

    def summary(self, step: Step) -> Json:
        summary: Json = read_json(self.summary_path(step))
        return summary
