"""Builds KenLM's programs, and scores sentences with them."""

import re
import subprocess
import tarfile
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from goodlearner.core.descriptions.sources import File
from goodlearner.core.download import fetch
from goodlearner.core.errors import UserError
from goodlearner.core.files import write_lines
from goodlearner.core.locations import cache
from goodlearner.environments import activated, built_once, environment

CHECKSUM = "sha256:c4628bb9fb63c8a6f9240035b8b037385cfc404cb72e933cf48878291edac1e8"
SOURCE = File(CHECKSUM, name="kenlm", checksum=CHECKSUM, requirement="--no-binary kenlm kenlm==0.3.0")
ORDER = 6


def compile_programs(prefix: Path, toolchain: Path, threads: int) -> None:
    print("compiling KenLM, once, in about two minutes", flush=True)
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(fetch(SOURCE)) as archive:
        archive.extractall(scratch, filter="data")
        (source,) = Path(scratch).iterdir()
        options = [
            "-DENABLE_INTERPOLATE=OFF",
            "-DCMAKE_BUILD_TYPE=Release",
            f"-DCMAKE_PREFIX_PATH={toolchain}",
        ]
        for command in (
            ["cmake", "-S", str(source), "-B", str(prefix), *options],
            ["cmake", "--build", str(prefix), "--parallel", str(threads), "--target", "lmplz", "query"],
        ):
            if subprocess.run(command, env=activated(toolchain)).returncode:
                raise UserError("KenLM did not compile. Name a built one as `environments: {kenlm: FOLDER}`.")


def programs(ready: str | None = None, threads: int = 2) -> Path:
    """Return the folder that holds KenLM's `lmplz` and `query`, compiling them on first use."""
    if ready:
        return Path(ready, "bin")
    toolchain = environment("kenlm")
    prefix = cache("envs") / f"{toolchain.name}-programs"
    return built_once(prefix, lambda folder: compile_programs(folder, toolchain, threads)) / "bin"


def log_probabilities(
    kenlm: Path, holdout: Iterable[str], sentences: Iterable[str], scratch: Path
) -> np.ndarray:
    """Return log10 P(sentence), with its end token, for each sentence under a Kneser-Ney model of
    `holdout`.
    """
    write_lines(scratch / "holdout", holdout)
    write_lines(scratch / "sentences", sentences)
    options = ["--order", str(ORDER), "--discount_fallback", "-S", "256M", "-T", "."]
    subprocess.run([kenlm / "lmplz", *options, "--text", "holdout", "--arpa", "lm"], cwd=scratch, check=True)
    with (scratch / "sentences").open() as text:
        query = [str(kenlm / "query"), "-v", "sentence", "lm"]
        answer = subprocess.run(query, cwd=scratch, stdin=text, stdout=subprocess.PIPE, text=True, check=True)
    return np.array(re.findall(r"^Total: (\S+)", answer.stdout, re.MULTILINE), dtype=float)
