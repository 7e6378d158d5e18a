"""The progress display of a run, which takes the place of Snakemake's account of every job."""

import logging
import re
import shutil
import signal
import sys
import threading
import time
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from types import FrameType

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from goodlearner.core.errors import ERROR, INTERRUPTED, NOTE, OUTCOME, WARNING, final_error, log_text
from goodlearner.core.store.lifecycle import KEEPING
from goodlearner.core.store.records import STARTED
from goodlearner.pipeline.configured_target import ConfiguredTarget
from goodlearner.pipeline.running.eta import Forecast, in_words
from goodlearner.pipeline.running.retries import exit_status_of
from goodlearner.runtime.gpus import WAITING
from snakemake_logger_plugin_goodlearner import DISPLAY

UPDATE = re.compile(r"^update (\d+) of (\d+|\?)$", re.MULTILINE)
PLAIN_REPORT_SECONDS = 30
MOST_TABLES_SHOWN = 3
MOST_JOBS_SHOWN = 12
OUTCOMES = "goodlearner_outcomes"
NEARLY_FULL = 2**20  # free bytes


def cause(log: Path | None) -> str:
    """Explain why a job failed: by its own error message, or else by how its log ends."""
    text = log_text(log)
    if fault := final_error(text):
        return fault
    if text.rstrip().endswith((INTERRUPTED, "KeyboardInterrupt")):
        return "it was interrupted. The same command carries on from here."
    if log and log.parent.exists() and shutil.disk_usage(log.parent).free < NEARLY_FULL:
        return "the disk is full. Free some space, and run the same command again."
    if not text or UPDATE.match(text.strip().rpartition("\n")[2]):
        return "it was stopped from outside, perhaps at a limit on time or memory"
    return "\n".join(text.strip().splitlines()[-12:])


@dataclass
class Job:
    message: str
    log: Path | None
    rule: str = ""
    started: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> str:
        minutes, seconds = divmod(int(time.monotonic() - self.started), 60)
        return f"{minutes}:{seconds:02}"

    @property
    def outcome(self) -> str:
        """What the job did: its message, unless the start of its log says that it kept or reused its step."""
        if not (self.log and self.log.exists()):
            return self.message
        with self.log.open(errors="replace") as file:
            told = [line for line in islice(file, 5) if line.startswith(OUTCOME)]
        return told[0].removeprefix(OUTCOME).strip() if told else self.message

    @property
    def is_worth_a_line(self) -> bool:
        """Whether a terminal keeps its line: it trained a model, or its log says why its step was made."""
        is_kept = f"{OUTCOME}{self.outcome}".startswith(KEEPING)
        return not is_kept and (self.rule == "train" or self.outcome != self.message)

    @property
    def is_waiting(self) -> bool:
        return log_text(self.log, 2000).rstrip().endswith(WAITING)

    @property
    def updates(self) -> tuple[str, str] | None:
        found = UPDATE.findall(log_text(self.log, 2000))
        return found[-1] if found else None


class Terminal(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.running: dict[int, Job] = {}
        self.failed: set[int] = set()
        self.last_finished = Job("", None)
        self.warned: set[str] = set()
        self.is_interrupted = self.is_open = False
        self.forecast, self.counts = Forecast(dict), (0, 0)
        self.stopped = threading.Event()
        self.live = Live(
            console=self.console, get_renderable=self.board, refresh_per_second=1, transient=True
        )

    def replace_stream_of(self, logger: logging.Logger, forecast: Forecast | None = None) -> None:
        """Ask our logger plug-in to hand over its events.

        Without the plug-in, Snakemake's own output goes on.
        """
        self.forecast = forecast or self.forecast
        signal.signal(signal.SIGINT, self.note_interrupt)
        logger.info("", extra={DISPLAY: self})

    def opened(self) -> "Terminal":
        self.is_open = True
        if self.console.is_terminal:
            self.live.start()
        else:
            threading.Thread(target=self.report_in_plain_lines, daemon=True).start()
        return self

    def standing(self) -> str:
        jobs = [
            (job.log.parent, updates)
            for job in list(self.running.values())
            if job.log and (updates := job.updates)
        ]
        shares = {
            folder: int(done) / int(total) if total.isdigit() else 0.0 for folder, (done, total) in jobs
        }
        done, total = self.counts
        counted = f"{done} of {total} jobs done" if total else f"{done} jobs done"
        left = self.forecast.left(shares)
        return counted if left is None else f"{counted}, {in_words(left)}"

    def note_interrupt(self, number: int, frame: FrameType | None) -> None:
        """Note a Ctrl-C, so that the jobs that it ends are not reported as failures."""
        self.is_interrupted = True
        signal.default_int_handler(number, frame)

    def board(self) -> RenderableType:
        """Return the live display: a line for the whole run, and under it one for each job."""
        board, jobs = Table.grid(padding=(0, 2), expand=True), list(self.running.values())
        for width in (None, 20, 13, 6):
            board.add_column(width=width, ratio=None if width else 1, no_wrap=True, overflow="ellipsis")
        for job in jobs[:MOST_JOBS_SHOWN]:
            done, total = job.updates or ("", "")
            bar = ProgressBar(int(total), int(done), width=20) if total.isdigit() else ""
            bar = "waiting for a GPU" if job.is_waiting else bar
            board.add_row(Text(job.outcome), bar, f"{done}/{total}" if done else "", job.elapsed)
        hidden = len(jobs) - MOST_JOBS_SHOWN
        more = f", and {hidden} more running than shown" if hidden > 0 else ""
        return Group(Text(self.standing() + more, "bold"), board)

    def report_in_plain_lines(self) -> None:
        while not self.stopped.wait(PLAIN_REPORT_SECONDS):
            self.console.print(f"    {self.standing()}")
            for job in list(self.running.values()):
                if updates := job.updates:
                    self.console.print(f"    {job.message}: update {updates[0]} of {updates[1]}")
                elif job.is_waiting:
                    self.console.print(f"    {job.message}: waiting for a GPU")

    def emit(self, record: logging.LogRecord) -> None:
        details = vars(record)
        match str(details.get("event")):
            case "job_info":
                log = Path(details["log"][0]) if details["log"] else None
                self.running[details["jobid"]] = Job(
                    details["rule_msg"] or details["rule_name"], log, details["rule_name"]
                )
            case "job_finished" if job := self.running.pop(details["job_id"], None):
                self.last_finished = job
                self.forecast.finished |= {job.log.parent} if job.log else set()
                for line in log_text(job.log).splitlines():
                    if line.startswith((WARNING, NOTE)) and line not in self.warned:
                        self.warned.add(line)
                        self.console.print(line, style="yellow" if line.startswith(WARNING) else None)
            case "progress":
                self.counts = details["done"], details["total"]
                job = self.last_finished
                if not self.console.is_terminal or job.is_worth_a_line:
                    self.console.print(
                        f"[{details['done']}/{details['total']}] {job.outcome} ({job.elapsed})"
                    )
            case "None" if OUTCOMES in details:
                self.show(*details[OUTCOMES])
            case "group_error" if not self.is_interrupted:
                self.forget_jobs_that_did_not_fail([each["jobid"] for each in details["job_error_info"]])
                if "SLURM" in (account := str(details.get("msg") or record.getMessage())):
                    self.console.print(account)
            case "job_error" if self.is_interrupted:
                self.failed.add(details["jobid"])
            case "None" if record.getMessage().startswith("Terminating processes on user request"):
                self.console.print("Interrupted. The same command carries on from the last checkpoints.")
            case "job_error" if job := self.running.pop(details["jobid"], None):
                self.failed.add(details["jobid"])
                self.console.print(f"Failed: {job.message}\n{ERROR}{cause(job.log)}", style="red")
                self.console.print(f"Log: {job.log}")
                if "SLURM" in record.getMessage():  # the scheduler's own account
                    self.console.print(record.getMessage())
            case "None" if record.getMessage().startswith("Trying to restart"):
                self.console.print("Trying it again.")
            case "None" | "error" if record.levelno >= logging.WARNING and not self.is_echo(record):
                self.console.print(record.getMessage())

    def forget_jobs_that_did_not_fail(self, group: list[int]) -> None:
        """Forget the jobs of a failed group that did not fail themselves. Snakemake blames them all."""
        jobs = {number: self.running[number] for number in group if number in self.running}
        guilty = {number for number, job in jobs.items() if job.log and exit_status_of(job.log)}
        begun = {number for number, job in jobs.items() if job.log and (job.log.parent / STARTED).exists()}
        for number in jobs.keys() - (guilty or begun or {min(jobs, default=0)}):
            del self.running[number]

    def is_echo(self, record: logging.LogRecord) -> bool:
        """Tell whether a record is Snakemake's second report of a failed job, with its whole command."""
        return bool(self.failed) or "CalledProcessError" in record.getMessage()

    def close(self) -> None:
        self.stopped.set()
        self.live.stop()
        super().close()

    def finish(
        self, logger: logging.Logger, configured_targets: list[ConfiguredTarget], report_files: list[str]
    ) -> None:
        """Show the results once the events that are still on their way to the display have arrived."""
        if self.is_open:
            logger.info("", extra={OUTCOMES: (configured_targets, report_files)})
        else:
            self.show(configured_targets, report_files)

    def show(self, configured_targets: list[ConfiguredTarget], report_files: list[str]) -> None:
        self.close()
        configured_targets = [
            each for each in configured_targets if each.shown.exists()
        ]  # `--until` may stop short of them
        report_files = [each for each in report_files if Path(each).exists()]
        tables = [configured.shown for configured in configured_targets if configured.shown.suffix == ".md"]
        for table in tables if len(tables) <= MOST_TABLES_SHOWN else []:
            # Its warnings and notes follow below.
            text = re.split(f"\n(?:{WARNING}|{NOTE})", table.read_text(encoding="utf-8"))[0]
            print("\n" + re.sub(r"\\(.)", r"\1", text))
        for configured in configured_targets:
            print(
                f"{configured.target.heading}:",
                " and ".join(str(each.shown) for each in [configured, *configured.companions]),
            )
            if warnings := configured.drawing().get("warnings"):
                unsaid = [warning for warning in warnings if WARNING + warning not in self.warned]
                print(*(f"    {WARNING}{warning}\n" for warning in unsaid), sep="", end="")
                self.warned |= {WARNING + warning for warning in unsaid}
            for note in configured.drawing().get("notes", []):
                print(f"    {NOTE}{note}")
        if report_files:
            print("Report:", ", ".join(report_files))
        sys.stdout.flush()
