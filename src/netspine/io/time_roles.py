"""Which columns hold a row's time, or its start and end."""

from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from . import names
from .arrow import is_text
from .dates import looks_like_date
from .lookup import ColumnKey, column_error, holds_unix_times, resolve, type_of
from .table import ReadOptions, Table, TimeKeys
from .time_halves import are_halves, completed, first_value

_PLAINEST = {"time", "t", "timestamp", "datetime", "date"}
_CHOOSE = "time= (--time), or start= and end= (--start, --end)"


class TimeRoles(NamedTuple):
    """Columns by name. The `hours` are the times of day of the time, or of the start and end."""

    time: str | None = None
    start: str | None = None
    end: str | None = None
    hours: tuple[str | None, ...] = ()

    @classmethod
    def of(cls, parts: dict[str, list[str]]) -> "TimeRoles":
        """The reverse of `parts`."""
        hours = tuple(own[1] if len(own) > 1 else None for own in parts.values())
        return cls(**{role: own[0] for role, own in parts.items()}, hours=hours)

    @property
    def parts(self) -> dict[str, list[str]]:
        """Each role's column, or its date's and its time of day's."""
        named = {"time": self.time, "start": self.start, "end": self.end}
        parts = {role: [name] for role, name in named.items() if name is not None}
        for own, hour in zip(parts.values(), self.hours, strict=False):
            own.extend([] if hour is None else [hour])
        return parts

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for own in self.parts.values() for name in own))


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
        keys = _find(table, free) if table.named else _find_unnamed(table, free)
    else:
        keys = options.timed
    return _resolve_keys(table, keys, free)


def _resolve_keys(table: Table, keys: TimeKeys, free: list[str]) -> TimeRoles:
    given = {"time": keys.time, "start": keys.start, "end": keys.end}
    named = {role: key for role, key in given.items() if key is not None}
    if list(named) not in (["time"], ["start", "end"]):
        raise column_error(table, f"rows are events or spans, so give either {_CHOOSE}")
    sums = {role: _terms(table, key) for role, key in named.items()}
    parts = {
        role: [resolve(table, role, term) for term in sums[role] or [key]]
        for role, key in named.items()
    }
    used = {name for own in parts.values() for name in own}
    if not used.issubset(free) or len(set(map(tuple, parts.values()))) < len(parts):
        raise column_error(table, "times, nodes and weights must be in different columns")
    unused = [name for name in free if name not in used]
    return TimeRoles.of(
        {r: own if sums[r] else completed(table, r, own[0], unused) for r, own in parts.items()}
    )


def _terms(table: Table, key: ColumnKey) -> list[ColumnKey]:
    """The columns of a key such as "date+time", or "date+" for one alone; none for a plain key."""
    day, plus, hour = str(key).rpartition("+")
    is_name = str(key).strip().casefold() in map(str.casefold, table.columns)
    return [] if is_name or not plus else [day, hour] if hour else [day]


def _find(table: Table, free: list[str]) -> TimeKeys:
    spans = [pair for pair in names.span_pairs(free) if _has_digits(table, pair[0])]
    free = [name for name in free if not any(name in pair for pair in spans)]
    named = [name for name in free if names.is_time(name)]
    plain = [name for name in named if "".join(names.words(name)) in _PLAINEST]
    if len(spans) == 1 and not plain:
        return TimeKeys(start=spans[0][0], end=spans[0][1])
    if spans:
        listed = ", ".join(map(repr, [*plain, *(name for pair in spans for name in pair)]))
        raise column_error(table, f"any of {listed} could be the times. Choose with {_CHOOSE}")
    dated = [name for name in free if _holds_dates(table, name)]
    rare = [name for name in free if names.is_step(name)]
    found = plain or list(dict.fromkeys([*named, *dated, *rare]))
    if len(found) == 2:
        for day, hour in (found, found[::-1]):
            if are_halves(table, day, hour):
                return TimeKeys(day)
    if len(found) != 1:
        listed = ", ".join(map(repr, found))
        problem = f"any of {listed} could be the time" if found else "no column is named as a time"
        raise column_error(table, f"{problem}. Choose with {_CHOOSE}")
    return TimeKeys(found[0])


def _find_unnamed(table: Table, free: list[str]) -> TimeKeys:
    found = [name for name in free if _holds_dates(table, name)]
    found = found or [name for name in free if holds_unix_times(table, name)]
    if len(found) == 1 or (len(found) == 2 and are_halves(table, *found)):
        return TimeKeys(found[0])
    raise column_error(
        table,
        f"cannot tell which columns hold the times. Choose with {_CHOOSE}; for rows of time, "
        "source and target, that is time=0 (--time 0)",
    )


def _holds_dates(table: Table, name: str) -> bool:
    kind = type_of(table, name)
    return pa.types.is_temporal(kind) or (
        is_text(kind) and looks_like_date(first_value(table, name))
    )


def _has_digits(table: Table, name: str) -> bool:
    """False for places, which are also called start and end."""
    return not (first := first_value(table, name)) or any(map(str.isdigit, first))
