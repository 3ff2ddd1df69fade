"""``netspine extract``."""

from typing import Annotated, Any

import typer

from ..engine import driver
from ..results.corrections import CORRECTIONS
from .console import deliver, showing_progress
from .options import Describe, File, Method, Output, Quiet, library_options, with_shared_options


def _cut(help: str, *flags: str) -> Any:
    return typer.Option(*flags, help=help, rich_help_panel="What to keep", show_default=False)


@with_shared_options
def extract(
    file: File,
    method: Method = "disparity",
    output: Output = None,
    alpha: Annotated[float | None, _cut("Edges with p at most this. Default: 0.05.")] = None,
    correction: Annotated[
        str | None,
        _cut(
            f"For alpha: auto (bh if all pairs are tested, else none), none, "
            f"{', '.join(CORRECTIONS)}."
        ),
    ] = None,
    m: Annotated[int | None, _cut("The number of tests to correct for.", "--tests")] = None,
    top: Annotated[int | None, _cut("This many of the best edges.")] = None,
    fraction: Annotated[float | None, _cut("This share of the edges, from 0 to 1.")] = None,
    threshold: Annotated[float | None, _cut("Scores of at least this.")] = None,
    delta: Annotated[
        float | None, _cut("Scores above this many deviations. Default: 1.64.")
    ] = None,
    describe: Describe = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Keep the edges that matter, with their p-values or scores."""
    options.update(
        alpha=alpha,
        correction=correction,
        m=m,
        top=top,
        fraction=fraction,
        threshold=threshold,
        delta=delta,
    )
    with showing_progress(quiet):
        backbone = driver.extract(file, output, method=method, **library_options(options))
    deliver(backbone, output, quiet=quiet, describe=describe)
