"""The user's other edge columns, left where they are until a result is exported."""

import contextlib
import sys
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array, Device, device_of, is_array, rapids, to_numpy
from ..backend.cpu import CPU
from ..io.arrow import as_arrow, as_list, as_numpy, decoded, from_numpy, take
from ..io.python_objects import Objects, is_same
from ..io.table import Column


@dataclass(frozen=True, eq=False)
class Attributes:
    """Columns of the input, and which of their rows the edges are.

    Attributes
    ----------
    columns
        One value for each row of the input.
    rows
        Each edge's first row, or None if edges and rows are the same.
    merged
        Rows that were merged into an earlier one, and that earlier row for each.
    """

    columns: dict[str, Column] = field(default_factory=dict)
    rows: Array | None = None
    merged: tuple[Array, Array] | None = None

    def select(self, device: Device, mask: Array) -> "Attributes":
        """The attributes of the edges where `mask` is set."""
        if not self.columns:
            return self
        if self.rows is None:
            return replace(self, rows=device.xp.flatnonzero(mask))
        return replace(self, rows=device.compress(mask, device.put(self.rows))[0])

    def export(self) -> dict[str, Column]:
        """One value for each edge, which is missing where the edge's rows disagree."""
        if self.rows is None:
            return dict(self.columns)
        return {name: self._take(column) for name, column in self.columns.items()}

    def _take(self, column: Column) -> Column:
        taken = take(column, self.rows)
        if self.merged is None:
            return taken
        later, firsts = self.merged
        with device_of(column).active():
            agree = _agree(take(column, later), take(column, firsts))
        device = device_of(agree)
        with device.active():
            if bool(agree.all()):
                return taken
            disputed = device.xp.zeros(len(column), dtype=np.bool_)
            disputed[device.put(firsts)[~agree]] = True
            return blanked(taken, disputed[device.put(self.rows)])


def joined(own: dict[str, Column], carried: dict[str, Column]) -> dict[str, Column]:
    """Our columns and then the user's, which get the suffix ``_input`` where the name is taken."""
    columns = dict(own)
    for name, column in carried.items():
        renamed = name
        while renamed in (*columns, "source", "target") or (renamed != name and renamed in carried):
            renamed += "_input"
        columns[renamed] = column
    return columns


def blanked(column: Column, blank: Array) -> Column:
    """The column with its values missing where `blank` is set."""
    if device_of(blank) is not CPU and "cudf" in sys.modules:  # CuPy alone has no missing values
        return rapids.with_nulls(column, blank)
    blank = to_numpy(blank)
    if isinstance(column, Objects):
        return Objects(np.where(blank, None, column.values))
    nulls = pa.nulls(len(blank), pa.int64())
    return as_arrow(column).take(
        pc.if_else(from_numpy(blank), nulls, from_numpy(np.arange(len(blank))))
    )


def _agree(a: Column, b: Column) -> Array:
    if is_array(a):
        return (a == b) | ((a != a) & (b != b))
    if isinstance(a, rapids.GpuColumn) and not pa.types.is_nested(as_arrow(a[:0]).type):
        return rapids.agree(a, b)
    if not isinstance(a, Objects):
        a, b = decoded(as_arrow(a)), decoded(as_arrow(b))
        with contextlib.suppress(pa.ArrowNotImplementedError):  # lists and structs
            return as_numpy(pc.and_kleene(pc.equal(a, b), pc.and_(a.is_valid(), b.is_valid())))
    return np.array(list(map(is_same, as_list(a), as_list(b))), bool)
