"""A date and a time of day that stand in two columns."""

import re

import pyarrow as pa

from . import names
from .dates import is_time_of_day, looks_like_date
from .lookup import column_error, sample, type_of
from .table import Table

_LENGTHS = {"duration", "length", "elapsed", "spent", "total"}
#: How a date without a time of day ends if it is held as a timestamp.
MIDNIGHT = r"[ T]00:00:00(\.0+)?$"


def completed(table: Table, role: str, name: str, unused: list[str]) -> list[str]:
    """A column of times, or the date and the time of day of which it is one.

    An `unused` column is taken for the other half only if its name goes with this one's.
    """
    if _is_hour(table, name):
        pairs = [(other, name) for other in unused if _tells_the_day(table, other)]
    elif _is_day(table, name):
        hours = (other for other in unused if not _LENGTHS.intersection(names.words(other)))
        pairs = [(name, other) for other in hours if _is_hour(table, other)]
    else:
        pairs = []
    if not pairs:
        return [name]
    halves = [pair for pair in pairs if are_halves(table, *pair)]
    for shared in (set(), names.START | names.END):
        if len(matched := [pair for pair in halves if _go_together(table, *pair, shared)]) == 1:
            return list(matched[0])
    day, hour = (halves or pairs)[0]
    lacks, other = ("date", day) if name == hour else ("time of day", hour)
    join = f"Join them with {role}='{day}+{hour}' (--{role}), or take" if halves else "Take"
    raise column_error(
        table,
        f"the {role} {name!r} has no {lacks}, which {other!r} may hold. {join} {name!r} alone with "
        f"{role}='{name}+'",
    )


def are_halves(table: Table, day: str, hour: str) -> bool:
    """Whether one column holds only dates, and the other only times of day."""
    return _is_day(table, day) and _is_hour(table, hour)


def first_value(table: Table, name: str) -> str:
    """A column's first value that is not blank, as text."""
    return next(iter(_values(table, name)), "")


def _go_together(table: Table, day: str, hour: str, shared: set[str]) -> bool:
    """Whether they are named alike, apart from the hour's `shared` words, or else adjacent."""
    if not table.named:
        columns = list(table.columns)
        return columns.index(hour) == columns.index(day) + 1
    of_day, of_hour = (set(names.words(name)) - names.TIME - {"of"} for name in (day, hour))
    return of_day == of_hour - shared


def _tells_the_day(table: Table, name: str) -> bool:
    named = names.is_time(name) and bool({"date", "day"}.intersection(names.words(name)))
    return named or looks_like_date(first_value(table, name))


def _is_day(table: Table, name: str) -> bool:
    values = _values(table, name)
    if not values or any(":" in re.sub(MIDNIGHT, "", value) for value in values):
        return False
    compact = names.is_time(name) and re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", values[0])
    return bool(compact) or looks_like_date(values[0])


def _is_hour(table: Table, name: str) -> bool:
    return pa.types.is_duration(type_of(table, name)) or is_time_of_day(first_value(table, name))


def _values(table: Table, name: str) -> list[str]:
    texts = (str(value).strip() for value in sample(table, name, 20) if value is not None)
    return list(filter(None, texts))
