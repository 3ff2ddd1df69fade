"""A table with its roles assigned and its values given types: the input of a network."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array, device_of, is_array
from ..errors import InputError
from .arrow import as_arrow, as_numpy, decoded, first_true, is_number, is_text
from .numbers import parse_attribute, parse_weights, plain_integers
from .roles import Roles
from .table import Column, Origin, Table


@dataclass(frozen=True)
class EdgeColumns:
    """Rows that may still hold loops, repeats and weights that are not allowed.

    Attributes
    ----------
    source, target
        Both integer arrays of one dtype, or both Arrow columns of one type, without nulls.
    weight
        An int64 or float64 array, or None if each row counts 1.
    directed
        What the input declares.
    """

    source: Column
    target: Column
    weight: Array | None
    attributes: dict[str, Column]
    directed: bool | None
    roles: Roles
    origin: Origin
    notes: tuple[str, ...]


def edge_columns(
    table: Table, roles: Roles, decimal: str | None, directed: bool | None
) -> EdgeColumns:
    """Convert the columns of `table`. `directed` is the caller's choice, if there is one."""
    source, target = _ids(table, roles)
    weight = None if roles.weight is None else _weights(table, roles.weight, decimal)
    attributes = {name: column for name, column in table.columns.items() if name not in roles}
    declared = table.directed
    if directed is None and declared is None:
        declared = _type_column(attributes, table.origin)
    if table.from_text:
        attributes = {name: parse_attribute(text) for name, text in attributes.items()}
    return EdgeColumns(
        source, target, weight, attributes, declared, roles, table.origin, table.notes
    )


def _ids(table: Table, roles: Roles) -> tuple[Column, Column]:
    pair = [_id_column(table, roles.source, "source"), _id_column(table, roles.target, "target")]
    if table.from_text:
        source = plain_integers(pair[0])
        target = None if source is None else plain_integers(pair[1])
        if target is not None:
            pair = [as_numpy(source), as_numpy(target)]
    if all(map(is_array, pair)):
        dtype = np.result_type(pair[0].dtype, pair[1].dtype)
        if dtype.kind == "f" and not any(len(ids) and int(ids.min()) < 0 for ids in pair):
            dtype = np.dtype(np.uint64)  # NumPy's answer for int64 with uint64 would round them
        if dtype.kind != "f":
            return pair[0].astype(dtype, copy=False), pair[1].astype(dtype, copy=False)
    source, target = map(as_arrow, pair)
    if source.type == target.type:
        return source, target
    # Frames infer a type for each column, so the same node can be 7 in one and "7" in the other.
    return source.cast(pa.large_string()), target.cast(pa.large_string())


def _id_column(table: Table, name: str, role: str) -> Column:
    column = table.columns[name]
    if not is_array(column):
        if column.null_count:
            raise table.origin.error(first_true(column.is_null()) or 0, f"the {role} is missing")
        if pa.types.is_nested(column.type):
            raise InputError(f"{table.origin.name}: column {name!r} holds {column.type}, not ids")
        column = decoded(column)
        if pa.types.is_null(column.type):  # an empty column without a type
            return np.empty(0, np.int64)
        if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
            return column
        column = as_numpy(column)
    if column.dtype.kind != "f":
        return column.astype(np.uint8) if column.dtype.kind == "b" else column
    device = device_of(column)
    with device.active():
        exact = 2.0 ** (np.finfo(column.dtype).nmant + 1)
        wrong = ~((device.xp.floor(column) == column) & (abs(column) < exact))
        if bool(wrong.any()):
            row = int(wrong.argmax())
            value = float(column[row])
            problem = "is missing" if np.isnan(value) else f"{value!r} is not an exact integer"
            raise table.origin.error(row, f"the {role} {problem}; ids must be integers or text")
        return column.astype(np.int64)


def _weights(table: Table, name: str, decimal: str | None) -> Array:
    column = table.columns[name]
    if not is_array(column):
        column = as_numpy(_numeric(decoded(column), table, name, decimal))
    device = device_of(column)
    with device.active():
        fits = column.dtype != np.uint64 or not len(column) or int(column.max()) < 2**63
        return column.astype(
            np.int64 if column.dtype.kind in "biu" and fits else np.float64, copy=False
        )


def _numeric(column: Any, table: Table, name: str, decimal: str | None) -> Any:
    if column.null_count:
        raise table.origin.error(first_true(column.is_null()) or 0, "the weight is missing or NaN")
    if is_text(column.type):
        text = column if table.from_text else pc.utf8_trim_whitespace(column)
        return parse_weights(text, table.origin, decimal, table.delimiter)
    if pa.types.is_decimal(column.type) or pa.types.is_null(column.type):
        return column.cast(pa.float64())
    if not (is_number(column.type) or pa.types.is_boolean(column.type)):
        raise InputError(f"{table.origin.name}: column {name!r} holds {column.type}, not weights")
    return column


def _type_column(attributes: dict[str, Column], origin: Origin) -> bool | None:
    """The direction that Gephi's ``Type`` column declares."""
    for name, column in attributes.items():
        if name.casefold() == "type" and not is_array(column) and is_text(decoded(column[:0]).type):
            values = {str(value).casefold() for value in decoded(column).unique().to_pylist()}
            if values == {"directed", "undirected"}:
                raise InputError(
                    f"{origin.name}: column {name!r} mixes directed and undirected edges. Choose "
                    "with directed=True (--directed) or directed=False (--undirected)"
                )
            if values in ({"directed"}, {"undirected"}):
                return values == {"directed"}
    return None
