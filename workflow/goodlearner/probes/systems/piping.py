"""Talks to a process line by line, whether it answers at once or only when its input ends."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from typing import IO

from goodlearner.core.errors import UserError, final_error
from goodlearner.core.lines import decoded_lines
from goodlearner.core.redaction import redacted
from goodlearner.core.secrets import redacted_errors
from goodlearner.core.translator import SystemFault

POLL_SECONDS = 0.2
ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
READ_BYTES, SHOWN_CHARACTERS, SHOWN_LINES = 100_000, 4000, 6  # of a failed process's error output


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into an exit, so that cleaning up can end a child that they do not reach."""
    is_main = threading.current_thread() is threading.main_thread()
    taken = [each for each in ENDING_SIGNALS if is_main and signal.getsignal(each) is signal.SIG_DFL]
    for each in taken:
        signal.signal(each, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


class LineProcess:
    """One run of a command, which goes to the shell if it is a string.

    `patience` is the number of seconds for which it may be silent.
    """

    def __init__(self, name: str, command: str | list[str], patience: float | None) -> None:
        self.name, self.command, self.patience = name, command, patience
        self.sent = self.received = 0
        self.last_sign = time.monotonic()
        self.awaits_input = False  # from our own writer, which is not the process's silence
        self.input_fault: Exception | None = None
        self.is_fed = False

    def feed(self, lines: Iterable[str], pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # a process that has stopped reading is noticed by its answers
            self.awaits_input = True
            try:
                for line in lines:
                    self.awaits_input, self.last_sign, self.sent = False, time.monotonic(), self.sent + 1
                    pipe.write(line.encode() + b"\n")
                    pipe.flush()
                    self.awaits_input = True
            except UserError as error:
                self.input_fault = error
            self.is_fed = True
        self.awaits_input, self.last_sign = False, time.monotonic()

    def listen(self, pipe: IO[bytes], heard: "Queue[str | Exception | None]") -> None:
        try:
            for line in decoded_lines(pipe, f"the output of {self.name}", "utf-8", "Make it write UTF-8."):
                heard.put(line)
            heard.put(None)
        except UserError as error:
            heard.put(SystemFault(str(error)))

    def check_patience(self) -> None:
        if self.patience and not self.awaits_input and time.monotonic() - self.last_sign > self.patience:
            raise SystemFault(
                f"{self.name} was silent for {self.patience:g} seconds, after {self.received} of {self.sent} "
                "lines. If it is only slow, raise `--timeout`."
            )

    def heard_lines(self, heard: "Queue[str | Exception | None]") -> Iterator[str]:
        while True:
            try:
                line = heard.get(timeout=POLL_SECONDS)
            except Empty:
                self.check_patience()
                continue
            if line is None:
                return
            if isinstance(line, Exception):
                raise line
            if self.received == self.sent:
                raise SystemFault(
                    f"{self.name} wrote more lines than it was given. It must write one for each."
                )
            self.last_sign, self.received = time.monotonic(), self.received + 1
            yield line

    def error_output(self, errors: IO[bytes]) -> str:
        """Return the end of its errors. Keys are taken out first, so that no half of one is left."""
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - READ_BYTES))
        said = errors.read().decode(errors="replace").strip()
        said = redacted_errors(said, self.command) if isinstance(self.command, str) else redacted(said)
        return said[-SHOWN_CHARACTERS:]

    def check_ending(self, process: subprocess.Popen, errors: IO[bytes]) -> None:
        while process.poll() is None:
            self.check_patience()
            time.sleep(POLL_SECONDS / 20)
        if process.returncode:
            said = self.error_output(errors)
            last = [line for line in said.splitlines() if not line.startswith(("Traceback", " "))][
                -SHOWN_LINES:
            ]
            ending = f"it ended with status {process.returncode} after {self.received} lines"
            raise SystemFault(f"{self.name}: " + (final_error(said) or "\n".join([ending, *last])))
        if self.received < self.sent or not self.is_fed:
            given = self.sent if self.is_fed else "more"
            raise SystemFault(
                f"{self.name} wrote {self.received} lines for {given}. It must write one for each."
            )
        if self.input_fault:
            raise self.input_fault

    def replies(self, lines: Iterable[str]) -> Iterator[str]:
        """Start the process, feed it `lines`, and yield its answers as they come."""
        heard: Queue[str | Exception | None] = Queue(1000)
        with exiting_on_signals(), tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                self.command,
                shell=isinstance(self.command, str),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,  # so that all of a pipeline can be ended
            )
            try:
                feeder = threading.Thread(target=self.feed, args=(lines, process.stdin), daemon=True)
                feeder.start()
                threading.Thread(target=self.listen, args=(process.stdout, heard), daemon=True).start()
                yield from self.heard_lines(heard)
                feeder.join(POLL_SECONDS)
                self.check_ending(process, errors)
            finally:
                if process.poll() is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
