"""``netspine extract``."""

from typing import Any

from ..engine import driver
from ..engine.registry import methods
from . import options as shared
from .console import deliver, showing_progress
from .options import Describe, File, Method, Output, Quiet, library_options, with_options


@with_options(shared.cut_options(), shared.method_options(methods()), shared.input_options())
def extract(
    file: File,
    method: Method = "disparity",
    output: Output = None,
    describe: Describe = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Keep the edges that matter, with their p-values or scores."""
    with showing_progress(quiet):
        backbone = driver.extract(file, output, method=method, **library_options(options))
    deliver(backbone, output, quiet=quiet, describe=describe)
