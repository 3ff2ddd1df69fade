"""Results go to a file or to standard output; progress and summaries go to standard error."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io.delimited_writer import write_delimited
from ..progress import listen
from .log import Log

#: Seconds of work after which progress is shown.
PATIENCE = 1.5


class _Display:
    """A bar on a terminal, and elsewhere the lines of a `Log`."""

    def __init__(self) -> None:
        self._stage: tuple[str, float | None] = ("Starting", None)
        self._began = time.monotonic()
        self.finished = threading.Event()

    def __call__(self, stage: str, done: float | None) -> None:
        self._stage = stage, done

    def show(self) -> None:
        if not self.finished.wait(PATIENCE):
            self._show_bar() if sys.stderr.isatty() else self._show_lines()

    def _show_lines(self) -> None:
        log = Log()
        while not self.finished.is_set():
            if line := log.line(time.monotonic() - self._began, *self._stage):
                print(line, file=sys.stderr, flush=True)
            self.finished.wait(0.1)

    def _show_bar(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        def row() -> Any:
            stage, done = self._stage
            bar = ProgressBar(total=None if done is None else 1, completed=done or 0, width=30)
            grid = Table.grid(padding=1)
            grid.add_row(stage, bar, f"{time.monotonic() - self._began:.0f} s")
            return grid

        console = Console(stderr=True)
        with Live(console=console, get_renderable=row, transient=True, redirect_stdout=False):
            self.finished.wait()


@contextmanager
def showing_progress(quiet: bool) -> Iterator[None]:
    """Show what the library is doing, once it has taken a while."""
    if quiet:
        yield
        return
    display = _Display()
    thread = threading.Thread(target=display.show, daemon=True)
    thread.start()
    try:
        with listen(display):
            yield
    finally:
        display.finished.set()
        thread.join()


def deliver(
    result: Any, output: str | Path | None, *, quiet: bool, describe: bool, written: bool = False
) -> None:
    """Print the table unless it went to `output` or is `written`, and then what was done."""
    if output is None:
        try:
            if not written:
                write_delimited([result.to_arrow()], sys.stdout.buffer)
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            raise  # the reader has seen enough, and Typer ends quietly
        except OSError as error:
            raise InputError(f"cannot write to standard output: {error.strerror}") from error
    if not quiet:
        print(result.report, result.summary(), sep="\n", file=sys.stderr)
        if output is not None:
            print(f"Wrote {output}.", file=sys.stderr)
    if describe and hasattr(result, "describe"):
        print(f"\n{result.describe()}", file=sys.stderr)
