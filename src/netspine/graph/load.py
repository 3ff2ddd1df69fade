"""The two doors: `read` for files, and `network` for objects."""

import os
from typing import Any

from ..backend import choose_device, device_of
from ..errors import InputError, require_choice
from ..io.columns import edge_columns
from ..io.files import read_table
from ..io.objects import from_object
from ..io.roles import ColumnKey, assign_roles
from .build import build
from .merge import DUPLICATES
from .network import Network


def read(path: str | os.PathLike[str], **options: Any) -> Network:
    """Read an edge list from a file.

    Parameters
    ----------
    path : str or path
        Delimited text, perhaps compressed (``"-"`` is standard input), or a Parquet file, folder
        or glob.
    **options
        Those of `network`.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read() takes a path; for a {type(path).__name__}, use network()")
    return network(path, **options)


def network(
    data: Any,
    *,
    directed: bool | None = None,
    source: ColumnKey | None = None,
    target: ColumnKey | None = None,
    weight: ColumnKey | bool | None = None,
    duplicates: str = "sum",
    negative: str = "error",
    device: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Network:
    """Make a network from rows of source, target and weight.

    Self-loops and zero weights are left out and repeated rows are merged; ``report`` says how
    many. `data` is never changed. The network may share its weights and other columns with
    `data`, so do not change those in place afterwards.

    Parameters
    ----------
    data
        A pandas or Arrow table, a dict of columns, a tuple ``(source, target[, weight])`` of
        NumPy or CuPy arrays, a list of such rows, a path, or a `Network`.
    directed : bool, optional
        By default what `data` declares, or else undirected. If that would merge rows that run both
        ways, and they are not exact mirrors, it is an error not to choose.
    source, target, weight : str or int, optional
        Columns by name or position; by default found by their usual names. With
        ``weight=False`` each row counts 1.
    duplicates : {"sum", "max", "min", "mean", "first", "error"}
        What becomes of the weights of repeated rows.
    negative : {"error", "keep"}
        Negative weights can be kept for `threshold`, the only method that takes them.
    device : {"auto", "cpu", "cuda", "cuda:N"}, optional
        By default ``NETSPINE_DEVICE``, or else "auto".
    delimiter, decimal, header, encoding : optional
        For text: the character between fields (a space stands for any run of them), the decimal
        mark, whether the first row holds names, and the encoding. The first three are detected.

    Raises
    ------
    InputError
        If a row or an argument cannot be used, or the input is ambiguous.

    Examples
    --------
    >>> network([("a", "b", 10), ("b", "c", 3), ("a", "b", 1), ("c", "c", 5)], device="cpu")
    Undirected network on cpu: 3 nodes, 2 edges, total weight 14.
    """
    require_choice("directed", directed, (None, True, False))
    require_choice("duplicates", duplicates, DUPLICATES)
    require_choice("negative", negative, ("error", "keep"))
    require_choice("decimal", decimal, (None, ".", ","))
    if isinstance(data, Network):
        if directed not in (None, data.directed) or (source, target, weight, duplicates) != (
            None,
            None,
            None,
            "sum",
        ):
            raise InputError("the network is already built; to change it, pass its to_pandas()")
        chosen = (
            choose_device(device, home=data._device)
            if device not in (None, "auto")
            else data._device
        )
        with chosen.active():
            return data if chosen is data._device else data._moved(chosen)

    choose_device(device)  # a device that cannot be had is refused before a long read
    if isinstance(data, str | os.PathLike):
        table = read_table(data, delimiter=delimiter, header=header, encoding=encoding)
    else:
        table = from_object(data)
    home = device_of(next(iter(table.columns.values()), None))
    with home.active():
        columns = edge_columns(
            table, assign_roles(table, source, target, weight), decimal, directed
        )
    del table
    chosen = choose_device(device, home=device_of(columns.source), rows=len(columns.source))
    with chosen.active():
        return build(chosen, columns, directed=directed, duplicates=duplicates, negative=negative)
