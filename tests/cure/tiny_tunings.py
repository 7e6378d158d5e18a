"""Beside transformers: fine-tunes the models that tests/probes/tiny_models.py saved, and scores them."""

import io
import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from goodlearner.core.descriptions.languages import Language
from goodlearner.core.descriptions.systems import HuggingFace, HuggingFaceTuning, NamedLanguage
from goodlearner.core.errors import UserError
from goodlearner.core.files import write_json
from goodlearner.cure.in_transformers import tuning
from goodlearner.cure.in_transformers.examples import collated, examples_of
from goodlearner.cure.in_transformers.fitting import needs_adapter
from goodlearner.cure.work_directory import WorkDirectory
from goodlearner.probes.systems.in_transformers.prompting import Prompter

FOLDER, DEVICE = Path(sys.argv[1]), "cuda" if torch.cuda.is_available() else "cpu"
FRENCH = NamedLanguage("fr", Language("fr", "Latn"), "French", ("fr", "fra"))
GERMAN = NamedLanguage("de", Language("de", "Latn"), "German", ("de", "deu"))
PAIRS, KEPT = [["ba dei", "kou ma"], ["ba", "kou"]], [["sa tei", "pou na lei"]]


def system(family, languages=(FRENCH, GERMAN)):
    return HuggingFace(str(FOLDER / family), languages)


def prepared(family, lora=False, kept=()):
    work_directory = WorkDirectory(Path(tempfile.mkdtemp(dir=FOLDER)))
    write_json(work_directory.plan, {"seed": 1, "lora": lora, "seconds": 1e9})
    write_json(work_directory.lessons, {"batches": [PAIRS, PAIRS[:1]] * 4, "kept": [KEPT for _ in kept]})
    return HuggingFaceTuning(system(family), str(work_directory.folder), kept), work_directory


def tuned(step, work_directory):
    tuning.fine_tune(step, DEVICE, io.StringIO())
    return work_directory.model


def loaded(folder, family):
    return (AutoModelForCausalLM if family == "chat" else AutoModelForSeq2SeqLM).from_pretrained(folder)


def loss(folder, family, pairs=PAIRS, languages=(FRENCH, GERMAN)):
    prompter = Prompter(system(family, languages))
    return loaded(folder, family)(
        **collated(examples_of(prompter, pairs), prompter.tokenizer.pad_token_id)
    ).loss.item()


def starts_as_generation_does(family):
    prompter = Prompter(system(family))
    labels, (code,) = examples_of(prompter, PAIRS)[0]["labels"], prompter.setup.generation.values()
    return labels[-1 if family == "mbart" else 0] == code  # mBART's loss moves the last token to the front


def resumed():
    step, work_directory = prepared("t5")
    with patch.object(tuning, "SAVE_SECONDS", 0), patch.object(tuning, "collated", wraps=collated) as batches:
        batches.side_effect = lambda *given: sys.exit() if batches.call_count > 6 else collated(*given)
        with suppress(SystemExit):
            tuned(step, work_directory)
    (work_directory.folder / "checkpoint-99").mkdir()  # as a kill leaves one
    counted = {"autospec": True, "side_effect": tuning.ReplayingTrainer.compute_loss}
    with patch.object(tuning.ReplayingTrainer, "compute_loss", **counted) as steps:
        models = [loaded(tuned(step, work_directory), "t5")]
    models.append(loaded(tuned(*prepared("t5")), "t5"))
    weights = [torch.nn.utils.parameters_to_vector(each.parameters()) for each in models]
    return {"updates": steps.call_count, "difference": torch.dist(*weights).item()}


def adapters():
    yield from (needs_adapter(count, free, "cpu") for count, free in [(6e7, 8e9), (3e8, 4e9), (6e8, 99e9)])
    try:
        needs_adapter(7e9, 16e9, "cpu")
    except UserError as error:
        yield str(error)


def findings():
    for family in ("marian", "m2m", "nllb", "mbart50", "mbart", "t5", "chat"):
        yield family, [loss(folder, family) for folder in (FOLDER / family, tuned(*prepared(family)))]
    for family in ("t5", "chat"):
        folders = FOLDER / family, tuned(*prepared(family, lora=True))
        yield f"{family} with LoRA", [loss(folder, family) for folder in folders]
    yield (
        "starts",
        {family: starts_as_generation_does(family) for family in ("m2m", "nllb", "mbart50", "mbart")},
    )
    folders = (tuned(*prepared("m2m", kept=kept)) for kept in [(), (system("m2m", (GERMAN, FRENCH)),)])
    yield "kept", [loss(folder, "m2m", KEPT, (GERMAN, FRENCH)) for folder in folders]
    yield "resumed", resumed()
    yield "adapter", list(adapters())


if __name__ == "__main__":
    print(json.dumps(dict(findings())))
