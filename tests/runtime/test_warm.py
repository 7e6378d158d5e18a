import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from making import write

PROGRAM = """
import os, sys, time
from goodlearner.runtime import warm

def main():
    print(os.getpid(), os.getppid(), os.getcwd(), os.environ["WORD"], input(), flush=True)
    if sys.argv[1] == "die":
        os.kill(os.getpid(), 9)
    time.sleep(99 * (sys.argv[1] == "wait"))
    return 7

if sys.argv[1] == "--serve":
    warm.serve(int(sys.argv[2]), main, lambda: 1 / ("broken" not in __file__))
status = warm.run_warm([sys.executable, __file__], sys.argv[1:], dict(os.environ))
sys.exit(99 if status is None else status)
"""


@pytest.fixture
def start(tmp_path):
    def start(argument, word="first", name="program.py"):
        command = [sys.executable, write(tmp_path / name, [PROGRAM]), argument]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        job = subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"WORD": word}, **pipes)
        job.stdin.write("typed\n")
        job.stdin.close()
        return job, job.stdout.readline().split()

    return start


def test_jobs_share_a_server_but_have_their_own_process_and_circumstances(start, tmp_path):
    (first, said), (second, also_said) = start("end"), start("end", "second")
    assert (first.wait(), second.wait()) == (7, 7) and said[0] != also_said[0] and said[1] == also_said[1]
    assert also_said[2:] == [str(tmp_path), "second", "typed"]


def test_the_copy_ends_with_its_job_and_the_job_with_its_copy(start):
    job, said = start("wait")
    job.kill()
    while Path("/proc", said[0]).exists():
        time.sleep(0.01)
    assert start("die")[0].wait() == 137


def test_a_server_that_cannot_start_leaves_the_job_to_start_cold(start):
    assert start("end", name="broken.py")[0].wait() == 99
