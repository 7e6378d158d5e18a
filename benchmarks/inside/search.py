"""Times one search of test.source with the model already loaded: `search.py ours|peer JOB`."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from goodlearner.core.arguments import json_argument
from goodlearner.core.descriptions.models import Evaluation
from goodlearner.core.descriptions.steps import unpack
from goodlearner.core.files import read_lines, write_json, write_lines
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.subwords import read_symbols
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.decoding.ctranslate import BATCH_HYPOTHESES
from goodlearner.engine.decoding.translating import DatasetTranslator, Ensemble

Search = Callable[[], list[list[str]]]


def ours(step: Evaluation, workspace: Workspace) -> Search:
    text = step.tests[0][1]
    networks, translator = (
        Checkpoints(step.model, workspace).networks("chosen"),
        DatasetTranslator.of(text, workspace),
    )
    symbols = read_symbols(workspace.folder(text.vocabulary("target")))
    return lambda: [
        [symbols[token] for token in each] for each in translator.search(Ensemble(networks), step.decoding)
    ]


def peer(step: Evaluation, workspace: Workspace) -> Search:
    import ctranslate2

    translator = ctranslate2.Translator("peer", workspace.device, intra_threads=1, compute_type="float32")
    sources, decoding = [line.split() for line in read_lines(Path("test.source"))], step.decoding
    size = BATCH_HYPOTHESES // decoding.beam if workspace.device == "cpu" else 128  # its quickest
    options = {"beam_size": decoding.beam, "length_penalty": decoding.length_penalty, "max_batch_size": size}
    return lambda: [
        each.hypotheses[0]
        for each in translator.translate_batch(sources, max_decoding_length=decoding.max_length, **options)
    ]


if __name__ == "__main__":
    side, job = sys.argv[1], json_argument(sys.argv[2])
    step = unpack(job["steps"])
    assert isinstance(step, Evaluation)
    search = {"ours": ours, "peer": peer}[side](step, Workspace(**job["workspace"]))
    started = time.perf_counter()
    outputs = search()
    write_json(Path(f"{side}.json"), time.perf_counter() - started)
    write_lines(Path(f"{side}.txt"), map(" ".join, outputs))
