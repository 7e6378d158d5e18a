"""Runs one step: `job.py DESCRIPTION --threads N`.

A job starts beside Snakemake, as the launcher. If its step needs another environment, the launcher starts
this file again in there, or hands the job to a warm worker, and that process works on it.
"""

import argparse
import gc
import importlib
import importlib.util
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    # Other environments lack the package, and PYTHONPATH would also show them its neighbours.
    spec = importlib.util.spec_from_file_location("goodlearner", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["goodlearner"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["goodlearner"])

from goodlearner.core.arguments import json_argument
from goodlearner.core.descriptions import corpora, data, derived, models, systems, workloads
from goodlearner.core.descriptions.steps import Step, unpack
from goodlearner.core.errors import exit_status, warned
from goodlearner.core.locks import holding
from goodlearner.core.store.lifecycle import Lifecycle
from goodlearner.core.store.origins import MADE_BY, origin
from goodlearner.core.store.records import RECORD
from goodlearner.core.workspace import HELPER, OVERLAYS, Workspace
from goodlearner.runtime import warm
from goodlearner.runtime.fallback import with_fallback

# The module whose `run(step, workspace)` makes each kind of step. Most load in only one environment.
WORKERS: dict[type[Step], str] = {
    corpora.Partition: "data.clean.partition",
    corpora.Cleaned: "data.clean.cleaning",
    corpora.Tokenized: "data.encode.tokenize",
    corpora.Vocabulary: "data.encode.vocabulary",
    corpora.Encoded: "data.encode.encoding",
    data.Ranking: "data.select.ranking",
    data.Concatenated: "data.select.concatenation",
    data.CorpusStatistics: "data.select.corpus_statistics",
    data.CorpusSurvey: "data.select.survey",
    data.Entities: "data.select.tagging",
    data.WithoutEntities: "data.select.held_out",
    data.Substituted: "data.select.substitution",
    derived.Rewritten: "data.select.rewriting",
    derived.Bridged: "data.select.bridging",
    models.Model: "engine.training.train",
    models.Fisher: "engine.fisher",
    models.Evaluation: "engine.decoding.evaluate",
    models.OutsideEvaluation: "data.outside",
    models.Comet: "engine.comet",
    models.BackTranslated: "engine.decoding.back_translate",
    models.StreamTranslation: "engine.decoding.standard_input",
    models.Export: "engine.export",
    systems.HuggingFaceInference: "probes.systems.in_transformers.hugging_face",
    systems.HuggingFaceTuning: "cure.in_transformers.tuning",
    systems.Probing: "probes.probing",
    workloads.ExecutionTrial: "engine.speed.trial",
    workloads.Checkup: "engine.speed.checkup",
}


def imported(name: str) -> ModuleType:
    # Last, so that the environment's own packages win.
    overlays = os.environ.get(OVERLAYS, "").split(os.pathsep)
    sys.path += [path for path in overlays if path and path not in sys.path]
    # PyTorch's modules are a million objects, which every collection would search for garbage again.
    gc.disable()
    module = importlib.import_module(name)
    gc.freeze()
    gc.enable()
    return module


def worker_of(step: Step) -> ModuleType:
    return imported(f"goodlearner.{WORKERS[type(step)]}")


# Working on a step, in its environment


@contextmanager
def work_on(step: Step, workspace: Workspace) -> Iterator[Lifecycle | None]:
    """Hold the step's lock, and yield its lifecycle, or None if nothing is left to do."""
    folder = workspace.folder(step)
    folder.mkdir(parents=True, exist_ok=True)
    # A job that outlived its pipeline may still be at work here, perhaps one of a release without records.
    with holding(workspace.lock(step)) as waited:
        lifecycle = Lifecycle(step, workspace)
        is_done = waited and lifecycle.records.is_finished(step) and not (folder / RECORD).exists()
        yield None if is_done or lifecycle.spares_work() else lifecycle


def perform(step: Step, workspace: Workspace) -> None:
    with work_on(step, workspace) as lifecycle:
        if lifecycle:
            lifecycle.require_files_of_ancestors()
            lifecycle.begin()
            lifecycle.remove_leftovers()
            warned.clear()
            summary = worker_of(step).run(step, workspace) | {MADE_BY: origin(workspace)}
            lifecycle.finish(summary | {"warnings": list(warned)} if warned else summary)


def perform_shard(step: Step, workspace: Workspace, index: int, count: int) -> None:
    with work_on(step, workspace) as lifecycle:
        if not lifecycle:
            return
        lifecycle.begin()
    worker_of(step).run_shard(step, workspace, slice(index, None, count))


def work(step: Step, workspace: Workspace, options: argparse.Namespace) -> None:
    if options.shard:
        perform_shard(step, workspace, *options.shard)
    elif options.call:
        getattr(worker_of(step), options.call)(step, workspace)
    elif HELPER in os.environ:  # on one of a model's further GPUs; the leader keeps the folder
        worker_of(step).run(step, workspace)
    else:
        perform(step, workspace)


# Launching it


def command_in_environment(
    step: Step, workspace: Workspace, call: str | None
) -> tuple[list[str], dict[str, str]]:
    """Return the command that starts this file in the step's environment, and its process variables."""
    from goodlearner.runtime.launch import prepare

    python, variables = prepare(step, workspace, fetches=call == "prefetch")
    return [python, "-I", "-X", "utf8", __file__], variables


def launch(step: Step, workspace: Workspace) -> int:
    """Make the step in its environment, which may take this process's place."""
    with work_on(step, workspace) as lifecycle:  # before an environment is built or a GPU is claimed
        if not lifecycle:
            return 0
    command, variables = command_in_environment(step, workspace, None)
    arguments = [*sys.argv[1:], "--inside"]

    def attempt() -> int:
        # The processes of a model on several GPUs start each other with this same command.
        if step.environment == "fairseq" and workspace.gpus == 1:
            status = warm.run_warm([*command, "--engine", workspace.engine], arguments, variables)
            if status is not None:
                return status
        if workspace.graphs:
            return subprocess.call([*command, *arguments], env=variables, close_fds=False)
        return os.execve(command[0], [*command, *arguments], variables)

    return with_fallback(attempt, workspace.folder(step))


def parsed() -> tuple[Step, Workspace, argparse.Namespace]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=json_argument)
    parser.add_argument("--threads", type=int, default=1, help="for all of its processes")
    parser.add_argument("--shard", type=int, nargs=2, metavar=("INDEX", "COUNT"), help="do only a part")
    parser.add_argument("--call", help="another function of the step's worker, which leaves no summary")
    parser.add_argument("--inside", action="store_true", help="this is the step's environment")
    options = parser.parse_args()
    workspace = Workspace(**options.description["workspace"])
    workspace = replace(workspace, threads=max(1, options.threads // workspace.gpus))
    return unpack(options.description["steps"]), workspace, options


def main() -> int:
    step, workspace, options = parsed()
    if options.inside or not step.environment:
        work(step, workspace, options)
    elif options.call:
        command, variables = command_in_environment(step, workspace, options.call)
        os.execve(command[0], [*command, *sys.argv[1:], "--inside"], variables)
    else:
        return launch(step, workspace)
    return 0


# Serving as a warm worker


def preload(engine: str) -> None:
    for kind in (models.Model, models.Evaluation):
        imported(f"goodlearner.{WORKERS[kind]}")
    for library in ("torch._dynamo", "sacremoses"):  # which those import only once they are at work
        imported(library)
    if importlib.util.find_spec("ctranslate2"):
        imported("ctranslate2")
    from goodlearner.engine.engines import updater_of

    updater_of(engine)


def has_its_device() -> bool:
    """Tell whether this forked worker can use its GPU. It cannot if one of the imports has started CUDA."""
    try:
        if os.environ.get("CUDA_VISIBLE_DEVICES") != "":
            imported("torch").zeros(1, device="cuda")
    except (RuntimeError, AssertionError):
        return False
    return True


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--engine", engine, "--serve", descriptor]:
            warm.serve(int(descriptor), partial(exit_status, main), partial(preload, engine), has_its_device)
    os._exit(exit_status(main))  # taking those modules apart would cost a second
