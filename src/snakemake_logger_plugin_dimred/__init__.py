"""`snakemake --logger dimred`: a progress bar, warnings and errors. The details go to Snakemake's log file.

Snakemake finds its plugins by the names of their packages, so this one lies outside `dimred`.
"""

import logging
import sys
import time
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_FIRST_LINE_SECONDS, _SLOWING = 3, 2.5
"""Where no bar can be drawn, lines of progress come at growing intervals, so that they stay few."""
_KEPT = ("Nothing to be done", "Complete log")
_DROPPED = ("Exiting because a job execution failed", "WorkflowError:\nAt least one job did not complete")


class LogHandler(LogHandlerBase):
    writes_to_stream, writes_to_file = True, False
    has_filter, has_formatter, needs_rulegraph = False, False, False

    def __post_init__(self) -> None:
        self._bar: Any = None
        self._started, self._next_line = time.monotonic(), float(_FIRST_LINE_SECONDS)
        self._failed = False

    def emit(self, record: logging.LogRecord) -> None:
        event, text = getattr(record, "event", None), record.getMessage()
        if self.common_settings.dryrun or self.common_settings.verbose:
            self._say(self.format(record))
        elif event == LogEvent.PROGRESS:
            self._show_progress(vars(record)["done"], vars(record)["total"])
        elif event in (LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR) or record.levelno >= logging.WARNING:
            self._failed |= record.levelno >= logging.ERROR
            if not _is_said_at_the_end(record) and not text.startswith(_DROPPED):
                self._say(self.format(record))
        elif text.startswith(_KEPT[: 1 + self._failed]):
            self._say(text)

    def _show_progress(self, done: int, total: int) -> None:
        if sys.stderr.isatty():
            from tqdm import tqdm

            if self._bar is None:
                shape = "{bar:40} {n} of {total} jobs, {elapsed}"
                self._bar = tqdm(total=total, initial=done, bar_format=shape, leave=False)
            self._bar.total, self._bar.n = total, done  # the total grows once the data has been read
            self._bar.refresh()
        elif (seconds := time.monotonic() - self._started) >= self._next_line:
            self._next_line = seconds * _SLOWING
            self._say(f"[{'#' * (20 * done // total):20}] {done} of {total} jobs, {seconds:.0f} s")

    def _say(self, text: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        print(text, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        super().close()


def _is_said_at_the_end(record: logging.LogRecord) -> bool:
    """Snakemake's account of one of our jobs that failed. The closing summary has the cause and the log."""
    said = f"{record.getMessage()} {getattr(record, 'shellcmd', '')} {getattr(record, 'job_error_info', '')}"
    return ".snakemake/dimred/plans/" in said
