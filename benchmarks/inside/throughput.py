"""How quickly a GPU trains: in our plain way, in our fast ways, and as transformers' `MarianMTModel`.

    PYTHONPATH=workflow python benchmarks/inside/throughput.py

It needs only PyTorch and transformers. Speeds count target tokens without padding, and include the copying
of each batch to the card. Sentences have the lengths of CzEng's, from Table 4.2 of the thesis.
"""

import argparse
import csv
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from goodlearner.core.descriptions.models import Recipe
from goodlearner.core.descriptions.routing import Controllers, Gating
from goodlearner.core.descriptions.workloads import LEAST_SYMBOLS, PenaltySpec, Workload
from goodlearner.core.errors import without_traceback
from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT
from goodlearner.core.workspace import Workspace
from goodlearner.engine.provenance import hardware
from goodlearner.engine.speed.acceleration import Update, update_by
from goodlearner.engine.speed.synthetic import new_updater, timed
from goodlearner.engine.updaters import TorchUpdater, as_batch
from goodlearner.nn.devices import has_bf16, require_gpu
from goodlearner.nn.optimizers import BETAS
from goodlearner.symbols import END, PAD, SPECIAL_SYMBOLS

THESIS = Recipe(
    width=512, ffn_width=2048, heads=8, layers=6, dropout=0.3, label_smoothing=0.2,
    learning_rate=5e-4, warmup=4000, batch_tokens=4096, updates=10**6,
)  # fmt: skip
BASE = Workload(THESIS, 30_004)
STRINGS = Workload(replace(THESIS, width=128, ffn_width=512, layers=1), LEAST_SYMBOLS)
PAIRS = 300_000
RATIO_DEVIATION = 0.2  # of the logarithm of a source's length over its target's


def czeng_lengths(random: np.random.Generator) -> np.ndarray:
    with (ROOT / "resources/published/table_4_2.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if (row["side"], row["metric"]) == ("target", "pairs")]
    bins, pairs = (np.array([int(row[key]) for row in rows]) for key in ("bin", "value"))
    target = random.choice(bins, PAIRS, p=pairs / pairs.sum()) - random.integers(10, size=PAIRS)
    return np.stack([np.ceil(target * random.lognormal(0, RATIO_DEVIATION, PAIRS)).astype(int), target])


def string_lengths(random: np.random.Generator) -> np.ndarray:
    """Uniform among the distinct strings of 11 to 15 letters, with a label of three tokens."""
    counts = 2.0 ** np.arange(11, 16)
    letters = random.choice(np.arange(11, 16), PAIRS, p=counts / counts.sum())
    return np.stack([letters + 3, letters])


@dataclass(frozen=True)
class Row:
    workload: Workload
    mode: Any
    lengths: Callable[[np.random.Generator], np.ndarray] = czeng_lengths
    models: int = 1  # on the card at once, each in a process of its own


def sentences(lengths: np.ndarray, symbols: int) -> Tensor:
    ends, places = torch.from_numpy(lengths)[:, None], torch.arange(lengths.max() + 1)
    tokens = torch.randint(len(SPECIAL_SYMBOLS), symbols, (len(ends), len(places)))
    return tokens.masked_fill(places == ends, END).masked_fill(places > ends, PAD)


def updates_of(row: Row, count: int) -> list[list[Json]]:
    """A random few of an epoch's batches, cut as in training."""
    random = np.random.default_rng(0)
    source, target = row.lengths(random)
    order = np.lexsort([target, source])
    batches = TorchUpdater.batches(
        order, np.maximum(source, target)[order] + 1, row.workload.recipe.batch_tokens
    )
    updates = []
    for rows in (batches[each] for each in random.permutation(len(batches))[:count]):
        sides = {"source": source[rows], "target": target[rows]}
        sample: Json = {name: sentences(lengths, row.workload.symbols) for name, lengths in sides.items()}
        updates.append([sample | {"tokens": int((target[rows] + 1).sum())}])
    return updates


def marian(workload: Workload, device: str) -> Update:
    """Train MarianMTModel at transformers' best: in bf16, with fused attention and a fused AdamW."""
    from transformers import MarianConfig, MarianMTModel

    recipe = workload.recipe
    stack = {"layers": recipe.layers, "attention_heads": recipe.heads, "ffn_dim": recipe.ffn_width}
    config = MarianConfig(
        vocab_size=workload.symbols, d_model=recipe.width, dropout=recipe.dropout, activation_function="relu",
        scale_embedding=True, pad_token_id=PAD, eos_token_id=END, decoder_start_token_id=END, use_cache=False,
        **{f"{name}_{key}": value for name in ("encoder", "decoder") for key, value in stack.items()},
    )  # fmt: skip
    model = MarianMTModel(config).to(device).train()
    optimizer = torch.optim.AdamW(model.parameters(), 1e-5, BETAS, fused=True)
    in_bf16 = has_bf16(device)

    def step(samples: list[Json]) -> tuple[Tensor, int]:
        batch = as_batch(samples[0], 0, device)
        labels = batch.target.masked_fill(batch.target == PAD, -100)
        with torch.autocast(device, torch.bfloat16, enabled=in_bf16):
            loss = model(input_ids=batch.source, attention_mask=batch.source != PAD, labels=labels).loss
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), recipe.clip_norm)
        optimizer.step()
        return loss.detach(), samples[0]["tokens"]

    return step


def measured(
    row: Row, workspace: Workspace, options: argparse.Namespace, all_ready: Any
) -> tuple[float, int]:
    """Tokens a second, and the bytes of the card that it took."""
    torch.set_num_threads(1)
    if workspace.device == "cuda":
        require_gpu()
    if row.mode == "marian":
        step = marian(row.workload, workspace.device)
    else:
        step = update_by(row.mode, new_updater(row.workload, workspace), row.workload.recipe)
    updates = updates_of(row, options.batches)
    speed = timed(step, updates, options.seconds, lambda: all_ready.wait(1800))["tokens_a_second"]
    return speed, torch.cuda.max_memory_reserved() if workspace.device == "cuda" else 0


def table(together: int) -> dict[str, list[Row]]:
    """The first row of each group is what the others are compared with."""
    modes = ("plain", "replayed", "compiled")
    ewc = replace(BASE, penalties=(PenaltySpec("ewc"),))
    modular = replace(BASE, routing=Controllers("full", "tok", "hard", 0.5, Gating(10, 1e-9)))
    strings = [Row(STRINGS, mode, string_lengths, models) for mode in modes for models in (1, together)]
    return {
        "base": [Row(BASE, mode) for mode in ("marian", *modes)],
        "strings": strings,
        "ewc": [Row(ewc, mode) for mode in modes],
        "modular": [Row(modular, mode) for mode in modes],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=["base", "strings"], help="also: ewc, modular")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="a CPU has only plain rows")
    parser.add_argument("--engine", choices=["torch", "fairseq"], default="torch")
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--batches", type=int, default=64)
    parser.add_argument("--together", type=int, default=4, help="string models that share the card")
    options, spawning = parser.parse_args(), multiprocessing.get_context("spawn")
    workspace = Workspace("", options.device, engine=options.engine)
    if workspace.device == "cuda":
        require_gpu()
    print(f"{hardware(workspace.device)}, PyTorch {torch.__version__}\n")
    print("| Model | Way | At once | Target tokens a second | Against the first | GB |")
    print("|---|---|---:|---:|---:|---:|")
    for group in options.groups:
        rows, first = table(options.together)[group], 0.0
        for row in (row for row in rows if workspace.device == "cuda" or row.mode in ("plain", "marian")):
            with spawning.Manager() as manager, ProcessPoolExecutor(row.models, spawning) as pool:
                all_ready = manager.Barrier(row.models)
                runs = [pool.submit(measured, row, workspace, options, all_ready) for _ in range(row.models)]
                speed, memory = np.sum([run.result() for run in runs], axis=0)
            first = first or speed
            cells = f"{speed:,.0f} | {speed / first:.2f}× | {memory / 1e9:.1f}"
            print(f"| {group} | {row.mode} | {row.models} | {cells} |", flush=True)


if __name__ == "__main__":
    with without_traceback():
        main()
