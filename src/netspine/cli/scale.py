"""Runs beyond memory, which ``extract`` and ``temporal`` start alike."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

from ..errors import InputError
from ..streaming import Extraction
from .options import keyword


def scale_options() -> list[inspect.Parameter]:
    def option(name: str, metavar: str, help: str) -> inspect.Parameter:
        return keyword(name, str, "Beyond memory", help, metavar=metavar)

    return [
        option("memory_limit", "SIZE", "Stream the edges, within this much memory, such as 2GB."),
        option("scratch", "DIR", "The folder for the temporary files of a streamed run."),
        option("scheduler", "ADDRESS", "Run on the Dask cluster with this scheduler."),
        option("scheduler_file", "FILE", "The same, from the file that the scheduler wrote."),
    ]


def asks_to_stream(options: dict[str, Any]) -> bool:
    return bool(options.keys() & {"memory_limit", "scheduler", "scheduler_file"})


def run_streamed(
    stream: Callable[..., Extraction], file: str, output: str | None, **options: Any
) -> Extraction:
    """On a cluster if the options name one, and else by `stream`."""
    if not options.keys() & {"scheduler", "scheduler_file"}:
        return stream(file, output or sys.stdout.buffer, **options)
    from .. import cluster

    if output is None:
        raise InputError("a cluster's workers cannot print the backbone; name a folder with -o")
    return cluster.extract(file, output, **options)
