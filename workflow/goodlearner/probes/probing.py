"""Runs the probes as a job of the pipeline."""

from itertools import islice
from pathlib import Path

from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.systems import Probing
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.texts import read_text
from goodlearner.engine.methods.builtin import stored_registry
from goodlearner.probes.catalogue import beside_ours, probes_for
from goodlearner.probes.kinds.similarity import highest_cosines
from goodlearner.probes.meaning.encoder import encoder_named
from goodlearner.probes.runner import ProbeRunner
from goodlearner.probes.systems.cache import FOLDER, TranslationCache
from goodlearner.probes.systems.translators import translator_for
from goodlearner.probes.test_set import TestSet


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
    test_set = TestSet(sources, references, (standard(source), standard(target)), step.seed, likeness)
    # A volatile step is cleared at every run, so its answers are kept with those of `goodlearner probe`.
    kept_in = Path(workspace.results).parent / FOLDER if step.is_volatile else workspace.folder(step)
    memory = TranslationCache(translator_for(step.name, step.system, workspace), kept_in)
    added = {name: stored_registry(Path(workspace.results), code).probes[name] for name, code in step.added}
    probes = probes_for(step.probes, test_set, beside_ours(added))
    return ProbeRunner(memory, test_set, probes, encoder=encoder_named(step.encoder)).run()
