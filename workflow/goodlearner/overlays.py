"""Lays the small packages that a user's own PyTorch environment lacks over it, without changing it."""

import json
import subprocess
import sys
from pathlib import Path

from goodlearner.environments import built_once
from goodlearner.errors import UserError
from goodlearner.files import short_hash
from goodlearner.locations import cache

# The versions that decide token ids and scores, as in pyproject.toml.
NEEDED = {
    "numpy": "numpy",
    "sacrebleu": "sacrebleu==2.6.0",
    "sacremoses": "sacremoses==0.2.0",
    "sentencepiece": "sentencepiece==0.2.3",
    "subword_nmt": "subword-nmt==0.3.8",
}
PROBE = """import importlib.util, json, sys
lacking = [name for name in sys.argv[1:] if not importlib.util.find_spec(name)]
print(json.dumps([sys.version_info[:2], lacking]))"""


def python_in(prefix: Path) -> Path:
    return prefix / "bin/python" if prefix.is_dir() else prefix


def overlay_for(prefix: Path) -> Path | None:
    python = python_in(prefix)
    try:
        answer = subprocess.run(
            [python, "-I", "-c", PROBE, "torch", *NEEDED], capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        raise UserError(
            f"`environments.torch` must name a Python, or a folder with bin/python: {prefix}"
        ) from None
    version, lacking = json.loads(answer.stdout)
    if "torch" in lacking or version < [3, 10]:
        raise UserError(f"`environments.torch`: {python} must be Python 3.10 or newer, and have PyTorch")
    if not (packages := [NEEDED[name] for name in lacking]):
        return None

    def install(folder: Path) -> None:
        print(f"Laying {', '.join(packages)} over {prefix}, in {folder}", file=sys.stderr, flush=True)
        pip = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            str(python),
            "install",
            "-qq",
            "--target",
            str(folder),
        ]
        if subprocess.run([*pip, *packages], stdout=sys.stderr).returncode:
            raise UserError(
                f"{prefix} lacks some small packages, and pip could not fetch them. "
                f"Install them there: {python} -m pip install {' '.join(packages)}"
            )

    return built_once(cache("envs") / f"overlay-{short_hash([version, packages])}", install)


if __name__ == "__main__":
    print(overlay_for(Path(sys.argv[1])))
