"""Backbones on a Dask cluster. It needs the cluster extra."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from .. import temporal
from ..errors import InputError
from ..extras import is_instance, require
from ..streaming.extraction import Extraction
from ..streaming.job import Job
from ..streaming.output import Destination
from ..streaming.sources import Source
from ..streaming.store import Place, scratch_folder
from ..temporal.streamed.job import KalmanJob
from .runner import DaskRunner

__all__ = ["extract"]


def extract(
    data: Any,
    output: str | os.PathLike[str],
    *,
    method: str = "disparity",
    client: Any = None,
    scheduler: str | None = None,
    scheduler_file: str | os.PathLike[str] | None = None,
    memory_limit: str | float | None = None,
    scratch: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Extraction:
    """Score `data` on Dask's workers, and write its backbone as a folder of Parquet parts.

    This process holds tables of nodes, and fits the model. Each worker scores on its GPU if it has
    one. All must reach the input, the output and `scratch` under the same paths or URLs.

    Parameters
    ----------
    data
        A Dask DataFrame; or a file, folder, glob or URL of Parquet or delimited text.
    output : path or URL
        The folder appears only when it is whole, and may replace an earlier backbone.
    method : str
        A static method, or "kalman" for events, with the options of ``netspine.temporal.extract``.
    client, scheduler, scheduler_file : optional
        A ``distributed.Client``, or where to find the scheduler. By default the current client.
        netspine starts no scheduler of its own.
    memory_limit : str or number, optional
        What one task may use, such as "2GB". By default half of a worker's memory for a thread.
    scratch : path or URL, optional
        The folder for temporary files, which take about 50 bytes a row. By default the output's.
    **options
        Those of the method, of `network` and of `Scores.keep`.

    Returns
    -------
    Extraction
        The record of the run.
    """
    kind = KalmanJob if str(method).lower().replace("-", "_") in temporal.methods() else Job
    kind.of(method, memory_limit, options)
    is_frame = is_instance(data, "dask.dataframe", "DataFrame")
    if not (is_frame or isinstance(data, str | os.PathLike)):
        raise InputError(f"a cluster takes a path or a Dask DataFrame, not a {type(data).__name__}")
    source = Source("the DataFrame", _read_by(data), [], 0) if is_frame else Source.of(data)
    destination = Destination.of(output, source, folder=True)
    assert destination.place
    inside = destination.place.parent if scratch is None else Place.of(scratch)
    with (
        _connected(client, scheduler, scheduler_file) as connection,
        scratch_folder(inside) as folder,
        DaskRunner(connection, folder) as runner,
    ):
        source = runner.save(data) if is_frame else Source.of(data, 2 * runner.width)
        job = kind.of(method, memory_limit or runner.memory, options)
        return job.run(runner, source, destination)


def _read_by(frame: Any) -> list[Place]:
    """The paths that a Dask DataFrame is known to read."""
    found = [step.operand("path") for step in frame.expr.walk() if "path" in step._parameters]
    paths = [
        path for some in found for path in (some if isinstance(some, list | tuple) else [some])
    ]
    return [Place.of(path) for path in paths if isinstance(path, str | os.PathLike)]


@contextlib.contextmanager
def _connected(client: Any, scheduler: str | None, file: Any) -> Iterator[Any]:
    if sum(given is not None for given in (client, scheduler, file)) > 1:
        raise InputError("choose only one of client, scheduler and scheduler_file")
    distributed = require("distributed")
    if file is not None and not os.path.isfile(file):  # noqa: PTH113 (Dask would wait for ever)
        raise InputError(f"{file}: no such scheduler file")
    if scheduler is None and file is None:
        with contextlib.suppress(ValueError):
            client = client or distributed.default_client()
    if client is not None:
        yield client
        return
    if scheduler is None and file is None:
        raise InputError("there is no Dask client; pass client=, scheduler= or scheduler_file=")
    where = {"address": scheduler} if file is None else {"scheduler_file": os.fspath(file)}
    try:
        client = distributed.Client(set_as_default=False, **where)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach the scheduler at {scheduler or file}: {error}") from error
    with client:
        yield client
