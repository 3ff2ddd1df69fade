"""The first pass: check the rows, and deal them so that each pair of nodes is in one bucket."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array
from ..backend.cpu import CPU
from ..errors import InputError
from ..graph.weights import survey, validate
from ..io.arrow import as_arrow, decoded, first_blank_label, first_true, is_blank, is_text
from ..io.columns import EdgeColumns, edge_columns
from ..io.roles import Roles
from ..io.table import ReadOptions, Table
from ..progress import announce
from .budget import Budget
from .ids import keys_of
from .runner import Runner, ahead
from .shuffle import MOST_BUCKETS, Bucket, bucket_of, deal, discard, gather
from .sources import Piece, Source
from .store import Place

#: The first columns of the rows. The user's follow, under their names with `CARRIED` before them.
SOURCE, TARGET, WEIGHT, CARRIED = "source", "target", "weight", "+"
#: From a block of the input to further columns of its rows.
Derive = Callable[[Table], dict[str, Array]]
_STAGE = "Reading"


@dataclass(frozen=True)
class Shape:
    """What the first rows say of all. `options` now name the columns."""

    options: ReadOptions
    roles: Roles
    schema: Any
    declared: bool | None
    from_text: bool
    notes: tuple[str, ...]
    row_bytes: float
    derive: Derive | None


@dataclass
class Tally:
    """The rows that were seen, the range of their integer ids, and whether all weights are whole.

    `wider` is a schema that some of them need.
    """

    rows: int = 0
    lowest: int = 0
    highest: int = -1
    whole: bool = True
    wider: Any = None
    buckets: dict[int, Bucket] = field(default_factory=dict)


class Dealt(NamedTuple):
    shape: Shape
    buckets: list[Bucket]
    tally: Tally


def deal_rows(
    runner: Runner, source: Source, options: ReadOptions, negative: str | None, budget: Budget,
    derive: Derive | None = None,
) -> Dealt:  # fmt: skip
    """Deal all rows. That starts again if later ones need wider types, or more buckets."""
    shapes = (runner.map(_STAGE, _first_look, [p], options, derive) for p in source.pieces)
    shape = _first_with_rows(next(found) for found in shapes)
    n_rows, resized = source.rows, False
    while True:
        most = budget.rows(shape.row_bytes)
        n_buckets = min(
            max(-(-n_rows // most), 1 if runner.is_local else 2 * runner.width), MOST_BUCKETS
        )
        plan = (shape, negative, n_buckets, int(most * shape.row_bytes) // 4, runner.scratch)
        tallies = list(runner.map(_STAGE, _deal_pieces, runner.groups(source.pieces, 2), *plan))
        buckets = gather([tally.buckets for tally in tallies], n_buckets)
        n_seen = sum(tally.rows for tally in tallies)
        if wider := [tally.wider for tally in tallies if tally.wider]:
            shape = replace(shape, schema=_widest(wider))
        elif not resized and n_seen and _oversized(buckets, n_seen, budget):
            n_rows, resized = n_seen, True
            shape = replace(shape, row_bytes=sum(bucket.n_bytes for bucket in buckets) / n_seen)
        else:
            budget.check_partition(max(b.n_bytes for b in buckets), "the rows of a single pair")
            ids = min(t.lowest for t in tallies), max(t.highest for t in tallies)
            return Dealt(shape, buckets, Tally(n_seen, *ids, all(t.whole for t in tallies)))
        discard(buckets)


def _first_with_rows(shapes: Iterator[Shape]) -> Shape:
    first = next(shapes)
    found = first if first.row_bytes else next((s for s in shapes if s.row_bytes), first)
    return replace(found, row_bytes=found.row_bytes or 24)


def _oversized(buckets: list[Bucket], n_rows: int, budget: Budget) -> bool:
    row_bytes = sum(bucket.n_bytes for bucket in buckets) / n_rows
    return n_rows / len(buckets) > max(1.5 * budget.rows(row_bytes), 10**5)


def _first_look(piece: Piece, options: ReadOptions, derive: Derive | None) -> Shape:
    table = next(piece.tables(options, 1 << 22))
    if table.nodes is not None:
        raise InputError(
            f"{table.origin.name} is a matrix or a graph; only edge lists can be streamed"
        )
    columns = edge_columns(table, options)
    rows, roles = _rows(columns, derive(table) if derive else {}), columns.roles
    named = replace(
        options, source=roles.source, target=roles.target, weight=roles.weight or False,
        delimiter=table.delimiter,
    )  # fmt: skip
    row_bytes = rows.nbytes / max(len(rows), 1)
    return Shape(
        named, roles, rows.schema, columns.directed, table.from_text, columns.notes, row_bytes,
        derive,
    )  # fmt: skip


def _deal_pieces(
    pieces: Sequence[Piece],
    shape: Shape,
    negative: str | None,
    n_buckets: int,
    n_bytes: int,
    scratch: Place,
) -> Tally:
    tally, expected = Tally(), max(sum(piece.rows for piece in pieces), 1)

    def batches() -> Iterator[tuple[Any, Array]]:
        for table in ahead(t for piece in pieces for t in piece.tables(shape.options, n_bytes)):
            announce(_STAGE, min(tally.rows / expected, 1.0))
            if not len(next(iter(table.columns.values()))):
                continue
            rows = _checked_rows(table, shape, negative, tally)
            if (schema := _widest([shape.schema, rows.schema])) != shape.schema:
                tally.wider = schema
                return
            rows = rows.cast(schema, safe=False)
            _count(tally, rows)
            keys = (keys_of(rows[end], from_text=shape.from_text) for end in (SOURCE, TARGET))
            yield rows, bucket_of(next(keys), next(keys), n_buckets)

    tally.buckets = deal(batches(), shape.schema, scratch)
    return tally


def _checked_rows(table: Table, shape: Shape, negative: str | None, tally: Tally) -> Any:
    columns, origin = edge_columns(table, shape.options), table.origin
    if columns.weight is not None:
        weight = CPU.put(columns.weight)
        validate(CPU, weight, facts := survey(CPU, weight), origin, negative)
        tally.whole &= facts.whole
    if columns.directed != shape.declared and shape.options.directed is None:
        raise InputError(
            f"{origin.name} does not record the same direction as the rows before it. Choose "
            "directed=True (--directed) or directed=False (--undirected)"
        )
    rows = _rows(columns, shape.derive(table) if shape.derive else {})
    if set(rows.column_names) != set(shape.schema.names):
        raise InputError(f"{origin.name} has other columns than the first file")
    for end in (SOURCE, TARGET):
        if first_blank_label(rows[end]) is not None:
            raise origin.error(first_true(is_blank(rows[end])) or 0, f"the {end} is blank")
    as_text = {
        name: table.columns[
            name.removeprefix(CARRIED)
        ]  # as written, though these look like numbers
        for name in shape.schema.names
        if table.from_text and name.startswith(CARRIED) and is_text(shape.schema.field(name).type)
    }
    return pa.table({name: as_text.get(name, rows[name]) for name in shape.schema.names})


def _rows(columns: EdgeColumns, derived: dict[str, Array]) -> Any:
    if columns.nodes is not None:
        raise InputError(f"{columns.origin.name}: only integer and text ids can be streamed")
    named = {SOURCE: columns.source, TARGET: columns.target, **derived}
    named |= {} if columns.weight is None else {WEIGHT: columns.weight}
    named |= {CARRIED + name: column for name, column in columns.attributes.items()}
    rows = pa.table({name: decoded(as_arrow(column)) for name, column in named.items()})
    if not (pa.types.is_integer(kind := rows[SOURCE].type) or is_text(kind)):
        raise InputError(
            f"{columns.origin.name}: only integer and text ids can be streamed, not {kind}"
        )
    return rows


def _widest(schemas: list[Any]) -> Any:
    def widest(name: str) -> Any:
        with contextlib.suppress(pa.ArrowException):
            own = [pa.schema([schema.field(name)]) for schema in schemas]
            kind = pa.unify_schemas(own, promote_options="permissive").field(0).type
            unsigned = {field.field(0).type == pa.uint64() for field in own}
            if len(unsigned) == 1 or kind == pa.uint64():  # no integer type holds both kinds
                return kind
        return pa.large_string()

    return pa.schema({name: widest(name) for name in schemas[0].names})


def _count(tally: Tally, rows: Any) -> None:
    tally.rows += len(rows)
    for ids in (rows[SOURCE], rows[TARGET]):
        if not is_text(ids.type):
            low, high = pc.min_max(ids).as_py().values()
            tally.lowest, tally.highest = min(tally.lowest, low), max(tally.highest, high)
