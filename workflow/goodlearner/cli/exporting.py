"""`goodlearner export`: a model with its vocabulary, for stock fairseq or for CTranslate2."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from goodlearner.core.descriptions.data import SIDES
from goodlearner.core.descriptions.models import Export, Model
from goodlearner.core.errors import UserError, named_fault
from goodlearner.core.files import PARTIAL, write_lines
from goodlearner.core.locations import JOB
from goodlearner.data.encode.subwords import BPE_CODES, DICTIONARY, SENTENCEPIECE_MODEL, tag
from goodlearner.probes.systems.ours import check_usable, described, model_folder, workspace_for

ADDED_TO_EMBEDDINGS = ("sinusoidal", "offset", "learned", "none")
USAGE = {
    "fairseq": """\
    fairseq-preprocess -s source -t target --only-source --testpref test \\
        --srcdict dict.source.txt --destdir bin
    cp dict.target.txt bin
    fairseq-generate bin -s source -t target --path model.pt --beam 4 --lenpen 0.6""",
    "ctranslate2": """\
    import ctranslate2
    sentences = [line.split() for line in open("test.source")]
    results = ctranslate2.Translator(".").translate_batch(sentences, beam_size=4, length_penalty=0.6)""",
}


def obstacle(model: Model) -> str | None:
    if not model.train[0].source:
        return "it is a language model, which translates nothing"
    if model.routing:
        return "it is modular, and they have no controllers to switch its modules"
    if model.recipe.copying:
        return "it has a copy mechanism, which they lack"
    if (scheme := model.recipe.positions.partition("@")[0]) not in ADDED_TO_EMBEDDINGS:
        return f"its `{scheme}` positions act inside attention, and they only add positions to the embeddings"
    return None


def instructions(model: Model, toolkit: str) -> Iterator[str]:
    subwords, pieces = model.train[0].vocabulary("source").subwords, SENTENCEPIECE_MODEL
    yield f"# {model.folder.partition('/')[2]}\n"
    yield "Write each sentence to `test.source` as subwords with spaces between them."
    if subwords.moses:
        yield "Tokenise it first with Moses, with aggressive hyphen splitting and escaping."
    if subwords.method == "bpe":
        yield f"`subword-nmt apply-bpe -c source.{BPE_CODES} --vocabulary dict.source.txt` gives them."
    elif subwords.method != "words":
        yield f"SentencePiece gives them with `source.{pieces}`, and joins the output with `target.{pieces}`."
    if tags := sorted({f"`{tag(text.target)}`" for text in (*model.train, *model.valid) if text.tagged}):
        yield f"Start each line with the tag of its target language: {', '.join(tags)}."
    yield f"Then, in this folder:\n\n{USAGE[toolkit]}"


def export(name: str, toolkit: Literal["fairseq", "ctranslate2"], destination: Path, checkpoint: str) -> None:
    model = described(folder := model_folder(name))
    if reason := obstacle(model):
        raise UserError(f"neither fairseq nor CTranslate2 can express {folder.name}: {reason}")
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise UserError(f"{destination} is in the way. Name a new or empty folder.")
    workspace = workspace_for(folder.parents[1], "cpu", None, None)
    check_usable(model, workspace)
    destination.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.absolute().parent, prefix=PARTIAL) as scratch:
        job = workspace.job(Export(model, toolkit, scratch, checkpoint))
        answer = subprocess.run(
            [sys.executable, "-P", JOB, job, "--call", "export"], stderr=subprocess.PIPE, text=True
        )
        if answer.returncode:
            raise UserError(
                named_fault(answer.stderr) or f"the export failed: {answer.stderr.strip().splitlines()[-1:]}"
            )
        for side in SIDES:
            vocabulary = workspace.folder(model.train[0].vocabulary(side))
            shutil.copyfile(vocabulary / DICTIONARY, Path(scratch, f"dict.{side}.txt"))
            for file in (file for file in (BPE_CODES, SENTENCEPIECE_MODEL) if (vocabulary / file).exists()):
                shutil.copyfile(vocabulary / file, Path(scratch, f"{side}.{file}"))
        write_lines(Path(scratch, "README.md"), instructions(model, toolkit))
        destination.mkdir(exist_ok=True)
        for path in Path(scratch).iterdir():
            shutil.move(path, destination)
    print(f"Wrote {destination}. Its README.md says how to use it.")
