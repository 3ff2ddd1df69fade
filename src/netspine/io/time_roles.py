"""Which columns hold a row's time, or its start and end."""

from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from . import names
from .arrow import is_text
from .dates import is_time_of_day, looks_like_date
from .lookup import column_error, holds_unix_times, resolve, sample, type_of
from .table import ReadOptions, Table, TimeKeys

_PLAINEST = {"time", "t", "timestamp", "datetime", "date"}
_CHOOSE = "time= (--time), or start= and end= (--start, --end)"


class TimeRoles(NamedTuple):
    """Columns by name. `time_of_day` completes a `time` that is only a date."""

    time: str | None = None
    time_of_day: str | None = None
    start: str | None = None
    end: str | None = None

    @property
    def columns(self) -> list[str]:
        return [name for name in self if name is not None]


def assign_time_roles(table: Table, options: ReadOptions) -> TimeRoles:
    """Resolve the time columns that the user named, or find them. A static network has none."""
    if options.timed is None:
        return TimeRoles()
    if names.are_defaults(list(table.columns)):
        table = replace(table, named=False)
    chosen = {"source": options.source, "target": options.target, "weight": options.weight}
    taken = [resolve(table, r, k) for r, k in chosen.items() if k is not None and k is not False]
    taken += ["source", "target"] if table.nodes is not None else []
    free = [name for name in table.columns if name not in taken]
    if options.timed == TimeKeys():
        return _find(table, free) if table.named else _find_unnamed(table, free)
    roles = _resolve_keys(table, options.timed, free)
    if len(set(roles.columns).intersection(free)) < len(roles.columns):
        raise column_error(table, "times, nodes and weights must be in different columns")
    return roles


def _resolve_keys(table: Table, keys: TimeKeys, free: list[str]) -> TimeRoles:
    if keys.time is not None and keys.start is None and keys.end is None:
        time = resolve(table, "time", keys.time)
        return TimeRoles(time, None if table.named else _time_of_day_after(table, time, free))
    if keys.time is not None or keys.start is None or keys.end is None:
        raise column_error(table, f"rows are events or spans, so give either {_CHOOSE}")
    return TimeRoles(start=resolve(table, "start", keys.start), end=resolve(table, "end", keys.end))


def _find(table: Table, free: list[str]) -> TimeRoles:
    spans = [pair for pair in names.span_pairs(free) if _has_digits(table, pair[0])]
    free = [name for name in free if not any(name in pair for pair in spans)]
    named = [name for name in free if names.is_time(name)]
    plain = [name for name in named if "".join(names.words(name)) in _PLAINEST]
    if len(spans) == 1 and not plain:
        return TimeRoles(start=spans[0][0], end=spans[0][1])
    if spans:
        listed = ", ".join(map(repr, [*plain, *(name for pair in spans for name in pair)]))
        raise column_error(table, f"any of {listed} could be the times. Choose with {_CHOOSE}")
    dated = [name for name in free if _holds_dates(table, name)]
    rare = [name for name in free if names.is_step(name)]
    found = plain or list(dict.fromkeys([*named, *dated, *rare]))
    if len(found) == 2:
        for date, other in (found, found[::-1]):
            if _complete_each_other(table, date, other):
                return TimeRoles(date, other)
    if len(found) != 1:
        listed = ", ".join(map(repr, found))
        problem = f"any of {listed} could be the time" if found else "no column is named as a time"
        raise column_error(table, f"{problem}. Choose with {_CHOOSE}")
    return TimeRoles(found[0])


def _find_unnamed(table: Table, free: list[str]) -> TimeRoles:
    found = [name for name in free if _holds_dates(table, name)]
    found = found or [name for name in free if holds_unix_times(table, name)]
    if found:
        roles = TimeRoles(found[0], _time_of_day_after(table, found[0], free))
        if set(found) <= set(roles.columns):
            return roles
    raise column_error(
        table,
        f"cannot tell which columns hold the times. Choose with {_CHOOSE}; for rows of time, "
        "source and target, that is time=0 (--time 0)",
    )


def _time_of_day_after(table: Table, date: str, free: list[str]) -> str | None:
    """The next column, if a space between a date and its time was taken for a delimiter."""
    columns = list(table.columns)
    following = columns[columns.index(date) + 1 :][:1]
    return next((n for n in following if n in free and _complete_each_other(table, date, n)), None)


def _complete_each_other(table: Table, date: str, time: str) -> bool:
    day, hour = _first(table, date), _first(table, time)
    return looks_like_date(day) and ":" not in day and is_time_of_day(hour)


def _holds_dates(table: Table, name: str) -> bool:
    kind = type_of(table, name)
    return pa.types.is_temporal(kind) or (is_text(kind) and looks_like_date(_first(table, name)))


def _has_digits(table: Table, name: str) -> bool:
    """False for places, which are also called start and end."""
    return not (first := _first(table, name)) or any(map(str.isdigit, first))


def _first(table: Table, name: str) -> str:
    return next((str(v) for v in sample(table, name, 20) if v is not None and str(v)), "")
