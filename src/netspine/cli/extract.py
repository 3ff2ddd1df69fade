"""``netspine extract``."""

from typing import Any

from .. import streaming
from ..engine import driver
from ..engine.registry import methods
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
from .scale import asks_to_stream, run_streamed, scale_options


@with_options(
    shared.cut_options(), shared.method_options(methods()), shared.input_options(), scale_options()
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
    if asks_to_stream(options) or streaming.should_stream(file, output):
        return run_streamed(streaming.extract, file, output, **options), True
    options.pop("scratch", None)  # it was given in case the input is large
    return driver.extract(file, output, **options), False
