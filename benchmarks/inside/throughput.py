"""How quickly a device trains, searches and finds Fisher values. It needs only PyTorch and NumPy.

PYTHONPATH=workflow python benchmarks/inside/throughput.py
"""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import torch

from goodlearner.descriptions.models import Decoding, Recipe
from goodlearner.engine.checkup import timed
from goodlearner.errors import without_traceback
from goodlearner.nn.devices import require_gpu
from goodlearner.nn.ewc import fisher_of
from goodlearner.nn.search import beam_search
from goodlearner.nn.transformer import Symbols, Transformer
from goodlearner.symbols import SPECIAL_SYMBOLS
from goodlearner.workspace import Workspace

THESIS = Recipe(
    width=512, ffn_width=2048, heads=8, layers=6, dropout=0.3, label_smoothing=0.2,
    learning_rate=5e-4, warmup=4000, batch_tokens=4096, updates=10**6,
)  # fmt: skip
WORKSTATION = replace(THESIS, layers=4, pre_norm=True, batch_tokens=8192, optimizer="muon")
LAPTOP = replace(THESIS, width=96, ffn_width=192, heads=4, layers=1, batch_tokens=768)
THESIS_SYMBOLS, LENGTH = 30_000, 25
Work = Callable[[Transformer, torch.Tensor], object]  # it ends by waiting for the device


def rate(recipe: Recipe, symbols: int, workspace: Workspace, seconds: float) -> float:
    if workspace.device == "cuda":
        require_gpu()
    return float(timed(recipe, symbols, workspace, seconds)["tokens_a_second"])


def search(network: Transformer, sentences: torch.Tensor) -> object:
    return beam_search([network], sentences, Decoding(beam=4, max_length=LENGTH))


def fisher(network: Transformer, sentences: torch.Tensor) -> object:
    return float(sum(each.sum() for each in fisher_of(network, 4 * [(sentences, sentences)], 0.1).values()))


def sentence_rate(work: Work, batches: int, size: int, device: str, seconds: float) -> float:
    """Of the thesis's model, untrained, for `work` that takes so many `batches` of `size` sentences."""
    network = Transformer(THESIS, Symbols(THESIS_SYMBOLS, THESIS_SYMBOLS, True)).to(device).eval()
    sentences = torch.randint(len(SPECIAL_SYMBOLS), THESIS_SYMBOLS, (size, LENGTH), device=device)
    work(network, sentences)
    started, done = time.perf_counter(), 0
    while time.perf_counter() < started + seconds:
        work(network, sentences)
        done += batches * size
    return done / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--engine", choices=["torch", "fairseq"], default="torch")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", nargs="+", help="some of the rows, by their first word")
    arguments = parser.parse_args()
    plain, seconds = Workspace("", arguments.device, engine=arguments.engine), arguments.seconds
    if plain.device == "cuda":
        require_gpu()

    def wanted(name: str) -> bool:
        return not arguments.only or name.split()[0] in arguments.only

    rows = {
        "fp32": (THESIS, THESIS_SYMBOLS, replace(plain, bf16=False), 1),
        "bf16": (THESIS, THESIS_SYMBOLS, plain, 1),
        "compiled bf16": (THESIS, THESIS_SYMBOLS, replace(plain, compiles=True), 1),
        "workstation model": (WORKSTATION, 8000, plain, 1),
        "one laptop model": (LAPTOP, 2000, plain, 1),
        "four laptop models, together": (LAPTOP, 2000, plain, 4),
    }
    for graphs, name in product([False] + [True] * (plain.device == "cuda"), filter(wanted, rows)):
        recipe, symbols, workspace, models = rows[name]
        with multiprocessing.get_context("spawn").Pool(models) as pool:
            rates = pool.starmap(
                rate, [(recipe, symbols, replace(workspace, graphs=graphs), seconds)] * models
            )
        print(f"{name}{', with graphs' * graphs}: {sum(rates):,.0f} target tokens a second", flush=True)
    # The batch sizes are those of a CPU, and of a card with 80 GB.
    for work, batches, size in [(search, 1, 128), (search, 1, 1024), (fisher, 4, 1), (fisher, 4, 36)]:
        if wanted(work.__name__):
            sentences = sentence_rate(work, batches, size, plain.device, seconds)
            print(f"{work.__name__} in batches of {size}: {sentences:,.0f} sentences a second", flush=True)


if __name__ == "__main__":
    with without_traceback():
        main()
