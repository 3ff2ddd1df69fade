"""Conversions between Arrow and NumPy that copy little and never import pandas.

PyArrow's own constructors import pandas to see whether their argument is a Series, which takes
longer than a whole run on a small file.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array, is_array, to_numpy
from ..backend.threads import parallel_map
from .table import Column


def from_numpy(values: Array) -> Any:
    """A numeric or boolean NumPy array as an Arrow array."""
    if values.dtype == np.bool_:
        bits = pa.py_buffer(np.packbits(values, bitorder="little"))
        return pa.Array.from_buffers(pa.bool_(), len(values), [None, bits])
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data])


def as_arrow(column: Column) -> Any:
    """Any column, as an Arrow chunked array on the host."""
    return pa.chunked_array([from_numpy(to_numpy(column))]) if is_array(column) else column


def as_numpy(column: Any) -> Array:
    """A numeric or boolean Arrow array or chunked array without nulls, in NumPy."""
    if pa.types.is_boolean(column.type):
        return as_numpy(column.cast(pa.uint8())).view(np.bool_)
    kind = "f" if pa.types.is_floating(column.type) else str(column.type)[0]
    dtype = np.dtype(f"{kind}{column.type.byte_width}")
    parts = [
        np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize)
        for chunk in getattr(column, "chunks", [column])
        if len(chunk)
    ]
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, dtype), *parts])


def map_chunks(function: Callable[[Any], Any], column: Any) -> Any:
    """Apply an element-wise `function` to a chunked array, on all threads."""
    return pa.chunked_array(parallel_map(function, column.chunks or [column.combine_chunks()]))


def first_true(mask: Any) -> int | None:
    """The position of the first true value in a boolean Arrow array."""
    return pc.indices_nonzero(mask)[0].as_py() if pc.any(mask).as_py() else None


def is_text(kind: Any) -> bool:
    """Whether an Arrow type holds strings."""
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_number(kind: Any) -> bool:
    """Whether an Arrow type holds numbers."""
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def is_blank(text: Any) -> Any:
    """The mask of empty strings."""
    return pc.invert(pc.binary_length(text).cast(pa.bool_()))


def decoded(column: Any) -> Any:
    """An Arrow column with categories and string views replaced by plain values."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    return column.cast(pa.large_string()) if column.type == pa.string_view() else column
