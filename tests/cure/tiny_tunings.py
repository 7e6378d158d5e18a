"""Beside transformers: fine-tunes the models that tests/probes/tiny_families.py saved, and scores them."""

import io
import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import peft
import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from goodlearner.core.descriptions.languages import Language
from goodlearner.core.descriptions.systems import HuggingFace, HuggingFaceTuning, NamedLanguage
from goodlearner.core.errors import UserError
from goodlearner.core.files import read_json, write_json
from goodlearner.cure.in_transformers import tuning
from goodlearner.cure.in_transformers.examples import collated, examples_of
from goodlearner.cure.in_transformers.fitting import needs_adapter
from goodlearner.cure.in_transformers.saving import rounded
from goodlearner.cure.work_directory import WorkDirectory
from goodlearner.probes.systems.in_transformers.pretrained import model_of
from goodlearner.probes.systems.in_transformers.prompting import Prompter

FOLDER, DEVICE = Path(sys.argv[1]), "cuda" if torch.cuda.is_available() else "cpu"
FRENCH = NamedLanguage("fr", Language("fr", "Latn"), "French", ("fr", "fra"))
GERMAN = NamedLanguage("de", Language("de", "Latn"), "German", ("de", "deu"))
PAIRS, KEPT = [["ba dei", "kou ma"], ["ba", "kou"]], [["sa tei", "pou na lei"]]


def system(family, languages=(FRENCH, GERMAN)):
    return HuggingFace(str(FOLDER / family), languages)


def prepared(family, lora=False, kept=(), updates=8, held_out=PAIRS):
    work_directory = WorkDirectory(Path(tempfile.mkdtemp(dir=FOLDER)))
    write_json(work_directory.plan, {"seed": 1, "lora": lora, "seconds": 1e9, "updates": updates})
    batches = {"batches": [PAIRS, PAIRS[:1]] * 4, "held_out": [held_out]}
    write_json(work_directory.examples, batches | {"kept": [KEPT for _ in kept]})
    return HuggingFaceTuning(system(family), str(work_directory.folder), kept), work_directory


def tuned(step, work_directory):
    tuning.FineTuning(step, DEVICE).run(io.StringIO())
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
    compute_loss = tuning.ReplayingTrainer.compute_loss

    def killed(trainer, *given, **options):
        return sys.exit() if trainer.state.global_step == 5 else compute_loss(trainer, *given, **options)

    with (
        patch.object(tuning, "SAVE_SECONDS", 0),
        patch.object(tuning.ReplayingTrainer, "compute_loss", killed),
        suppress(SystemExit),
    ):
        tuned(step, work_directory)
    (work_directory.folder / "checkpoint-99").mkdir()  # as a kill leaves one
    counted = {"autospec": True, "side_effect": tuning.ReplayingTrainer.compute_loss}
    with patch.object(tuning.ReplayingTrainer, "compute_loss", **counted) as steps:
        models = [loaded(tuned(step, work_directory), "t5")]
    models.append(loaded(tuned(*prepared("t5")), "t5"))
    return {"updates": steps.call_count, "difference": distance(*models)}


def distance(*models):
    return torch.dist(*(torch.nn.utils.parameters_to_vector(each.parameters()) for each in models)).item()


def repeated():
    """A training whose length was timed, beside one that was given that length."""
    step, work_directory = prepared("m2m", kept=(system("m2m", (GERMAN, FRENCH)),), updates=None)
    first = tuned(step, work_directory)
    second = tuned(*prepared("m2m", kept=step.kept, updates=read_json(work_directory.outcome)["updates"]))
    return distance(loaded(first, "m2m"), loaded(second, "m2m"))


def harmful():
    """Whether a model is written when each checkpoint is worse on the held-out text."""
    losses = iter([1.0, 3.0, 2.0, 1.5])
    with patch.object(tuning.FineTuning, "held_out_loss", lambda self: next(losses)):
        return tuned(*prepared("t5")).exists()


def as_saved():
    """What a cure keeps of a parent in bf16, and of an adapter that has trained its own output layer."""
    tokenizer = Prompter(system("marian")).tokenizer
    loaded(FOLDER / "marian", "marian").bfloat16().save_pretrained(FOLDER / "bf16")
    tokenizer.save_pretrained(FOLDER / "bf16")
    os.umask(0o022)
    for lora in (False, True):
        folder = tuned(*prepared("bf16", lora))
        yield str(loaded(folder, "").dtype), oct((folder / "model.safetensors").stat().st_mode)[-3:]
    settings = peft.LoraConfig(target_modules=["q_proj"], modules_to_save=["lm_head"])
    adapted = peft.get_peft_model(loaded(FOLDER / "marian", "marian"), settings)
    adapted.get_output_embeddings().weight.data += 1
    adapted.save_pretrained(FOLDER / "own head")
    cured = model_of(
        system(tuned(*prepared("own head"))), Prompter(system("marian")).config
    )  # refuses lost weights
    yield round((cured.get_output_embeddings().weight - cured.get_input_embeddings().weight).mean().item())


def rounding():
    """The mean of a change that is a tenth of bf16's step."""
    values = torch.full([100_000], 1 + 2**-7 / 10)
    return (
        rounded(values, torch.bfloat16, torch.Generator().manual_seed(0)).double().mean().item() - 1
    ) * 2**7


def adapters():
    yield from (needs_adapter(count, free, "cpu") for count, free in [(6e7, 8e9), (3e8, 4e9), (6e8, 99e9)])
    try:
        needs_adapter(7e9, 16e9, "cpu")
    except UserError as error:
        yield str(error)


def findings():
    for family in ("marian", "m2m", "nllb", "mbart50", "mbart", "t5", "t5_bpe", "chat"):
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
    yield from {
        "repeated": repeated(),
        "harmful": harmful(),
        "saved": [*as_saved()],
        "rounding": rounding(),
    }.items()


if __name__ == "__main__":
    print(json.dumps(dict(findings())))
