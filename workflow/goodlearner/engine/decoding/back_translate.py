"""Makes parallel text by translating monolingual text (Sennrich et al., 2016)."""

from goodlearner.core.descriptions.models import BackTranslated
from goodlearner.core.files import Json
from goodlearner.core.workspace import Workspace
from goodlearner.data.select.selection import plain_text
from goodlearner.data.texts import write_text
from goodlearner.engine.checkpoints import Checkpoints
from goodlearner.engine.decoding.processor_factory import ProcessorFactory
from goodlearner.engine.decoding.translating import DatasetTranslator, Ensemble, with_cap


def run(corpus: BackTranslated, workspace: Workspace) -> Json:
    direction = corpus.model.train[0]
    translator = DatasetTranslator.of(
        corpus.text, workspace, direction, ProcessorFactory(corpus.model, workspace)
    )
    ensemble = Ensemble(Checkpoints(corpus.model, workspace).networks("chosen"))
    outputs = translator.as_text(
        translator.search(ensemble, with_cap(corpus.decoding, corpus.text, workspace))
    )
    originals = plain_text(corpus.text, "target", workspace)
    kept = [line for line, output in enumerate(outputs) if output]
    for language, lines in [(direction.target, outputs), (corpus.text.target, originals)]:
        write_text(workspace.folder(corpus), f"train.{language}", (lines[line] for line in kept))
    counts = {"read": len(outputs), "kept": len(kept), "dropped": {"empty": len(outputs) - len(kept)}}
    return {"train": counts}
