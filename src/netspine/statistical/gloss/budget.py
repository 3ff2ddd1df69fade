"""Limits on time and memory, which every stage checks before it starts.

Work is counted in nominal nanoseconds of one CPU core. It is never measured, so whether a job is
refused depends neither on the machine nor on the device.
"""

from dataclasses import dataclass

#: The work that any network may take, and how much more for each of its edges.
_LIMIT = (1e11, 1e4)
#: The same for a step that is suggested.
_QUICK = (1.5e9, 2e3)
#: The length that any table may have, and how much more for each edge.
_LENGTH = (2**24, 4)


class TooCostlyError(Exception):
    """A stage would exceed the budget. The message says by what."""


@dataclass
class Budget:
    """The `work` and the `length` of a table that are allowed, and the work that is set aside."""

    work: float
    length: int
    spent: float = 0.0

    @classmethod
    def of(cls, n_edges: int, *, quick: bool = False) -> "Budget":
        fixed, each = _QUICK if quick else _LIMIT
        return cls(fixed + each * n_edges, _LENGTH[0] + _LENGTH[1] * n_edges)

    def spend(self, work: float) -> None:
        """Set `work` aside, or raise `TooCostlyError`."""
        self.spent += work
        if self.spent > self.work:
            raise TooCostlyError(f"it would take {self.spent / 6e10:,.0f} minutes of CPU time")

    def hold(self, length: float) -> None:
        """Raise `TooCostlyError` unless a table may be this long."""
        if length > self.length:
            raise TooCostlyError(f"it would need tables of {length:.2g} entries")
