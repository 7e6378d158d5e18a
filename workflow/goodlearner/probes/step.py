"""The probes as a job of the pipeline."""

from itertools import islice
from pathlib import Path

from goodlearner.corpora.texts import read_text
from goodlearner.descriptions.languages import standard
from goodlearner.descriptions.systems import Probing
from goodlearner.files import Json
from goodlearner.probes.catalogue import probes_for
from goodlearner.probes.examination import Examination
from goodlearner.probes.kinds.similarity import highest_cosines
from goodlearner.probes.material import Material
from goodlearner.systems.memory import FOLDER, Memory
from goodlearner.systems.translators import translator_for
from goodlearner.workspace import Workspace


def run(step: Probing, workspace: Workspace) -> Json:
    folder, (source, target) = workspace.folder(step.corpus), step.corpus.languages
    sources, references = (
        list(islice(read_text(folder, f"test.{each}"), step.limit)) for each in (source, target)
    )
    likeness = (
        highest_cosines(sources, read_text(folder, f"train.{source}"))
        if "similarity" in step.probes
        else None
    )
    material = Material(sources, references, (standard(source), standard(target)), step.seed, likeness)
    # A volatile step is cleared at every run, so its answers are kept with those of `goodlearner probe`.
    kept_in = Path(workspace.results).parent / FOLDER if step.is_volatile else workspace.folder(step)
    memory = Memory(translator_for(step.name, step.system, workspace), kept_in)
    return Examination(memory, material, probes_for(step.probes, material)).run()
