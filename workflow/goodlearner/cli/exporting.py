"""`goodlearner export`: a model with its vocabulary, for stock fairseq or for CTranslate2."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from goodlearner.core.descriptions.data import SIDES
from goodlearner.core.descriptions.models import Export, Model
from goodlearner.core.errors import UserError, final_error
from goodlearner.core.files import PARTIAL, write_json, write_lines
from goodlearner.core.locations import JOB, PACKAGE
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.exported import SETTINGS, exported_names
from goodlearner.data.encode.glue import GLUE
from goodlearner.data.encode.subwords import tag
from goodlearner.probes.systems.ours import check_usable, described, model_folder, workspace_for
from goodlearner.runtime.overlays import NEEDED

ADDED_TO_EMBEDDINGS = ("sinusoidal", "offset", "learned", "none")
PROGRAM = "subwords.pyz"
# What `exported.py` imports.
PACKED = ("__init__.py", "symbols.py", "core", "data/__init__.py", "data/encode")
USAGE = {
    "fairseq": """\
    fairseq-preprocess -s source -t target --only-source --testpref test \\
        --srcdict dict.source.txt --destdir bin
    cp dict.target.txt bin
    fairseq-generate bin -s source -t target --path model.pt --beam 4 --lenpen 0.6 |
        grep '^H-' | sort -V | cut -f 3 > test.target""",
    "ctranslate2": """\
    python - <<'END'
    import ctranslate2
    sentences = [line.split() for line in open("test.source", encoding="utf-8")]
    results = ctranslate2.Translator(".").translate_batch(sentences, beam_size=4, length_penalty=0.6)
    with open("test.target", "w", encoding="utf-8") as target:
        target.writelines(" ".join(each.hypotheses[0]) + "\\n" for each in results)
    END""",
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
    subwords = model.train[0].vocabulary("source").subwords
    packages = [NEEDED["sacremoses"]] if subwords.moses else []
    if subwords.method != "words":
        packages.append(NEEDED["subword_nmt" if subwords.method == "bpe" else "sentencepiece"])
    needs = f", and `pip install {' '.join(packages)}`" if packages else ""
    yield f"# {model.folder.partition('/')[2]}\n"
    yield f"The model reads and writes subwords. `{PROGRAM}` converts text to them and back, as training did."
    yield f"It needs Python 3.10 or newer{needs}."
    if subwords.moses:
        yield f"The stock Moses scripts cannot take its place. They lack the mark {GLUE}, which stands where"
        yield f"two tokens had no space between them, as in `km {GLUE}/{GLUE} h`."
    tagging = ""
    if tags := sorted({tag(text.target) for text in (*model.train, *model.valid) if text.tagged}):
        listed = ", ".join(f"`{each}`" for each in tags)
        yield f"\nEach line starts with the tag of its target language: {listed}."
        tagging = f" | sed 's/^/{tags[0]} /'"
    yield "\nTo translate the lines of `input.txt` into `output.txt`, run these commands in this folder:\n"
    yield f"    python {PROGRAM} encode < input.txt{tagging} > test.source"
    yield USAGE[toolkit]
    yield f"    python {PROGRAM} decode < test.target > output.txt"


def write_vocabularies(model: Model, workspace: Workspace, folder: Path) -> None:
    text, settings = model.train[0], {}
    for side in SIDES:
        vocabulary = text.vocabulary(side)
        for name, exported in exported_names(side).items():
            if (path := workspace.folder(vocabulary) / name).exists():
                shutil.copyfile(path, folder / exported)
        settings[side] = {"language": asdict(text.spoken(side)), "subwords": asdict(vocabulary.subwords)}
    write_json(folder / SETTINGS, settings)


def write_program(folder: Path) -> None:
    with zipfile.ZipFile(folder / PROGRAM, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in PACKAGE.rglob("*.py"):
            if str(path.relative_to(PACKAGE)).startswith(PACKED):
                archive.writestr(str(path.relative_to(PACKAGE.parent)), path.read_bytes())
        archive.writestr("__main__.py", "from goodlearner.data.encode.exported import main\n\nmain()\n")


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
                final_error(answer.stderr) or f"the export failed: {answer.stderr.strip().splitlines()[-1:]}"
            )
        write_vocabularies(model, workspace, Path(scratch))
        write_program(Path(scratch))
        write_lines(Path(scratch, "README.md"), instructions(model, toolkit))
        destination.mkdir(exist_ok=True)
        for path in Path(scratch).iterdir():
            shutil.move(path, destination)
    print(f"Wrote {destination}. Its README.md says how to use it.")
