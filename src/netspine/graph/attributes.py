"""The user's other edge columns, left where they are until a result is exported."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array, Device, to_numpy
from ..io.arrow import as_arrow, as_numpy, decoded, from_numpy
from ..io.table import Column


@dataclass(frozen=True, eq=False)
class Attributes:
    """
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
        """One value for each edge, which is null where the edge's rows disagree."""
        if self.rows is None:
            return dict(self.columns)
        rows = to_numpy(self.rows)
        return {name: self._take(as_arrow(column), rows) for name, column in self.columns.items()}

    def _take(self, column: Any, rows: Array) -> Any:
        if column.type == pa.string_view():
            column = decoded(column)
        indices = from_numpy(rows)
        if self.merged is not None:
            later, firsts = map(to_numpy, self.merged)
            disputed = np.zeros(len(column), dtype=np.bool_)
            disputed[firsts[~_agree(column, later, firsts)]] = True
            indices = pc.if_else(
                from_numpy(disputed[rows]), pa.nulls(len(rows), pa.int64()), indices
            )
        return column.take(indices)


def _agree(column: Any, rows: Array, other_rows: Array) -> Array:
    a, b = (decoded(column.take(from_numpy(r))) for r in (rows, other_rows))
    try:
        return as_numpy(pc.and_kleene(pc.equal(a, b), pc.and_(a.is_valid(), b.is_valid())))
    except pa.ArrowNotImplementedError:  # lists and structs
        return np.array([x == y for x, y in zip(a.to_pylist(), b.to_pylist(), strict=True)], bool)
