"""Warm workers: a process imports PyTorch or matplotlib once, and forks a fresh copy of itself for each job.

A job's first process only hands over its arguments, variables and open files, and waits. The copy ends
with it. A server lives for as long as the run that holds the lock on their common folder.
"""

import atexit
import fcntl
import gc
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from goodlearner.core.files import short_hash
from goodlearner.core.locks import is_held, try_lock

FOLDER = "GOODLEARNER_WARM"  # names the folder; `off` does without warm workers
ALIVE = "alive"
STREAMS = (0, 1, 2)
LONGEST_SOCKET_PATH = 100
READ_AT_START = ("OMP", "MKL", "MALLOC", "CUDA")  # variables
KILLED = 128 + signal.SIGKILL


def live_folder() -> Path | None:
    folder = Path(os.environ.get(FOLDER, "off"))
    return folder if folder.is_absolute() and is_held(folder / ALIVE) else None


def keep_warm() -> None:
    """Lets the jobs that this process starts use warm workers, until it ends.

    If it is itself the job of a process that keeps some, it shares those.
    """
    if os.environ.get(FOLDER) != "off" and not live_folder():
        os.environ[FOLDER] = folder = tempfile.mkdtemp(prefix="goodlearner-")
        try_lock(Path(folder, ALIVE))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)


def listening_server(address: Path, command: list[str], variables: dict[str, str]) -> None:
    """Start a warm worker behind a socket, at which jobs can queue while the worker is still importing."""
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        listener.listen(128)
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        serving = [*command, "--serve", str(listener.fileno())]
        subprocess.Popen(serving, env=variables, pass_fds=[listener.fileno()], cwd="/", **quiet)  # type: ignore[call-overload]


def connection_to(command: list[str], variables: dict[str, str], folder: Path) -> socket.socket:
    settled_at_start = {name: value for name, value in variables.items() if name.startswith(READ_AT_START)}
    # Ctrl-C reaches only the copies in the job's own process group.
    address = folder / short_hash([command, settled_at_start, os.getpgrp()])
    with Path(f"{address}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        connection = socket.socket(socket.AF_UNIX)
        if connection.connect_ex(str(address)):
            listening_server(address, command, variables)
            connection.connect(str(address))
    return connection


def run_warm(command: list[str], arguments: list[str], variables: dict[str, str]) -> int | None:
    """Run a job on a warm worker and return its exit status, or return None if no worker took it."""
    folder = live_folder()
    if not folder or len(str(folder)) + 12 > LONGEST_SOCKET_PATH:
        return None
    try:
        connection = connection_to(command, variables, folder)
        socket.send_fds(connection, [b"\n"], STREAMS)
        connection.sendall(json.dumps([arguments, variables, str(Path.cwd())]).encode() + b"\n")
        if not connection.recv(1):
            return None
    except OSError:  # the server failed in its imports; a cold start will show why
        return None
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the copy gets its own, and answers for both
    with connection:
        status = connection.recv(1)
    return status[0] if status else KILLED


def work_for(connection: socket.socket, main: Callable[[], int], is_fit: Callable[[], bool]) -> NoReturn:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for given, stream in zip(socket.recv_fds(connection, 1, len(STREAMS))[1], STREAMS, strict=True):
        os.dup2(given, stream)
        os.close(given)
    arguments, variables, directory = json.loads(connection.makefile("rb").readline())
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv[1:] = arguments
    if not is_fit():
        os._exit(0)  # without an answer, so the job starts cold
    # The other end sends nothing more, so SIGIO means that it has died. That signal ends a process.
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)
    connection.sendall(b"\n")
    connection.sendall(bytes([main()]))
    os._exit(0)


def serve(
    descriptor: int,
    main: Callable[[], int],
    preload: Callable[[], object],
    is_fit: Callable[[], bool] = lambda: True,
) -> NoReturn:
    listener, alive = socket.socket(fileno=descriptor), Path(os.environ[FOLDER], ALIVE)
    gc.disable()  # every collection would search the imported modules for garbage again
    preload()
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with suppress(KeyboardInterrupt):
        while is_held(alive):
            if select.select([listener], [], [], 1)[0]:
                with listener.accept()[0] as connection:
                    if os.fork() == 0:
                        listener.close()
                        work_for(connection, main, is_fit)
    os._exit(0)
