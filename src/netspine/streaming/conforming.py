"""Making every block of rows read as it would among all the others.

A later block can show that the earlier ones were read too narrowly: as integers, say, or with the
wrong decimal mark. It then asks for a wider `Shape`, with which the reading starts again.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array
from ..backend.cpu import CPU
from ..errors import InputError
from ..graph.weights import survey, validate
from ..io.arrow import as_arrow, decoded, first_blank_label, first_true, is_blank, is_text
from ..io.columns import EdgeColumns, edge_columns
from ..io.numbers import forced_mark
from ..io.roles import Roles
from ..io.table import ReadOptions, Table

#: The first columns of the rows. The user's follow, under their names with `CARRIED` before them.
SOURCE, TARGET, WEIGHT, CARRIED = "source", "target", "weight", "+"
#: From a block to more columns for its rows.
Derive = Callable[[Table], dict[str, Array]]


@dataclass(frozen=True)
class Shape:
    """How all rows are read. `options` now name the columns.

    With `composed`, accents in ids are composed, because they were spelled in two ways.
    """

    options: ReadOptions
    roles: Roles
    schema: Any
    declared: bool | None
    from_text: bool
    notes: tuple[str, ...]
    row_bytes: float
    derive: Derive | None
    composed: bool = False

    @classmethod
    def of(cls, table: Table, options: ReadOptions, derive: Derive | None) -> "Shape":
        """What the first block says."""
        if table.nodes is not None:
            name = table.origin.name
            raise InputError(f"{name} is a matrix or a graph; only edge lists can be streamed")
        columns = edge_columns(table, options)
        rows, roles = _rows(table, columns, derive), columns.roles
        named = replace(
            options, source=roles.source, target=roles.target, weight=roles.weight or False,
            delimiter=table.delimiter, decimal=_decimal(table, roles, options),
        )  # fmt: skip
        return cls(
            named, roles, rows.schema, columns.directed, table.from_text, columns.notes,
            rows.nbytes / max(len(rows), 1), derive,
        )  # fmt: skip

    def joined(self, other: "Shape", name: str) -> "Shape":
        """The shape that suits the rows of both. `name` is that of the input."""
        options = replace(self.options, decimal=self.options.decimal or other.options.decimal)
        return replace(self, options=options, schema=_wider(self, other.schema, name))


class Block(NamedTuple):
    """Rows, the total of their counts or else inf, and the normal forms that ids are not in."""

    rows: Any
    count_total: float
    unlike: set[str]


def conform(table: Table, shape: Shape, negative: str | None) -> Block | Shape:
    """The checked rows of a block, or else the shape that they need."""
    origin, options = table.origin, shape.options
    if (decimal := _decimal(table, shape.roles, options)) != options.decimal:
        return replace(shape, options=replace(options, decimal=decimal))
    columns = edge_columns(table, options)
    total: float = len(columns.source)
    if columns.weight is not None:
        weight = CPU.put(columns.weight)
        validate(CPU, weight, facts := survey(CPU, weight), origin, negative)
        total = facts.total if facts.whole else math.inf
    if columns.directed != shape.declared and options.directed is None:
        raise InputError(
            f"{origin.name} does not record the same direction as the rows before it. Choose "
            "directed=True (--directed) or directed=False (--undirected)"
        )
    rows = _rows(table, columns, shape.derive)
    if set(rows.column_names) != set(shape.schema.names):
        raise InputError(f"{origin.name} has other columns than the first file")
    for end in (SOURCE, TARGET):
        if first_blank_label(rows[end]) is not None:
            raise origin.error(first_true(is_blank(rows[end])) or 0, f"the {end} is blank")
    if (schema := _wider(shape, rows.schema, origin.name)) != shape.schema:
        return replace(shape, schema=schema)

    cast, unlike = {}, set()
    for name, kind in zip(schema.names, schema.types, strict=True):
        column = rows[name]
        if table.from_text and name.startswith(CARRIED) and is_text(kind):
            column = table.columns[name.removeprefix(CARRIED)]  # as written, even if a number
        try:
            cast[name] = column.cast(kind, safe=name != WEIGHT)
        except pa.ArrowException as error:
            if not table.from_text:
                raise _disagreement(origin.name, error) from error
            names = (SOURCE, TARGET) if name in (SOURCE, TARGET) else (name,)
            as_text = {
                n: pa.large_string() if n in names else schema.field(n).type for n in schema.names
            }
            return replace(shape, schema=pa.schema(as_text))
    for end in (SOURCE, TARGET):
        if table.from_text and is_text(cast[end].type) and not _all(pc.string_is_ascii(cast[end])):
            forms = {form: pc.utf8_normalize(cast[end], form) for form in ("NFC", "NFD")}
            cast[end] = forms["NFC"] if shape.composed else cast[end]
            unlike |= {form for form, ids in forms.items() if not _all(pc.equal(ids, cast[end]))}
    return Block(pa.table(cast), total, unlike)


def _all(mask: Any) -> bool:
    return bool(pc.all(mask, min_count=0).as_py())


def _decimal(table: Table, roles: Roles, options: ReadOptions) -> str | None:
    column = table.columns.get(roles.weight or "")
    if options.decimal or not isinstance(column, pa.ChunkedArray):
        return options.decimal
    return forced_mark(decoded(column)) if is_text(decoded(column[:1]).type) else None


def _rows(table: Table, columns: EdgeColumns, derive: Derive | None) -> Any:
    named = {SOURCE: columns.source, TARGET: columns.target, **(derive(table) if derive else {})}
    named |= {} if columns.weight is None else {WEIGHT: columns.weight}
    named = {name: decoded(as_arrow(column)) for name, column in named.items()}
    kind = named[SOURCE].type
    if columns.nodes is not None or not (pa.types.is_integer(kind) or is_text(kind)):
        raise InputError(f"{table.origin.name}: only integer and text ids can be streamed")
    for name, carried in columns.attributes.items():
        column = decoded(as_arrow(carried))
        is_empty = table.from_text and is_text(column.type) and _all(is_blank(column))
        named[CARRIED + name] = pa.nulls(len(column)) if is_empty else column  # of no type yet
    return pa.table(named)


def _wider(shape: Shape, other: Any, input_name: str) -> Any:
    def wider(name: str) -> Any:
        kinds = [shape.schema.field(name).type, other.field(name).type]
        if pa.uint64() in kinds and all(map(pa.types.is_integer, kinds)):
            return pa.uint64()
        try:
            schemas = [pa.schema({name: kind}) for kind in kinds]
            return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
        except pa.ArrowException as error:
            if shape.from_text:
                return pa.large_string()
            raise _disagreement(input_name, error) from error

    return pa.schema({name: wider(name) for name in shape.schema.names})


def _disagreement(name: str, error: Exception) -> InputError:
    return InputError(f"{name} disagrees with other files on a column's type: {error}")
