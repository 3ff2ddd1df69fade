"""Typed columns of times as ticks of one clock."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from ..backend import Array, device_of, is_array
from ..backend.rapids import GpuColumn
from ..errors import InputError
from .arrow import as_arrow, as_numpy, from_numpy, is_number
from .clock import NANOSECONDS, Clock, TimeOptions
from .numbers import plain_integers
from .table import Column, Origin


class Ticks(NamedTuple):
    """Numbers, and the Arrow type of time that they count, if any."""

    values: Array
    type: Any = None


def to_ticks(column: Column, role: str, origin: Origin, options: TimeOptions) -> Ticks:
    """A column of numbers or of an Arrow type of time, in any zone that `options` names."""
    if isinstance(column, GpuColumn):
        kind = as_arrow(column[:0]).type
        if options.timezone is None and getattr(kind, "tz", None) is None:
            with column.device.active():
                return Ticks(column.series.astype("int64").to_cupy(), kind)
        column = as_arrow(column)
    if not is_array(column):
        if pa.types.is_temporal(column.type):
            return _temporal_ticks(column, role, origin, options.timezone)
        if pa.types.is_decimal(column.type) or pa.types.is_null(column.type):
            text = column.cast(pa.string())
            column = plain_integers(text) or text.cast(pa.float64())
        if not is_number(column.type):
            raise InputError(
                f"{origin.name}: the {role} must be a number or a date, not {column.type}"
            )
        column = as_numpy(column)
    with device_of(column).active():
        numbers = _numbers(column, role, origin)
        return Ticks(numbers) if options.timezone is None else _unix(numbers, origin, options)


def _numbers(values: Array, role: str, origin: Origin) -> Array:
    xp = device_of(values).xp
    if values.dtype.kind == "f":
        if not bool((finite := xp.isfinite(values)).all()):
            row = int(finite.argmin())
            problem = "missing" if np.isnan(float(values[row])) else "infinite"
            raise origin.error(row, f"the {role} is {problem}")
        return values.astype(np.float64, copy=False)
    if values.dtype == np.uint64 and len(values) and int(values.max()) >= 2**63:
        raise origin.error(int(values.argmax()), f"the {role} exceeds 2^63 - 1")
    return values.astype(np.int64, copy=False)


def _unix(numbers: Array, origin: Origin, options: TimeOptions) -> Ticks:
    if options.unit is None:
        raise InputError(
            f"{origin.name}: the times are numbers, so a timezone needs their unit, such as "
            "unit='s' (--unit s) for Unix seconds"
        )
    tick = "ns" if options.unit == "ns" else "us"
    factor = NANOSECONDS[options.unit] // NANOSECONDS[tick]
    limit = 2**63 if tick == "ns" else 2.5e17 / factor  # the year 9892
    if len(numbers) and float(abs(numbers).max()) > limit:
        problem = f"with unit={options.unit!r} (--unit), this is thousands of years from now"
        raise origin.error(int(abs(numbers).argmax()), problem)
    ticks = numbers * factor
    if ticks.dtype.kind == "f":
        ticks = device_of(ticks).xp.rint(ticks).astype(np.int64)
    return Ticks(ticks, pa.timestamp(tick, options.timezone))


def _temporal_ticks(column: Any, role: str, origin: Origin, zone: str | None) -> Ticks:
    if pa.types.is_time(column.type):
        return Ticks(as_numpy(column.cast(pa.time64("ns")).cast(pa.int64())), pa.duration("ns"))
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("us"))
    if zone is not None and pa.types.is_timestamp(column.type):
        if column.type.tz is None:
            column = _localised(column, role, origin, zone)
        column = column.cast(pa.timestamp(column.type.unit, zone))
    return Ticks(as_numpy(column.cast(pa.int64())), column.type)


def _localised(column: Any, role: str, origin: Origin, zone: str) -> Any:
    import pandas as pd

    # Arrow's own rules know no summer time after 2037.
    rules = zone if zone[0] in "+-" else ZoneInfo(zone)
    local = pd.DatetimeIndex(column.to_numpy()).tz_localize(
        rules, ambiguous="NaT", nonexistent="NaT"
    )
    if local.hasnans:
        row = int(local.isna().argmax())
        raise origin.error(
            row,
            f"the {role} {column[row]} is skipped or repeated when the clocks change in {zone}. "
            "Write the times with their offsets, or leave out timezone= (--timezone)",
        )
    return pa.chunked_array([from_numpy(local.asi8).view(pa.timestamp(local.unit, zone))])


def clock_of(ticks: list[Ticks], columns: Mapping[str, Column], options: TimeOptions) -> Clock:
    """The clock that counts all of some columns exactly."""
    kind = ticks[0].type
    if kind is None:
        real = any(own.values.dtype.kind == "f" for own in ticks)
        return Clock(pa.float64() if real else pa.int64(), options)
    tick = "ns" if any(getattr(own.type, "unit", None) == "ns" for own in ticks) else "us"
    if pa.types.is_duration(kind):
        return Clock(pa.duration(tick), options)
    dates = all(pa.types.is_date(getattr(c, "type", pa.null())) for c in columns.values())
    return Clock(pa.timestamp(tick, kind.tz), options, dates and kind.tz is None)


def on_clock(own: Ticks, clock: Clock, role: str, origin: Origin) -> Array:
    """Ticks as `clock` counts them, if they are of its kind."""
    values = own.values
    with device_of(values).active():
        if not len(values):
            return values.astype(np.float64 if clock.type == pa.float64() else np.int64)
        if (found := _describe(own.type)) != (wanted := _describe(clock.type)):
            zones = "zone" in found and "zone" in wanted
            hint = ". Name the zone with timezone= (--timezone)" if zones else ""
            raise origin.error(0, f"the {role} is {found}, but other times are {wanted}{hint}")
        if clock.is_numeric:
            if clock.type == pa.float64():
                return values.astype(np.float64, copy=False)
            real = values.dtype.kind == "f"
            whole = real and bool(((values % 1 == 0) & (abs(values) < 2.0**63)).all())
            return values.astype(np.int64) if whole else values
        have, want = NANOSECONDS[own.type.unit], NANOSECONDS[clock.type.unit]
        if have == want:
            return values
        lost = (
            abs(values) > (2**63 - 1) // (have // want)
            if have > want
            else values % (want // have) != 0
        )
        if bool(lost.any()):
            problem = f"the {role} cannot be counted in {clock.type.unit}, as the other times are"
            raise origin.error(int(lost.argmax()), problem)
        return values * (have // want) if have > want else values // (want // have)


def _describe(kind: Any) -> str:
    if kind is None or not pa.types.is_temporal(kind):
        return "a number"
    if pa.types.is_duration(kind):
        return "a time without a date"
    return f"a date {'with' if kind.tz else 'without'} a time zone"
