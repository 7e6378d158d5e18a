"""Makes what published.yaml lists, where it is out of date, and writes the pages that quote it."""

import argparse
import gzip
import os
import shutil
import subprocess
import sys
from operator import itemgetter
from pathlib import Path

from build_findings import write_pages
from PIL import Image
from published import Benchmark, Gallery, Run, name_of, steps_of

from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.errors import UserError, nearest, without_traceback
from goodlearner.core.files import Json
from goodlearner.core.locations import PACKAGE, ROOT
from goodlearner.core.processor import BF16_FLAG, processor_description, processor_name
from goodlearner.environments import activated, environment
from goodlearner.pipeline.drawing.judging import NOT_RUN, judgements
from goodlearner.pipeline.targets import Product
from goodlearner.report.tables import write_csv
from goodlearner.runtime.overlays import overlay_for
from goodlearner.studies.base import training_seconds

LARGEST_CSV = 100_000  # bytes; a larger one is compressed
COLOURS = 128  # a palette makes a picture three times smaller


def make(run: Run, targets: list[str], own_files: list[str]) -> None:
    files = [*([str(ROOT / run.file)] if run.file else []), *own_files]
    command = [str(Path(sys.executable).with_name("goodlearner")), "run", *targets, *run.arguments(*files)]
    if subprocess.run(command).returncode:
        raise UserError(f"the run of {', '.join(targets)} failed. What was published before it stays.")


def copied(product: Product, folder: Path) -> Json:
    name, table = name_of(product), product.stem.with_suffix(".csv").read_bytes()
    for old in folder.glob(f"{name}.*"):
        old.unlink()
    is_large = len(table) > LARGEST_CSV
    files = {"csv": f"{name}.csv{'.gz' * is_large}", "shown": name + product.shown.suffix}
    (folder / files["csv"]).write_bytes(gzip.compress(table, mtime=0) if is_large else table)
    if product.shown.suffix == ".png":
        picture = Image.open(product.shown).convert("RGB").quantize(COLOURS, Image.Quantize.FASTOCTREE)
        picture.save(folder / files["shown"], optimize=True)
    else:
        shutil.copy(product.shown, folder / files["shown"])
    return files


def commit() -> str:
    describe = ["git", "-C", str(ROOT), "describe", "--always", "--dirty"]
    return subprocess.run(describe, capture_output=True, text=True).stdout.strip()


def origin(run: Run, product: Product) -> Json:
    steps = product.lineage.values()
    models = [product.config.workspace.summary(step) for step in steps if isinstance(step, Model)]
    methods = {method for step in steps for method in step.methods}
    return {
        "command": run.command(product.target.name),
        "commit": commit(),
        "revisions": {name: revision for name, revision in REVISIONS.items() if name in methods},
        "steps": steps_of(product),
        "models": len(models),
        "minutes": round(sum(map(training_seconds, models)) / 60, 1),
        "hardware": sorted({model["hardware"] for model in models}),
    }


def verdicts_of(run: Run) -> list[Json]:
    computed = {target: run.products[target] for target in run.targets}
    return [
        opinion.row | {"targets": " ".join(opinion.targets), "seeds": run.seeds}
        for judgement in judgements(run.products, computed)
        for opinion in judgement.opinions
        if judgement.claim.name in run.claims and opinion.row["verdict"] != NOT_RUN
    ]


def publish_runs(gallery: Gallery, due: set[str], own_files: list[str]) -> None:
    """A run that judges claims is made whole."""
    for run in gallery.runs:
        own = {name: product for name, (owner, product) in gallery.listed.items() if owner is run}
        if due.isdisjoint(own):
            continue
        own = {name: product for name, product in own.items() if run.claims or name in due}
        make(run, [product.target.name for product in own.values()], own_files)
        for name, product in own.items():
            gallery.entries[name] = copied(product, gallery.folder) | origin(run, product)
        if run.claims:
            rows = {(row["claim"], row["targets"]): row for row in [*gallery.verdicts, *verdicts_of(run)]}
            write_csv(
                gallery.folder / "claims.csv", sorted(rows.values(), key=itemgetter("claim", "targets"))
            )
        gallery.save()


def variables_for(benchmark: Benchmark) -> dict[str, str]:
    if not benchmark.environment:
        return os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    prefix = environment(benchmark.environment)
    packages = filter(None, [PACKAGE.parent, overlay_for(prefix)])
    return activated(prefix) | {"PYTHONPATH": ":".join(map(str, packages))}


def publish_benchmark(gallery: Gallery, name: str, data: Path | None) -> None:
    benchmark, entry = gallery.benchmarks[name], {"csv": f"{name}.csv", "commit": commit()}
    variables = variables_for(benchmark) | ({"DATA": str(data.absolute())} if data else {})
    command = ["bash", "-euo", "pipefail", "-c", benchmark.command]
    done = subprocess.run(command, cwd=ROOT, env=variables, stdout=subprocess.PIPE)
    if done.returncode:
        raise UserError(f"the benchmark {name} failed. What was published before it stays.")
    (gallery.folder / entry["csv"]).write_bytes(done.stdout)
    if benchmark.page:
        entry["shown"] = name + Path(benchmark.page).suffix
        shutil.copy(ROOT / benchmark.page, gallery.folder / entry["shown"])
    machine = {"hardware": [processor_name()], "has_bf16": BF16_FLAG in processor_description().split()}
    gallery.entries[name] = entry | benchmark.origin | machine
    gallery.save()


def publish(gallery: Gallery, names: list[str], own_files: list[str], data: Path | None = None) -> None:
    """Without `names`, all that is out of date."""
    if unknown := [name for name in names if name not in gallery.names]:
        raise UserError(f"published.yaml has no `{unknown[0]}`. {nearest(unknown[0], gallery.names)}")
    due = {*names} or {name for name in gallery.names if not gallery.is_current(name)}
    benchmarks = [name for name in gallery.benchmarks if name in due]
    reading = [name for name in benchmarks if "$DATA" in gallery.benchmarks[name].command]
    if reading and not data:
        raise UserError(f"give --data for {', '.join(reading)}. published.yaml says what that folder holds.")
    gallery.folder.mkdir(exist_ok=True)
    publish_runs(gallery, due, own_files)
    for name in benchmarks:
        publish_benchmark(gallery, name, data)
    write_pages(gallery)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these, even if they are up to date")
    parser.add_argument(
        "--configfile", action="append", default=[], help="this machine's keys, such as `downloads`"
    )
    parser.add_argument("--data", type=Path, help="the benchmarks' texts; see published.yaml")
    parser.add_argument("--docs", type=Path, default=Path(__file__).parent)
    arguments = parser.parse_args()
    with without_traceback():
        publish(Gallery(arguments.docs), arguments.names, arguments.configfile, arguments.data)
