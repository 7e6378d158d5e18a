"""Target tokens a second for the thesis's translation model. It needs only PyTorch and NumPy.

PYTHONPATH=workflow python benchmarks/inside/throughput.py
"""

import argparse
import multiprocessing
from dataclasses import replace

from goodlearner.descriptions.models import Recipe
from goodlearner.engine.checkup import timed
from goodlearner.errors import without_traceback
from goodlearner.nn.devices import require_gpu
from goodlearner.workspace import Workspace

THESIS = Recipe(
    width=512, ffn_width=2048, heads=8, layers=6, dropout=0.3, label_smoothing=0.2,
    learning_rate=5e-4, warmup=4000, batch_tokens=4096, updates=10**6,
)  # fmt: skip
LAPTOP = replace(THESIS, width=96, ffn_width=192, heads=4, layers=1, batch_tokens=768)


def rate(recipe: Recipe, symbols: int, workspace: Workspace, seconds: float) -> float:
    if workspace.device == "cuda":
        require_gpu()
    return float(timed(recipe, symbols, workspace, seconds)["tokens_a_second"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", nargs="+", help="some of the rows, by their first word")
    arguments = parser.parse_args()
    plain = Workspace("", arguments.device, engine="torch")
    rows = {
        "fp32": (THESIS, 30_000, replace(plain, bf16=False), 1),
        "bf16": (THESIS, 30_000, plain, 1),
        "compiled bf16": (THESIS, 30_000, replace(plain, compiles=True), 1),
        "one laptop model": (LAPTOP, 2000, plain, 1),
        "four laptop models, together": (LAPTOP, 2000, plain, 4),
    }
    for name, (recipe, symbols, workspace, models) in rows.items():
        if not arguments.only or name.split()[0] in arguments.only:
            with multiprocessing.get_context("spawn").Pool(models) as pool:
                rates = pool.starmap(rate, [(recipe, symbols, workspace, arguments.seconds)] * models)
            print(f"{name}: {sum(rates):,.0f} target tokens a second", flush=True)


if __name__ == "__main__":
    with without_traceback():
        main()
