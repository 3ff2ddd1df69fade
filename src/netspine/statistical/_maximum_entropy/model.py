"""What the fitted models share: a table of each end's parameters."""

from dataclasses import dataclass

import numpy as np

from ...backend import Array, Device, device_of
from ...backend.dialect import inlined
from .classes import Classes
from .laws import Z

#: The column of a model's table that follows those of `laws`.
LEVEL = 3


def end_table(device: Device, classes: Classes, table: Array) -> Array:
    """Each end's z, high, low and level, from those of its class; zeros if it has no edge."""
    rows = device.xp.zeros((len(classes.key) + 1, 4), dtype=np.float64)
    rows[:-1, :LEVEL] = table.transpose()
    rows[:-1, LEVEL] = classes.level
    return rows.take(classes.of_end, axis=0)


@inlined
def is_possible(table: Array, i: int, j: int) -> bool:
    """Whether the model lets these two ends have an edge."""
    return (table[i, LEVEL] + table[j, LEVEL] >= 0.0) & (table[i, Z] * table[j, Z] > 0.0)


@dataclass(frozen=True, eq=False, repr=False)
class FittedEnds:
    """Parameters in arrays with an entry for each node, in the order of ``network.nodes``.

    If directed, they have two rows: for the outgoing and for the incoming ends.
    """

    table: Array
    directed: bool

    @property
    def z(self) -> Array:
        """How readily each end links."""
        return self._column(Z)

    @property
    def level(self) -> Array:
        """Mostly 0. The degrees make a pair certain if its two levels add up to more than 0, and
        impossible if to less."""
        return self._column(LEVEL)

    def _column(self, column: int) -> Array:
        with device_of(self.table).active():
            values = self.table[:, column].copy()
            return values.reshape(2, len(values) // 2) if self.directed else values
