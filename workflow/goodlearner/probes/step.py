"""The probes as a job of the pipeline."""

from itertools import islice

from goodlearner.corpora.texts import read_text
from goodlearner.descriptions.languages import standard
from goodlearner.descriptions.systems import Probing
from goodlearner.files import Json
from goodlearner.probes.examination import Examination
from goodlearner.probes.likeness import highest_cosines
from goodlearner.probes.material import Material
from goodlearner.systems.memory import Memory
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
    # In the step's own folder, where an interrupted job finds it and a forced one does not.
    memory = Memory(translator_for(step.name, step.system, workspace), workspace.folder(step))
    return Examination(memory, material, step.probes).run()
