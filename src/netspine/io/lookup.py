"""Looking up a table's columns, and looking into them."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .arrow import as_arrow, as_list, decoded
from .python_objects import Objects
from .table import Table

#: A column's name, or its position from 0.
ColumnKey: TypeAlias = str | int
#: Columns are judged by this many rows.
SAMPLE = 2000


def column_error(table: Table, problem: str) -> InputError:
    """An error that ends by listing the columns."""
    listed = [*map(repr, table.columns)] if table.named else [*map(str, range(len(table.columns)))]
    shown = ", ".join(listed[:20]) + (", ..." if len(listed) > 20 else "")
    return InputError(f"{table.origin.name}: {problem}. The columns are: {shown or 'none'}")


def resolve(table: Table, role: str, key: ColumnKey) -> str:
    """The name of the column that the option `role` gives by name or position."""
    available = list(table.columns)
    if str(key) in available:
        return str(key)
    alike = [name for name in available if name.casefold() == str(key).strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    position = str(key)
    if not position.isdecimal() or int(position) >= len(available):
        raise column_error(
            table, f"{role}={key!r} is neither a column's name nor its position from 0"
        )
    return available[int(position)]


def type_of(table: Table, name: str) -> pa.DataType:
    """A column's Arrow type, looking through categories."""
    column = table.columns[name]
    return decoded(as_arrow(column if isinstance(column, Objects) else column[:0])).type


def sample(table: Table, name: str, size: int = SAMPLE) -> list[object]:
    """A column's first values."""
    return as_list(table.columns[name][:size])


def holds_unix_times(table: Table, name: str) -> bool:
    """Whether all values are seconds or milliseconds between 1985 and 2040."""
    try:
        values = np.array(sample(table, name), dtype=np.float64)
    except (ValueError, TypeError):
        return False
    within = (((values > 4.7e8 * unit) & (values < 2.2e9 * unit)).all() for unit in (1, 1000))
    return len(values) > 0 and any(within)
