"""Runs the jobs of a bundle, several at once: `together.py FOLDER THREADS`.

It ends well even if some of them fail. Each model's own rule then reports that, and the others go on.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from goodlearner.core.arguments import as_argument
from goodlearner.core.errors import ExitStatus
from goodlearner.core.files import read_json
from goodlearner.core.locations import JOB
from goodlearner.core.workspace import BUNDLE, LOG
from goodlearner.runtime import warm


def run_job(folder: str, job: str, threads: int) -> int:
    """Return its exit status."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    with Path(folder, LOG).open("w") as log:
        command = [sys.executable, "-P", str(JOB), as_argument(job), "--threads", str(threads)]
        status = subprocess.call(command, stdout=log, stderr=subprocess.STDOUT)
    print(folder, "failed" if status else "is done", flush=True)
    return status


def run_together(bundle: Path, threads: int) -> None:
    content = read_json(bundle / BUNDLE)
    jobs, run = content["jobs"], partial(run_job, threads=content["threads"])
    with warm.workers():
        with ThreadPoolExecutor(max(1, threads // content["threads"])) as pool:
            statuses = list(pool.map(run, jobs, jobs.values()))
        for (folder, job), status in zip(jobs.items(), statuses, strict=True):
            if status not in (0, ExitStatus.USER_ERROR):
                run(folder, job)  # alone, in case the others took its memory


if __name__ == "__main__":
    run_together(Path(sys.argv[1]), int(sys.argv[2]))
