"""Columns on their way out to pandas and to arrays."""

from typing import Any

import numpy as np
import pyarrow as pa

from ..backend import Array, is_array, to_numpy
from ..errors import InputError
from .arrow import as_arrow, as_numpy, decoded
from .python_objects import Objects
from .table import Column


def to_pandas(columns: dict[str, Column]) -> Any:
    """A DataFrame that shares no writable memory with the columns."""
    import pandas as pd

    def series(column: Column) -> Any:
        if is_array(column):
            return to_numpy(column).copy()
        if isinstance(column, Objects):
            return pd.Series(column.values.copy()).infer_objects()
        column = as_arrow(column)
        if column.null_count and pa.types.is_integer(column.type):  # floats would round long ones
            return column.to_pandas(types_mapper=pd.ArrowDtype)
        return column.to_pandas().copy()

    return pd.DataFrame({name: series(column) for name, column in columns.items()}, copy=False)


def to_array(column: Column) -> Array:
    """A NumPy array of its own."""
    if isinstance(column, Objects):
        return column.values.copy()
    return np.array(to_numpy(column) if is_array(column) else decoded(as_arrow(column)).to_numpy())


def to_numbers(name: str, column: Column) -> Array:
    """A numeric column without missing values, as an array on the device that holds it."""
    if is_array(column):
        return column
    column = as_arrow(column)
    kind = column.type
    numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    if not numeric or column.null_count:
        held = "missing values" if numeric else kind
        raise InputError(
            f"column {name!r} holds {held}, which an array of numbers cannot; use to_pandas()"
        )
    return as_numpy(column)
