"""Columns of times, of whatever type, as ticks."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array, device_of, is_array
from ..backend.rapids import GpuColumn
from ..errors import InputError
from . import names
from .arrow import as_arrow, decoded, first_true, is_blank, is_text
from .clock import Clock, TimeOptions
from .dates import looks_like_date, moved_to_utc, parse_dates, punctuated
from .numbers import is_missing_mark, mostly_numeric, parse_numbers
from .python_objects import Objects, arrow_would_change
from .table import Column, Origin, Table
from .ticks import clock_of, on_clock, to_ticks
from .time_halves import MIDNIGHT
from .time_roles import TimeRoles

_MONTHLY = {"date", "month", "period"}


class Times(NamedTuple):
    """Each row's time or start, and its end if it has one, as arrays on any device."""

    clock: Clock
    start: Array
    end: Array | None


def read_times(
    table: Table, roles: TimeRoles, known: TimeOptions | Clock, decimal: str | None = None
) -> Times:
    """The times of a table. Given a clock, they must be of its kind."""
    options = known.options if isinstance(known, Clock) else known
    parts, moved = roles.parts, False
    columns = {role: _whole(table, role, *own) for role, own in parts.items()}
    texts = {}
    for role, column in columns.items():
        if (text := _date_text(column, parts[role][0], known)) is not None:
            texts[role] = text
        elif isinstance(column, pa.ChunkedArray) and is_text(column.type):
            columns[role] = parse_numbers(column, table.origin, decimal, table.delimiter, role)
    if texts:
        parsed, dayfirst = _parse_together(texts, table.origin, options)
        columns |= parsed
        moved = options.timezone is None and any(moved_to_utc(texts[r], parsed[r]) for r in texts)
        options = replace(options, dayfirst=dayfirst)
    ticks = {
        role: to_ticks(column, role, table.origin, options) for role, column in columns.items()
    }
    if isinstance(known, Clock):
        clock = known
    else:
        clock = replace(clock_of(list(ticks.values()), columns, options), moved_to_utc=moved)
    start, *end = (on_clock(own, clock, role, table.origin) for role, own in ticks.items())
    if end:
        device = device_of(start)
        with device.active():
            if bool((early := device.put(end[0]) < start).any()):
                row = int(early.argmax())
                with device_of(end[0]).active():
                    until = clock.value(end[0], row)
                problem = f"the end {until} is before the start {clock.value(start, row)}"
                raise table.origin.error(row, problem)
    return Times(clock, start, end[0] if end else None)


def _whole(table: Table, role: str, name: str, hour: str | None = None) -> Column:
    """A role's column, as text with the time of day if that is in the column `hour`."""
    column = _plain(table.columns[name], role, table.origin)
    if hour is None:
        return column
    time = as_arrow(_plain(table.columns[hour], "time of day", table.origin))
    if pa.types.is_duration(time.type):
        time = time.cast(pa.duration("ns")).cast(pa.int64()).cast(pa.time64("ns"))
    day = as_arrow(column).cast(pa.string())
    if len(day) and ":" in day[0].as_py():
        day = pc.replace_substring_regex(day, MIDNIGHT, "")
    return pc.binary_join_element_wise(day, time.cast(pa.string()), " ")


def _plain(column: Column, role: str, origin: Origin) -> Column:
    """An array, a cuDF column of times, or an Arrow column. Nothing in it is missing."""
    if is_array(column):
        return column
    if isinstance(column, GpuColumn) and pa.types.is_temporal(as_arrow(column[:0]).type):
        with column.device.active():
            row = column.first_null()
    else:
        column = decoded(as_arrow(_from_objects(column) if isinstance(column, Objects) else column))
        if is_text(column.type):
            column = pc.utf8_trim_whitespace(column)
        row = first_true(
            is_blank(column).fill_null(True) if is_text(column.type) else column.is_null()
        )
    if row is not None:
        raise origin.error(row, f"the {role} is missing")
    return column


def _from_objects(column: Objects) -> Any:
    values = [value for value in column.values if value is not None]
    if values and all(hasattr(value, "to_timestamp") for value in values):  # periods of pandas
        import pandas as pd

        return pa.array(pd.PeriodIndex(column.values).to_timestamp())
    return column.to_text() if arrow_would_change(values) else column.to_arrow()


def _date_text(column: Column, name: str, known: TimeOptions | Clock) -> Any | None:
    """The column as text if it has dates to be parsed, which may be integers such as 20240131."""
    if isinstance(column, GpuColumn) or not len(column):
        return None
    options = known.options if isinstance(known, Clock) else known
    head = as_arrow(column[:200])
    if not (is_text(head.type) or pa.types.is_integer(head.type)):
        return None
    if options.time_format is not None:
        return as_arrow(column).cast(pa.string())
    sample = list(map(str, head.to_pylist()))
    numeric = mostly_numeric(sample) or all(map(is_missing_mark, sample))
    if not numeric or any(map(looks_like_date, sample)):
        return column
    if options.unit is not None or (isinstance(known, Clock) and known.is_numeric):
        return None
    monthly = isinstance(known, Clock) or bool(_MONTHLY.intersection(names.words(name)))
    return punctuated(head, column, monthly=monthly)


def _parse_together(
    texts: Mapping[str, Any], origin: Origin, options: TimeOptions
) -> tuple[dict[str, Any], bool | None]:
    """Starts and ends are read as one column, so that either can settle the order of both."""
    roles, n = list(texts), len(next(iter(texts.values())))
    kind = texts[roles[0]].type
    whole = pa.chunked_array([c for text in texts.values() for c in text.cast(kind).chunks], kind)

    def complain(i: int, problem: str) -> InputError:
        value, role = whole[i].as_py(), roles[i // n]
        problem = "is missing" if is_missing_mark(value) else f"{value!r} {problem}"
        return origin.error(i % n, f"the {role} {problem}")

    parsed, dayfirst = parse_dates(whole, complain, options.dayfirst, options.time_format)
    return {role: parsed[i * n : (i + 1) * n] for i, role in enumerate(roles)}, dayfirst
