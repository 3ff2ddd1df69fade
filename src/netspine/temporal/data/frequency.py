"""The length of a step, as users give it."""

import contextlib
import datetime
import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np

from ...errors import InputError
from ...io.clock import NANOSECONDS, Clock

_SPELLINGS = {
    "ns": "ns|nanoseconds?",
    "us": "us|µs|microseconds?",
    "ms": "ms|milliseconds?",
    "s": "s|secs?|seconds?",
    "min": "mins?|minutes?",
    "h": "h|hrs?|hours?|hourly",
    "day": "d|days?|daily",
    "week": "w|weeks?|weekly",
    "month": "mo|months?|monthly",
    "quarter": "q|quarters?|quarterly",
    "year": "y|yrs?|years?|yearly|annual",
}
_NANOSECONDS = {**NANOSECONDS, "day": NANOSECONDS["d"], "week": 7 * NANOSECONDS["d"]}
_PERIODS = ("day", "week", "month", "quarter", "year")
_NUMBER = r"\d+\.?\d*|\.\d+"


@dataclass(frozen=True)
class Length:
    """A number of the times' own units, a duration, or a number of calendar periods.

    Attributes
    ----------
    option, given
        The argument's name and value, for messages.
    count, unit
        The unit is None for a plain number.

    Examples
    --------
    >>> length = Length.parse("freq", "1h 30min")
    >>> length.count / 10**9, length.unit
    (Fraction(5400, 1), 'ns')
    """

    option: str
    given: str
    count: Fraction
    unit: str | None

    @classmethod
    def parse(cls, option: str, value: Any, *, zero: bool = False) -> "Length":
        """Read a number, a timedelta, or text. It must be positive, unless `zero` is allowed."""
        count, unit = _amount(option, value)
        if count < 0 or (count == 0 and not zero):
            least = "0 or more" if zero else "greater than 0"
            raise InputError(f"{option} (--{option}) must be {least}; got {value!r}")
        return cls(option, str(value).strip(), count, unit)

    def __str__(self) -> str:
        return f"{self.option}={self.given if self.unit is None else repr(self.given)}"

    def follows_calendar(self, clock: Clock) -> bool:
        """Whether steps start at midnight, and so need not be equally long."""
        return self.unit in _PERIODS and self.count.denominator == 1 and clock.has_calendar

    def ticks(self, clock: Clock) -> Fraction:
        """The length on a clock. A day has 24 hours."""
        if self.unit is None and (clock.is_numeric or not self.count):
            return self.count
        if self.unit is None and clock.options.unit is not None:  # Unix times
            return replace(
                self, count=self.count * NANOSECONDS[clock.options.unit], unit="ns"
            ).ticks(clock)
        if self.unit is None:
            raise InputError(
                f"{self} has no unit, but the times are not plain numbers. Give one, as in "
                f"{self.option}='{self.given}s' (--{self.option} {self.given}s) or "
                f"'{self.given} days'"
            )
        is_period = self.unit in _PERIODS and not self.given[0].isdigit()
        if clock.is_numeric and (is_period or self.unit not in _NANOSECONDS):
            raise InputError(
                f"{self} is a calendar period, but the times are plain numbers. If they are Unix "
                "seconds, read them with unit='s' and timezone='UTC' or the local zone (--unit s "
                f"--timezone UTC). If not, give {self.option} as a number in their unit"
            )
        if self.unit not in _NANOSECONDS:
            raise InputError(f"{self} has no fixed length; give it in days, such as '30d'")
        if (ticks := clock.ticks_in(self.count * _NANOSECONDS[self.unit])) is None:
            raise InputError(
                f"{self} is a duration, but the times are plain numbers. Name their unit, as in "
                f"unit='s' (--unit s) for seconds, or give {self.option} as a number in that unit"
            )
        if ticks.denominator != 1 and not clock.is_numeric:
            raise InputError(f"{self} is finer than the times, which count {clock.type.unit}")
        return ticks

    def number(self, clock: Clock) -> int | float:
        """`ticks`, to be added to an array."""
        ticks = self.ticks(clock)
        return int(ticks) if ticks.denominator == 1 and ticks < 2**63 else float(ticks)


def as_written(number: Any) -> Fraction:
    """A number as the decimal that it prints as: 0.1 is a tenth."""
    return Fraction(int(number)) if isinstance(number, Integral) else Fraction(str(number))


def _amount(option: str, value: Any) -> tuple[Fraction, str | None]:
    if isinstance(value, np.timedelta64) and not np.isnat(value):
        value = str(value)
    if isinstance(value, datetime.timedelta):
        microseconds = value // datetime.timedelta(microseconds=1)
        return Fraction(1000 * microseconds + getattr(value, "nanoseconds", 0)), "ns"
    if isinstance(value, Real) and not isinstance(value, bool | np.timedelta64):
        if math.isfinite(value):
            return as_written(value), None
    elif isinstance(value, str) and (amount := _read(option, value.strip())):
        return amount
    raise InputError(
        f"{option} (--{option}) must be a number, a duration such as '20s', '15min' or '2h', or "
        f"'day', 'week', 'month', 'quarter' or 'year'; got {value!r}"
    )


def _read(option: str, text: str) -> tuple[Fraction, str | None] | None:
    with contextlib.suppress(ValueError, OverflowError):
        return as_written(int(text) if text.isdecimal() else float(text)), None
    term = rf"({_NUMBER})?\s*([^\W\d]+)\b\s*"
    text = re.sub(r"(?<=[^\W\d])(?=\d)", " ", text)
    if not re.fullmatch(f"(?:{term})+", text):
        return None
    amounts = []
    for count, word in re.findall(term, text):
        if word in ("m", "M", "MS"):  # pandas and others disagree
            raise InputError(f"{option}={text!r} is ambiguous; write 'ms', 'min' or 'month'")
        units = [unit for unit, known in _SPELLINGS.items() if re.fullmatch(known, word.lower())]
        amounts += [(Fraction(count or 1), unit) for unit in units or ["?"]]
    if len(amounts) == 1 and amounts[0][1] != "?":
        return amounts[0]
    if all(unit in _NANOSECONDS for _, unit in amounts):
        return sum((count * _NANOSECONDS[unit] for count, unit in amounts), Fraction()), "ns"
    return None
