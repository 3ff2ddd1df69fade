"""Which columns are the source, the target and the weight."""

from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from ..errors import InputError
from . import names
from .arrow import as_arrow, decoded, is_number, is_text
from .numbers import mostly_numeric
from .table import Table

#: A column's name, or its position from 0.
ColumnKey: TypeAlias = str | int
#: Columns are judged by this many rows.
SAMPLE = 2000
_ENDS = "source= and target= (--source, --target)"
_WEIGHT = "weight= (--weight), or weight=False (--unweighted) to count each row as 1"


class Roles(NamedTuple):
    source: str
    target: str
    weight: str | None


def assign_roles(
    table: Table,
    source: ColumnKey | None,
    target: ColumnKey | None,
    weight: ColumnKey | bool | None,
) -> Roles:
    """Resolve the columns that the user named, and find the others."""
    if len(table.columns) < 2:
        raise _error(table, "an edge list needs a source and a target column")
    given_source = None if source is None else _resolve(table, "source", source)
    given_target = None if target is None else _resolve(table, "target", target)
    given_weight = None if weight is None or weight is False else _resolve(table, "weight", weight)
    given = [name for name in (given_source, given_target, given_weight) if name is not None]
    if len(set(given)) < len(given):
        raise _error(table, "source, target and weight must be different columns")
    free = [name for name in table.columns if name not in given]
    ends = _find_ends(table, free, given_source, given_target)
    if weight is None:
        return Roles(*ends, _find_weight(table, [name for name in free if name not in ends]))
    return Roles(*ends, given_weight)


def _error(table: Table, problem: str) -> InputError:
    listed = [*map(repr, table.columns)] if table.named else [*map(str, range(len(table.columns)))]
    shown = ", ".join(listed[:20]) + (", ..." if len(listed) > 20 else "")
    return InputError(f"{table.origin.name}: {problem}. The columns are: {shown or 'none'}")


def _resolve(table: Table, role: str, key: ColumnKey) -> str:
    available = list(table.columns)
    if isinstance(key, str):
        alike = [name for name in available if name.casefold() == key.strip().casefold()]
        if key in available or len(alike) == 1:
            return key if key in available else alike[0]
    position = str(key)
    if not position.isdecimal() or int(position) >= len(available):
        raise _error(table, f"{role}={key!r} is neither a column's name nor its position from 0")
    return available[int(position)]


def _find_ends(
    table: Table, free: list[str], source: str | None, target: str | None
) -> tuple[str, str]:
    sources = [source] if source else names.matching(free, names.SOURCE)
    targets = [target] if target else names.matching(free, names.TARGET)
    if len(sources) == len(targets) == 1:
        return sources[0], targets[0]
    if table.named:
        free = [name for name in free if _may_hold_nodes(table, name)]
    if (source or target) and len(free) == 1:
        return source or free[0], target or free[0]
    half_named = (sources or targets) and (
        len(free) > 2 or sources == free[1:] or targets == free[:1]
    )
    if source or target or half_named or len(free) < 2:
        raise _error(table, f"cannot tell which columns hold the nodes. Choose them with {_ENDS}")
    if len(free) > 2 and _ends_come_second(table, free[:3]):
        one, two, three = (list(table.columns).index(name) for name in free[:3])
        raise _error(
            table,
            f"columns {two} and {three} share their values and column {one} does not, as in "
            f"time, source, target. To count the rows of each pair, use source={two}, "
            f"target={three}, weight=False (--source {two} --target {three} --unweighted). For a "
            f"weighted edge list, use source={one}, target={two} (--source {one} --target {two})",
        )
    return free[0], free[1]


def _may_hold_nodes(table: Table, name: str) -> bool:
    is_weight = "".join(names.words(name)) in names.WEIGHT
    return not (is_weight or names.is_row_number(name) or _is_time(table, name))


def _ends_come_second(table: Table, three: list[str]) -> bool:
    one, two, third = (set(map(str, _sample(table, name))) for name in three)

    def overlap(a: set[str], b: set[str]) -> float:
        return len(a & b) / max(len(a | b), 1)

    shared = overlap(two, third)
    return len(two & third) > 1 and shared > 0.1 and shared > 3 * overlap(one, two | third)


def _find_weight(table: Table, free: list[str]) -> str | None:
    usual = [name for name in free if "".join(names.words(name)) in names.WEIGHT]
    usual = [name for name in usual if names.words(name) == ["weight"]] or usual
    numeric = [name for name in free if _is_numeric(table, name)]
    if table.named:
        numeric = [n for n in numeric if not (names.is_identifier(n) or _is_time(table, n))]
    candidates = usual or numeric
    if len(candidates) > 1:
        positions = list(table.columns)
        listed = ", ".join(repr(n if table.named else positions.index(n)) for n in candidates[:20])
        raise _error(table, f"any of columns {listed} could be the weight. Choose with {_WEIGHT}")
    if candidates and not table.named and _holds_unix_times(table, candidates[0]):
        position = list(table.columns).index(candidates[0])
        raise _error(table, f"column {position} looks like Unix times. Choose with {_WEIGHT}")
    return candidates[0] if candidates else None


def _type(table: Table, name: str) -> pa.DataType:
    return decoded(as_arrow(table.columns[name][:0])).type


def _sample(table: Table, name: str) -> list[object]:
    return as_arrow(table.columns[name][:SAMPLE]).to_pylist()


def _is_time(table: Table, name: str) -> bool:
    typed = pa.types.is_temporal(_type(table, name))
    return typed or (names.is_time(name) and not names.WEIGHT.intersection(names.words(name)))


def _is_numeric(table: Table, name: str) -> bool:
    if is_text(_type(table, name)):
        return mostly_numeric([str(text or "") for text in _sample(table, name)])
    return is_number(_type(table, name))


def _holds_unix_times(table: Table, name: str) -> bool:
    """Whether all values are seconds or milliseconds between 1985 and 2040."""
    try:
        values = np.array(_sample(table, name), dtype=np.float64)
    except ValueError:
        return False
    within = (((values > 4.7e8 * unit) & (values < 2.2e9 * unit)).all() for unit in (1, 1000))
    return len(values) > 0 and any(within)
