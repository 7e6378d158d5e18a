"""Checks, tests and times training on a GPU node that has PyTorch, but no network and little time."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# Seconds from the start, after which a stage is stopped. The timings come last, with the card to themselves.
CHECKS_END, TIMINGS_END = 240, 520


def unpack_lacking(wheels: Path, folder: Path) -> None:
    """Unpack the wheels that this Python lacks. The Python itself stays as it is, and needs no pip."""
    for wheel in wheels.glob("*.whl"):
        try:
            distribution(wheel.name.partition("-")[0])
        except PackageNotFoundError:
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(folder)


def passes(name: str, arguments: list[str], deadline: float, out: Path) -> bool:
    """Run one stage until the `deadline` at most, and print how it ended with the end of its log."""
    log, started = out / f"{name}.txt", time.monotonic()
    with log.open("w") as file:
        process = subprocess.Popen(
            [sys.executable, "-u", *arguments], cwd=ROOT, stdout=file, stderr=file, start_new_session=True
        )
    try:
        outcome = "failed" if process.wait(deadline - started) else "passed"
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        outcome = "was stopped at its time limit"
    heading = f"== {name} {outcome} after {time.monotonic() - started:.0f} s; see {log}"
    print(heading, *log.read_text().splitlines()[-15:], sep="\n", flush=True)
    return outcome == "passed"


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/gpu --short", description=__doc__)
    parser.add_argument("wheels", type=Path, help="the folder that `benchmarks/gpu --wheels` has filled")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="a CPU only rehearses")
    parser.add_argument("--out", type=Path, default=Path("results/gpu"), help="the folder for the logs")
    options, started = parser.parse_args(), time.monotonic()
    if not any(options.wheels.glob("*.whl")):
        parser.error(f"{options.wheels} has no wheels. Fill it with `benchmarks/gpu --wheels`.")
    options.out.mkdir(parents=True, exist_ok=True)
    device = ["--device", options.device]
    checks = {
        "checkup": [str(HERE / "checkup.py"), *device],
        "tests": ["-m", "pytest", "-q", "--disable-warnings", "-p", "no:cacheprovider", "-m", "not learning"],
    }
    checks["tests"] += ["tests/engine/test_replay.py", "tests/engine/test_engines.py"]
    timed = ["base", "--seconds", "3"] if options.device == "cuda" else ["strings", "--batches", "4"]
    with tempfile.TemporaryDirectory() as scratch:
        unpack_lacking(options.wheels, packages := Path(scratch, "packages"))
        os.environ |= {
            "PYTHONPATH": f"{ROOT / 'workflow'}:{packages}",
            "GOODLEARNER_OVERLAYS": str(packages),  # for our jobs, which ignore PYTHONPATH
            "GOODLEARNER_CACHE": str(Path(scratch, "cache")),
            "TORCHINDUCTOR_CACHE_DIR": str(Path(scratch, "compiled")),
            "OMP_NUM_THREADS": "1",
        }
        with ThreadPoolExecutor() as pool:
            outcomes = list(
                pool.map(lambda name: passes(name, checks[name], started + CHECKS_END, options.out), checks)
            )
        timing = [str(HERE / "throughput.py"), *timed, *device]
        outcomes.append(passes("throughput", timing, started + TIMINGS_END, options.out))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
