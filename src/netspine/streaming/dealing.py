"""The first pass: check the rows, and deal them so that each pair of nodes is in one bucket."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pyarrow.compute as pc

from ..backend import Array
from ..io.arrow import is_text
from ..io.table import ReadOptions
from ..progress import announce
from .budget import Budget
from .conforming import SOURCE, TARGET, Block, Derive, Shape, conform
from .ids import keys_of
from .runner import Runner, ahead
from .shuffle import MOST_BUCKETS, Bucket, bucket_of, deal, discard, gather
from .sources import Piece, Source
from .store import Place

_STAGE = "Reading"
_COMPOSED = "Accents in ids were spelled in two ways, and are written composed."


@dataclass
class Tally:
    """The rows that were seen, the range of their integer ids, and their total weight.

    That and `unlike` are as in `Block`, and `wider` is a shape that some of them need.
    """

    rows: int = 0
    lowest: int = 0
    highest: int = -1
    count_total: float = 0.0
    unlike: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    wider: Shape | None = None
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
            for other in wider:
                shape = shape.joined(other, source.name)
        elif len(set().union(*(tally.unlike for tally in tallies))) > 1:
            shape = replace(shape, composed=True, notes=(*shape.notes, _COMPOSED))
        elif not resized and n_seen and _oversized(buckets, n_seen, budget):
            n_rows, resized = n_seen, True
            shape = replace(shape, row_bytes=sum(bucket.n_bytes for bucket in buckets) / n_seen)
        else:
            budget.check_partition(max(b.n_bytes for b in buckets), "the rows of a single pair")
            notes = (*shape.notes, *(note for tally in tallies for note in tally.notes))
            shape = replace(shape, notes=tuple(dict.fromkeys(notes)))
            ids = min(t.lowest for t in tallies), max(t.highest for t in tallies)
            return Dealt(shape, buckets, Tally(n_seen, *ids, sum(t.count_total for t in tallies)))
        discard(buckets)


def _first_with_rows(shapes: Iterator[Shape]) -> Shape:
    first = next(shapes)
    found = first if first.row_bytes else next((s for s in shapes if s.row_bytes), first)
    return replace(found, row_bytes=found.row_bytes or 24)


def _oversized(buckets: list[Bucket], n_rows: int, budget: Budget) -> bool:
    row_bytes = sum(bucket.n_bytes for bucket in buckets) / n_rows
    return n_rows / len(buckets) > max(1.5 * budget.rows(row_bytes), 10**5)


def _first_look(piece: Piece, options: ReadOptions, derive: Derive | None) -> Shape:
    return Shape.of(next(piece.tables(options, 1 << 22)), options, derive)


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
            if isinstance(block := conform(table, shape, negative), Shape):
                tally.wider = block
                return
            _count(tally, block)
            if table.notes != shape.notes[: len(table.notes)]:
                tally.notes += [f"{table.origin.name}: {note}" for note in table.notes]
            rows = block.rows
            keys = (keys_of(rows[end], from_text=shape.from_text) for end in (SOURCE, TARGET))
            yield rows, bucket_of(next(keys), next(keys), n_buckets)

    tally.buckets = deal(batches(), shape.schema, scratch)
    return tally


def _count(tally: Tally, block: Block) -> None:
    rows = block.rows
    tally.rows += len(rows)
    tally.count_total += block.count_total
    tally.unlike |= block.unlike
    for ids in (rows[SOURCE], rows[TARGET]):
        if not is_text(ids.type):
            low, high = pc.min_max(ids).as_py().values()
            tally.lowest, tally.highest = min(tally.lowest, low), max(tally.highest, high)
