"""Frames, tables and arrays in memory."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ..backend import is_array
from ..errors import InputError
from .parquet import declared_direction
from .table import Column, Origin, Table, unique_names

_ROLES = ("source", "target", "weight")


def from_object(data: Any) -> Table:
    """The columns of `data`, which is neither copied needlessly nor changed."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        numbered = list(data.columns) == list(range(data.shape[1]))
        columns = [data.iloc[:, i] for i in range(data.shape[1])]
        return _table(data.columns, columns, "DataFrame", named=not numbered)
    if hasattr(data, "__arrow_c_stream__"):
        try:
            return from_arrow(pa.table(data), Origin(type(data).__name__))
        except pa.ArrowException as error:
            raise InputError(f"the {type(data).__name__} is not a table: {error}") from error
    if isinstance(data, Mapping) and all(map(_is_sequence, data.values())):
        return _table(data.keys(), list(data.values()), "columns")
    if isinstance(data, tuple | list):
        return _from_sequence(data)
    hint = "; for an array of rows, pass tuple(array.T)" if is_array(data) else ""
    raise InputError(
        f"cannot make a network from a {type(data).__name__}. Pass a pandas or Arrow table, a dict "
        f"of columns, (source, target, weight) arrays, a list of rows or a path{hint}"
    )


def from_arrow(table: Any, origin: Origin) -> Table:
    """The columns of an Arrow table."""
    columns = dict(zip(unique_names(table.column_names), table.columns, strict=True))
    return Table(columns, origin, directed=declared_direction(table.schema))


def _is_sequence(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping | set)


def _from_sequence(data: tuple[Any, ...] | list[Any]) -> Table:
    """A tuple holds columns, and a list holds rows unless its items are arrays."""
    if not all(map(_is_sequence, data)):
        raise InputError("pass a tuple of columns (source, target, weight) or a list of such rows")
    if isinstance(data, list) and all(isinstance(row, tuple | list) for row in data):
        for i, row in enumerate(data):
            if len(row) != len(data[0]):
                raise Origin("rows").error(i, f"{len(row)} items, but the first has {len(data[0])}")
        data = tuple(map(list, zip(*data, strict=True))) or ([], [])
    elif len(data) in (2, 3) and all(isinstance(c, tuple) and len(c) in (2, 3) for c in data):
        raise InputError("these tuples could be rows or columns; put rows in a list")
    if len(data) not in (2, 3):
        raise InputError(
            f"expected a source, a target and perhaps a weight, but got {len(data)} items. A tuple "
            "holds columns, and a list holds rows"
        )
    return _table(_ROLES[: len(data)], list(data), "edges")


def _table(names: Any, columns: list[Any], what: str, *, named: bool = True) -> Table:
    names = unique_names(names if named else [""] * len(columns))
    converted = {
        n: _column(c, f"{what}: column {n!r}") for n, c in zip(names, columns, strict=True)
    }
    if len({len(column) for column in converted.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column):,}" for name, column in converted.items())
        raise InputError(f"{what}: the columns differ in length ({lengths})")
    return Table(converted, Origin(what), named=named)


def _column(values: Any, what: str) -> Column:
    if getattr(values, "ndim", 1) != 1:
        raise InputError(f"{what} must have one axis, not {values.ndim}")
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf" and not np.ma.isMaskedArray(values):
        array = values if is_array(values) else np.asarray(values)
        return array if dtype.isnative else array.astype(dtype.newbyteorder("="))
    if isinstance(values, pa.ChunkedArray):
        return values
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        # No one Arrow type holds these values. As text, they are what a file would have given.
        import pandas as pd

        array = pa.array(pd.Series(list(values), dtype=object).astype("string"))
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
