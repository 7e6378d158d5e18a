"""Training, decoding and Fisher values, and all of Figure 4.4."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from bench import HERE, Bench, Contest
from goodlearner.core.descriptions.languages import Language
from goodlearner.core.descriptions.models import Evaluation, Fisher, Model
from goodlearner.core.descriptions.routing import Controllers
from goodlearner.core.files import read_json, read_lines
from goodlearner.core.locations import ROOT
from goodlearner.core.processor import has_bf16_flag
from goodlearner.core.yaml_files import from_file, overlaid
from goodlearner.data.encode.subwords import CONTINUED
from goodlearner.data.encode.words import WordSplitter
from goodlearner.pipeline.planning.costs import parameters
from goodlearner.pipeline.running.corpus_copies import publish
from goodlearner.runtime.launch import ALLOCATOR
from goodlearner.studies import length, strings
from goodlearner.studies.loading import load_config
from goodlearner.studies.string_tasks import model_of

UNCHECKED = "--disable-validation --valid-subset train"
TOKENS = 100_000  # training is timed for so many target tokens
# With Adam, Moses and BPE, which the stock tools have too.
WITH_A_TWIN = from_file(ROOT / "resources/laptop-2.yaml")
LAPTOP: Any = load_config(WITH_A_TWIN).sections


def laptop_evaluation() -> Evaluation:
    """Describe the test of Figure 4.4's model of all lengths."""
    return length.evaluation(LAPTOP["length"], LAPTOP["length"].text("train"), seed=1)


def for_one_epoch(model: Model) -> Model:
    recipe = replace(model.recipe, updates=None, epochs=1, validate_every=None, select_by="loss")
    return replace(model, recipe=recipe)


def our_training(bench: Bench, model: Model) -> float:
    bench.redo(model)
    summary = bench.workspace.summary(model)
    return float(TOKENS * summary["seconds"] / summary["target_tokens"])


def training(bench: Bench, model: Model) -> Contest:
    """One epoch each, so both see the same pairs, in batches made by the same function."""
    bench.make(*model.ancestors.values())
    bench.binarise(train=model.train[0])
    command = f"fairseq-train bin {bench.training_flags(model.recipe)} --max-epoch 1 {UNCHECKED} --no-save"

    def stock_epoch() -> dict[str, str]:
        epoch: dict[str, str] = json.loads(
            re.findall(r'{"epoch.*"train_wps".*', (bench.folder / "out").read_text())[-1]
        )
        return epoch

    def stock() -> float:
        bench.shell(f"{command} >out")
        return TOKENS / float(stock_epoch()["train_wps"])

    def check() -> str:
        ours, theirs = bench.workspace.summary(model)["updates"], int(stock_epoch()["train_num_updates"])
        assert abs(ours - theirs) <= 1
        return f"{ours} updates against {theirs}"

    def at_the_limit() -> float:
        """Return the least time that the products with weights alone could take, without any padding."""
        bench.shell('python "$@" >limit.json', HERE / "inside/matrix_limit.py")
        return float(TOKENS * 6 * parameters(model) / read_json(bench.folder / "limit.json"))

    peers: dict[str, Callable[[], float]] = {"limit": at_the_limit}
    if has_bf16_flag():
        peers["fp32"] = partial(our_training, bench, replace(model, precision="fp32"))
    return Contest(stock, partial(our_training, bench, model), check, peers)


def train_laptop(bench: Bench) -> Contest:
    return training(bench, for_one_epoch(laptop_evaluation().model))


def train_desktop(bench: Bench) -> Contest:
    model = for_one_epoch(laptop_evaluation().model)
    recipe = replace(model.recipe, width=192, ffn_width=512, layers=3, batch_tokens=2048)
    return training(bench, replace(model, recipe=recipe, train=(replace(model.train[0], limit=10_000),)))


def train_strings(bench: Bench) -> Contest:
    settings: Any = load_config({"preset": "thesis", "strings": {"sizes": {"train": 12_000}}}).sections[
        "strings"
    ]
    return training(bench, for_one_epoch(model_of([strings.corpora(settings)["copy"]], settings.recipe, 1)))


def modular(bench: Bench) -> Contest:
    plain = for_one_epoch(laptop_evaluation().model)
    plain = replace(plain, train=(replace(plain.train[0], limit=10_000),))
    gated = replace(
        plain, routing=Controllers("full", "tok", "hard", 0.5, LAPTOP["modular_translation"].gating)
    )
    bench.make(*plain.ancestors.values())

    def check() -> str:
        (tokens,) = {bench.workspace.summary(model)["target_tokens"] for model in (plain, gated)}
        return f"both trained on {tokens} tokens"

    return Contest(partial(our_training, bench, plain), partial(our_training, bench, gated), check)


def detokenized(lines: list[str], language: str) -> list[str]:
    splitter = WordSplitter(Language(language), moses=True)
    return [splitter.join(f"{line} ".replace(f"{CONTINUED} ", "").split()) for line in lines]


def converted(bench: Bench) -> Evaluation:
    """Describe a test of 2,000 sentences, and export its model as stock.pt and as CTranslate2's `peer`."""
    whole = laptop_evaluation()
    test, model = replace(whole.model.train[0], limit=2000), whole.model
    evaluation = replace(whole, tests=(("test", test),), metrics=("bleu",))
    bench.make(model)
    bench.binarise(train=test, test=test)
    bench.shell(f"fairseq-train bin {bench.training_flags(model.recipe)} --max-update 1 {UNCHECKED}")
    if bench.workspace.device != "cpu":  # whose environment has it
        bench.shell("python -m pip install --quiet --no-deps --target peers 'ctranslate2>=4,<5'")
    weights = bench.workspace.folder(model) / f"checkpoints/{model.recipe.updates}.pt"
    bench.shell('python "$@"', HERE / "inside/convert.py", weights)
    return evaluation


def search_ctranslate2(bench: Bench) -> Contest:
    job = bench.workspace.job(converted(bench))
    bench.variables |= ALLOCATOR

    def timed(side: str) -> float:
        bench.shell('python "$@"', HERE / "inside/search.py", side, job)
        return float(read_json(bench.folder / f"{side}.json"))

    def check() -> str:
        ours, theirs = (read_lines(bench.folder / f"{side}.txt") for side in ("ours", "peer"))
        share = mean(one == other for one, other in zip(ours, theirs, strict=True))
        assert share >= 0.99
        return f"identical outputs: {share:.1%}"

    return Contest(partial(timed, "peer"), partial(timed, "ours"), check)


def decode(bench: Bench) -> Contest:
    evaluation = converted(bench)
    test, decoding = evaluation.tests[0][1], evaluation.decoding
    stock = f"fairseq-generate bin --path stock.pt {bench.search_flags(decoding)} >out"
    settings = decoding.beam, decoding.length_penalty, decoding.max_length, bench.workspace.device

    def check() -> str:
        ours = list(read_lines(bench.workspace.folder(evaluation) / "test.chosen.txt"))
        found = re.findall(r"^H-(\d+)\t\S+\t(.*)", (bench.folder / "out").read_text(), re.MULTILINE)
        outputs = {"fairseq": [text for _, text in sorted(found, key=lambda each: int(each[0]))]}
        outputs["CTranslate2"] = list(read_lines(bench.folder / "peer.out"))
        shares = {}
        for name, lines in outputs.items():
            joined = detokenized(lines, test.target)
            shares[name] = sum(theirs == own for theirs, own in zip(joined, ours, strict=True)) / len(ours)
        assert len(ours) == 2000 and shares["fairseq"] >= 0.99
        return "identical outputs: " + ", ".join(f"{name} {share:.1%}" for name, share in shares.items())

    peer = partial(bench.shell, 'python "$@"', HERE / "inside/peer.py", *settings)
    return Contest(partial(bench.shell, stock), partial(bench.redo, evaluation), check, {"ctranslate2": peer})


def fisher(bench: Bench) -> Contest:
    model = laptop_evaluation().model
    step = Fisher(model, (replace(model.train[0], limit=1000),))
    bench.make(model)
    bench.variables |= ALLOCATOR

    def timed(way: str) -> float:
        bench.shell('python "$@"', HERE / "inside/fisher.py", way, bench.workspace.job(step))
        return float(read_json(bench.folder / f"{way}.json"))

    def check() -> str:
        return f"the values differ by at most {timed('compare'):.1e} of the largest"

    return Contest(partial(timed, "loop"), partial(timed, "ours"), check)


def figure_4_4(bench: Bench) -> Contest:
    """On all cores, from the same raw files."""
    settings, cores = LAPTOP["length"], len(os.sched_getaffinity(0))
    bench.make(settings.corpus)
    publish(bench.workspace.folder(settings.corpus), bench.folder)
    files = {split: [f"{split}.en", f"{split}.cs"] for split in ("train", "valid", "test")}
    config = {"device": bench.workspace.device, "length": {"corpus": "raw"}}
    config["corpora"] = {"raw": {"languages": ["en", "cs"], "shares": {"holdout": 0}} | files}
    (bench.folder / "config.yaml").write_text(json.dumps(overlaid(WITH_A_TWIN, config)))
    recipe, decoding = settings.recipe, settings.decoding
    bench.variables |= {
        "CORES": str(cores),
        "MERGES": str(settings.subwords.size),
        "BINS": " ".join(map(str, settings.bins)),
        "UPDATES": str(recipe.updates),
        "FULL_UPDATES": str(settings.full_updates),
        "VALID_SIZE": str(settings.valid_size),
        "TRAINING": f"{bench.training_flags(recipe)} --validate-interval-updates {recipe.validate_every}",
        "SEARCH": bench.search_flags(decoding),
    }

    def ours() -> float:
        shutil.rmtree(bench.folder / "results", ignore_errors=True)
        return bench.timed(
            [str(Path(sys.executable).with_name("goodlearner")), "run", "figure_4_4", "--cores", str(cores)]
        )

    def check() -> str:
        table = (bench.folder / "results/laptop/figures/figure_4_4.csv").read_text()
        own = [float(value) for value in re.findall(r"^(?:\w+),\d+,1,bleu,(.*)", table, re.MULTILINE)]
        stock = [json.loads(path.read_text())[0] for path in bench.folder.glob("stock/*/scores-*")]
        assert len(own) == len(stock)
        return f"mean BLEU over {len(own)} cells: {mean(own):.2f}, and with the stock tools {mean(stock):.2f}"

    return Contest(partial(bench.shell, 'bash "$1"', HERE / "figure_4_4.sh"), ours, check)
