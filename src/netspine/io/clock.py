"""What a network's times mean. Inside, every time is an int64 or a float64."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import pyarrow as pa

from ..backend import Array, to_numpy
from ..errors import InputError, require_choice
from .arrow import as_list, from_numpy
from .table import Column

#: Units of a fixed length, in nanoseconds.
NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "min": 60 * 10**9,
               "h": 3600 * 10**9, "d": 86400 * 10**9}  # fmt: skip


@dataclass(frozen=True)
class TimeOptions:
    """How to read times; None means that the user did not say."""

    unit: str | None = None
    timezone: str | None = None
    dayfirst: bool | None = None
    time_format: str | None = None

    def __post_init__(self) -> None:
        require_choice("unit", self.unit, (None, *NANOSECONDS))
        require_choice("dayfirst", self.dayfirst, (None, True, False))
        if self.timezone is not None:
            try:
                pa.scalar(0, pa.timestamp("s", self.timezone)).cast(pa.string())
            except (pa.ArrowException, TypeError) as error:
                raise InputError(
                    "timezone must be a name such as 'UTC' or 'Europe/Paris', or an offset such "
                    f"as '+02:00'; got {self.timezone!r}"
                ) from error


@dataclass(frozen=True)
class Clock:
    """The meaning of the *ticks* that stand for times.

    Attributes
    ----------
    type
        An Arrow type: int64 or float64 if ticks are the user's own numbers, and otherwise the
        timestamp or duration that they count.
    options
        How further times, such as an origin, are to be read.
    dates
        Whether the user gave dates without a time of day.
    moved_to_utc
        Whether the zone is UTC only for want of one that fits all the offsets in the text.
    """

    type: Any
    options: TimeOptions
    dates: bool = False
    moved_to_utc: bool = False

    @property
    def is_numeric(self) -> bool:
        return not pa.types.is_temporal(self.type)

    @property
    def has_calendar(self) -> bool:
        return pa.types.is_timestamp(self.type)

    def ticks_in(self, nanoseconds: Fraction | int) -> Fraction | None:
        """A length of time in ticks, or None for numbers of no known unit."""
        unit = self.options.unit if self.is_numeric else self.type.unit
        return None if unit is None else Fraction(nanoseconds, NANOSECONDS[unit])

    def lengths(self, ticks: Array) -> Array:
        """Differences of ticks as numbers: the user's own, or else seconds."""
        return ticks if self.is_numeric else ticks / (10**9 // NANOSECONDS[self.type.unit])

    def column(self, ticks: Array) -> Column:
        """Ticks as the user's kind of time. Numbers stay on their device."""
        if self.is_numeric:
            return ticks
        ticks = to_numpy(ticks)
        column = pa.chunked_array([from_numpy(ticks).view(self.type)])
        at_midnight = self.dates and not (ticks % int(self.ticks_in(NANOSECONDS["d"]) or 1)).any()
        return column.cast(pa.date32()) if at_midnight else column

    def value(self, ticks: Array, i: int) -> Any:
        """One of the `ticks`, as a Python number, date, datetime or timedelta."""
        return as_list(self.column(ticks[i : i + 1 or None]))[0]
