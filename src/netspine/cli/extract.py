"""``netspine extract``."""

import inspect
import sys
from typing import Any

from .. import streaming
from ..engine import driver
from ..engine.registry import methods
from ..errors import InputError
from . import options as shared
from .console import deliver, showing_progress
from .options import (
    Describe,
    File,
    Method,
    OutputOrUrl,
    Quiet,
    Summary,
    library_options,
    with_options,
)
from .record import Run, recording


def _scale_options() -> list[inspect.Parameter]:
    def option(name: str, metavar: str, help: str) -> inspect.Parameter:
        return shared.keyword(name, str, "Beyond memory", help, metavar=metavar)

    return [
        option("memory_limit", "SIZE", "Stream the edges, within this much memory, such as 2GB."),
        option("scratch", "DIR", "The folder for the temporary files of a streamed run."),
        option("scheduler", "ADDRESS", "Run on the Dask cluster with this scheduler."),
        option("scheduler_file", "FILE", "The same, from the file that the scheduler wrote."),
    ]


@with_options(
    shared.cut_options(), shared.method_options(methods()), shared.input_options(), _scale_options()
)
def extract(
    file: File,
    method: Method = "disparity",
    output: OutputOrUrl = None,
    summary: Summary = None,
    describe: Describe = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Keep the edges that matter, with their p-values or scores."""
    with recording(Run("extract", file, output, method), summary, options["scheduler_file"]) as run:
        with showing_progress(quiet):
            result, streamed = _extract(file, output, method=method, **library_options(options))
        deliver(result, output, quiet=quiet, describe=describe, written=streamed)
        run.result = result


def _extract(file: str, output: str | None, **options: Any) -> tuple[Any, bool]:
    """The result, from a cluster, a stream or memory; and whether its edges were streamed."""
    if "scheduler" in options or "scheduler_file" in options:
        from .. import cluster

        if output is None:
            raise InputError("a cluster's workers cannot print the backbone; name a folder with -o")
        return cluster.extract(file, output, **options), True
    if "memory_limit" in options or streaming.should_stream(file, output):
        return streaming.extract(file, output or sys.stdout.buffer, **options), True
    options.pop("scratch", None)  # it was given in case the input is large
    return driver.extract(file, output, **options), False
