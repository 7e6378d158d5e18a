"""Makes what published.yaml lists, where it is out of date, and writes the pages that quote it.

Each seed's statistics are kept as soon as it is finished, and every picture is drawn from them. So a run can
go on later or on another machine, entries that share a model train it once, and drawing again trains nothing.
"""

import argparse
import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.errors import UserError, nearest, without_traceback
from goodlearner.core.files import Json
from goodlearner.core.locations import PACKAGE, ROOT
from goodlearner.core.processor import has_bf16_flag, processor_name
from goodlearner.core.workspace import Workspace
from goodlearner.environments import activated, environment
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.drawing.paragraphs import listed
from goodlearner.pipeline.drawing.render import write_all
from goodlearner.publication.gallery import CLAIMS, Benchmark, Gallery, GalleryEntry
from goodlearner.publication.pages import pages
from goodlearner.publication.statistics import ResultsAndStatistics
from goodlearner.publication.verdicts import verdict_rows
from goodlearner.report.tables import write_csv
from goodlearner.runtime.overlays import overlay_for
from goodlearner.studies.base import training_seconds

LARGEST_CSV = 100_000  # bytes; a larger one is compressed
COLOURS = 128  # a palette makes a picture three times smaller


def commit() -> str:
    """Name the commit of the clone in which the results are made."""
    describe = ["git", "describe", "--always", "--dirty"]
    return subprocess.run(describe, capture_output=True, text=True).stdout.strip() or "unknown"


def to_make(gallery: Gallery, entry: GalleryEntry, seed: int) -> list[str]:
    """Name an entry's target or, if some of its models are published, the files of the other steps."""
    steps = entry.configured.steps_for(seed).values()
    unpublished = [step for step in steps if not gallery.statistics.has_summary(step)]
    if entry.has_scores and any(step.is_learned for step in steps if step not in unpublished):
        results = Workspace(str(entry.configured.config.results))
        return [str(results.summary_path(step)) for step in unpublished]
    return [entry.configured.target.name]


def make(gallery: Gallery, entries: list[GalleryEntry], seed: int, own_files: list[str]) -> None:
    """Make one seed of some entries of one run."""
    run = entries[0].run
    targets = dict.fromkeys(target for entry in entries for target in to_make(gallery, entry, seed))
    files = [*([str(ROOT / run.file)] if run.file else []), *own_files]
    command = [
        str(Path(sys.executable).with_name("goodlearner")),
        "run",
        *targets,
        *run.arguments([seed], *files),
    ]
    if subprocess.run(command).returncode:
        names = ", ".join(entry.name for entry in entries)
        raise UserError(f"the run of {names} failed. What was published before it stays.")


def in_results(gallery: Gallery, entry: GalleryEntry, seed: int) -> ConfiguredTarget:
    """Return one seed of an entry. Examples need text, so the statistics cannot stand in for their steps."""
    results = str(entry.configured.config.results)
    with_statistics = ResultsAndStatistics(results, statistics=gallery.statistics)
    return entry.reading(with_statistics if entry.has_scores else Workspace(results), [seed])


def lacks(gallery: Gallery, entry: GalleryEntry, seed: int) -> bool:
    if entry.has_scores:
        return not all(map(gallery.statistics.has_summary, entry.configured.steps_for(seed).values()))
    return seed == entry.run.seed_list[0] and not gallery.is_current(entry.name)


def keep_statistics(gallery: Gallery, entry: GalleryEntry, configured: ConfiguredTarget) -> None:
    configured.estimated_rows()  # which adds the columns that need the text
    summaries = {step: configured.config.workspace.summary(step) for step in configured.lineage.values()}
    gallery.statistics.add(f"{entry.name}-{configured.seeds[0]}", summaries, commit())


def drawn(entry: GalleryEntry, configured: ConfiguredTarget, folder: Path) -> Json:
    """Write an entry's CSV, and its table or its picture. Return the names of those files."""
    with tempfile.TemporaryDirectory() as scratch:
        write_all(configured, Path(scratch))
        shown = Path(scratch, configured.shown.relative_to(configured.config.results))
        table = shown.with_suffix(".csv").read_bytes()
        for old in folder.glob(f"{entry.name}.*"):
            old.unlink()
        is_large = len(table) > LARGEST_CSV
        files = {"csv": entry.name + (".csv.gz" if is_large else ".csv"), "shown": entry.name + shown.suffix}
        (folder / files["csv"]).write_bytes(gzip.compress(table, mtime=0) if is_large else table)
        if shown.suffix == ".png":
            picture = Image.open(shown).convert("RGB").quantize(COLOURS, Image.Quantize.FASTOCTREE)
            picture.save(folder / files["shown"], optimize=True)
        else:
            shutil.copy(shown, folder / files["shown"])
    return files


def origin(gallery: Gallery, entry: GalleryEntry, configured: ConfiguredTarget) -> Json:
    steps = configured.lineage.values()
    models = [configured.config.workspace.summary(step) for step in steps if isinstance(step, Model)]
    methods = {method for step in steps for method in step.methods}
    commits = (
        set(map(gallery.statistics.commit_of, configured.steps.values())) if entry.has_scores else {commit()}
    )
    return {
        "command": entry.run.command(configured.target.name),
        "commit": listed(sorted(commits)),
        "revisions": {name: revision for name, revision in REVISIONS.items() if name in methods},
        "steps": entry.steps_hash,
        "models": len(models),
        "minutes": round(sum(map(training_seconds, models)) / 60, 1),
        "hardware": sorted({model["hardware"] for model in models}),
        "precision": sorted({model["precision"] for model in models}),
    }


def publish_entry(gallery: Gallery, entry: GalleryEntry, configured: ConfiguredTarget) -> None:
    gallery.index[entry.name] = drawn(entry, configured, gallery.folder) | origin(gallery, entry, configured)
    gallery.save_index()
    print(f"published {entry.name}", flush=True)


def publish_run(gallery: Gallery, entries: list[GalleryEntry], own_files: list[str], trains: bool) -> None:
    """Publish some entries of one run. A table of examples shows only the first seed."""
    for seed in entries[0].run.seed_list:
        lacking = [entry for entry in entries if lacks(gallery, entry, seed)]
        if lacking and trains:
            make(gallery, lacking, seed, own_files)
        for entry, configured in ((entry, in_results(gallery, entry, seed)) for entry in lacking):
            if configured.is_computed:
                (keep_statistics if entry.has_scores else publish_entry)(gallery, entry, configured)
    for entry in entries:
        if entry.has_scores and entry.configured.is_computed:
            publish_entry(gallery, entry, entry.configured)


def variables_for(benchmark: Benchmark) -> dict[str, str]:
    if not benchmark.environment:
        return os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    prefix = environment(benchmark.environment)
    packages = filter(None, [PACKAGE.parent, overlay_for(prefix)])
    return activated(prefix) | {
        "PYTHONPATH": ":".join(map(str, packages)),
        "GOODLEARNER_PYTHON": sys.executable,
    }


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
    machine = {"hardware": [processor_name()], "has_bf16": has_bf16_flag()}
    gallery.index[name] = entry | benchmark.origin | machine
    gallery.save_index()


def publish(
    gallery: Gallery, names: list[str], own_files: list[str], data: Path | None = None, trains: bool = True
) -> None:
    """Publish the entries and benchmarks with these `names`, or else all that is out of date."""
    if unknown := [name for name in names if name not in gallery.names]:
        raise UserError(f"published.yaml has no `{unknown[0]}`. {nearest(unknown[0], gallery.names)}")
    due = {*names} or {name for name in gallery.names if not gallery.is_current(name)}
    benchmarks = [name for name in gallery.benchmarks if name in due and trains]
    reading = [name for name in benchmarks if "$DATA" in gallery.benchmarks[name].command]
    if reading and not data:
        raise UserError(f"give --data for {', '.join(reading)}. published.yaml says what that folder holds.")
    gallery.folder.mkdir(exist_ok=True)
    for run in gallery.runs:
        if entries := [entry for name, entry in gallery.entries.items() if entry.run is run and name in due]:
            publish_run(gallery, entries, own_files, trains)
    gallery.statistics.keep_only(
        {folder for each in gallery.entries.values() for folder in each.configured.lineage}
    )
    if verdicts := verdict_rows(gallery):
        write_csv(gallery.folder / CLAIMS, verdicts)
    for name in benchmarks:
        publish_benchmark(gallery, name, data)
    write_pages(gallery)


def write_pages(gallery: Gallery) -> None:
    for path, text in pages(gallery).items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these, even if they are up to date")
    parser.add_argument(
        "--configfile", action="append", default=[], help="this machine's keys, such as `downloads`"
    )
    parser.add_argument("--data", type=Path, help="the benchmarks' texts; see published.yaml")
    parser.add_argument("--finished", action="store_true", help="take what results/ has, and start nothing")
    parser.add_argument("--pages", action="store_true", help="only fill in the pages again")
    parser.add_argument("--docs", type=Path, default=Path(__file__).parent)
    arguments = parser.parse_args()
    with without_traceback():
        chosen = Gallery(arguments.docs)
        if arguments.pages:
            write_pages(chosen)
        else:
            publish(chosen, arguments.names, arguments.configfile, arguments.data, not arguments.finished)
