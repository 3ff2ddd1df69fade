"""The network as partitions on disk: each bucket's rows, encoded and merged as in memory."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..backend import Array
from ..backend.cpu import CPU
from ..backend.device import Edges
from ..backend.factorize import MAX_CODES
from ..engine.suitability import check_weights
from ..errors import InputError
from ..graph.build import build_encoded
from ..graph.labels import Labels
from ..graph.report import Report
from ..graph.weights import WeightFacts
from ..io.arrow import as_arrow, as_numpy, from_numpy, is_text, take
from ..io.columns import EdgeColumns
from ..io.table import Origin
from ..results.provenance import Scoring
from .budget import Budget
from .conforming import CARRIED, SOURCE, TARGET, WEIGHT, Shape
from .dealing import Dealt
from .ids import DICTIONARY_BYTES, Dictionary, Identity, distinct, keys_of
from .runner import Runner, each
from .shuffle import Bucket, discard
from .sources import Source
from .store import Place

_NAMING = "Numbering the nodes"


@dataclass(frozen=True)
class Partition:
    """Some edges: a file of their codes and weights, and perhaps one of their other columns."""

    coded: Place
    others: Place | None
    n_edges: int
    target_offset: int
    id_type: Any
    values: Place | None = None

    def edges(self) -> Edges:
        source, target, weight = map(as_numpy, self.coded.read().columns)
        return Edges(CPU, source, target, weight, self.target_offset)

    def columns(self, edges: Edges, rows: Array) -> dict[str, Any]:
        """The source, the target and the user's columns of some `rows`."""
        others = self.others.read() if self.others else pa.table({})
        columns = {name: take(others[name], rows) for name in others.column_names}
        if SOURCE in columns:
            return columns
        ends = (as_arrow(end[rows]).cast(self.id_type) for end in (edges.source, edges.target))
        return dict(zip((SOURCE, TARGET), ends, strict=True)) | columns


class Merged(NamedTuple):
    """A partition, with what became of its rows. `some` is one of its weights."""

    partition: Partition
    report: Report
    facts: WeightFacts
    some: float
    is_real: bool


class Partitioned(NamedTuple):
    """All partitions that have edges, or else an empty one. Codes are below `n_codes`."""

    partitions: list[Partition]
    n_codes: int
    directed: bool
    report: Report
    facts: WeightFacts
    is_real: bool


class _Rules(NamedTuple):
    shape: Shape
    origin: Origin
    duplicates: str
    scoring: Scoring
    scratch: Place


def partition(
    runner: Runner, source: Source, dealt: Dealt, scoring: Scoring, duplicates: str, budget: Budget,
    node_bytes: int,
) -> Partitioned:  # fmt: skip
    """Merge the buckets, and remove them. A node's tables will take `node_bytes`."""
    codes = number_nodes(runner, dealt, budget, node_bytes)
    rules = _Rules(dealt.shape, origin_of(source), duplicates, scoring, runner.scratch)
    return whole_of(merge_buckets(runner, dealt, _merge, codes, rules), source, dealt, len(codes))


def origin_of(source: Source) -> Origin:
    """For rows that have been dealt, and so have lost their places."""
    files = tuple(Path(file.path) for file in source.files if file.is_local)
    return Origin(source.name, files, _some_row)


def merge_buckets(
    runner: Runner, dealt: Dealt, merge: Callable[..., Merged], *shared: Any
) -> list[Merged]:
    """``merge(bucket, *shared, mirrors)`` of each bucket, which is then removed."""
    merged = list(runner.map("Merging", merge, dealt.buckets, *shared, True))
    # Mirrors count once only if every row has one, in every bucket.
    if any(m.partition.n_edges and not m.report.mirrored for m in merged):
        again = [i for i, m in enumerate(merged) if m.report.mirrored]
        buckets = [dealt.buckets[i] for i in again]
        anews = runner.map("Merging", merge, buckets, *shared, False)
        for i, anew in zip(again, anews, strict=True):
            merged[i] = anew
    discard(dealt.buckets)
    return merged


def whole_of(merged: list[Merged], source: Source, dealt: Dealt, n_codes: int) -> Partitioned:
    names = ("rows", "self_loops", "zero_weights", "mirrored", "merged")
    counts: Any = {name: sum(getattr(m.report, name) for m in merged) for name in names}
    report = replace(
        merged[0].report,
        notes=tuple(dict.fromkeys(itertools.chain(*(m.report.notes for m in merged)))),
        **counts,
    )
    merged = [m for m in merged if m.partition.n_edges] or merged[:1]
    facts = WeightFacts(
        sum_of([m.facts.total for m in merged]),
        all(m.facts.positive for m in merged),
        all(m.facts.whole for m in merged),
        all(m.facts.equal and m.some == merged[0].some for m in merged),
    )
    if not math.isfinite(facts.total):
        raise InputError(f"{source.name}: the total weight exceeds 1.8e308; use a larger unit")
    return Partitioned(
        [m.partition for m in merged], n_codes, is_directed(dealt.shape), report, facts,
        any(m.is_real for m in merged),
    )  # fmt: skip


def sum_of(terms: list[float]) -> float:
    return math.fsum(terms) if math.isfinite(sum(terms)) else math.inf


def is_directed(shape: Shape) -> bool:
    return bool(shape.declared if shape.options.directed is None else shape.options.directed)


def number_nodes(
    runner: Runner, dealt: Dealt, budget: Budget, node_bytes: int
) -> Dictionary | Identity:
    """The ids themselves if they are small integers, and else a dictionary of their keys."""
    shape, tally = dealt.shape, dealt.tally
    text = is_text(shape.schema.field(SOURCE).type)
    room = min(budget.for_nodes // node_bytes, MAX_CODES, 4 * tally.rows + 1024)
    if not text and tally.lowest >= 0 and tally.highest < room:
        return Identity(tally.highest + 1)

    def keys(seed: int) -> Array:
        groups = runner.groups(dealt.buckets)
        return distinct(runner.map(_NAMING, _distinct_keys, groups, shape, seed, budget), budget)

    # Two ids with one hash would pass for one node. Another hash would not join the same two.
    seed, rival = 0, len(keys(-1)) if text else 0
    while len(found := keys(seed)) < rival:
        seed += 1
    if len(found) > MAX_CODES:
        raise InputError(f"there are too many nodes; the limit is {MAX_CODES:,}")
    budget.check_nodes(len(found) * max(node_bytes, DICTIONARY_BYTES), f"{len(found):,}")
    return Dictionary.of(found, shape.from_text, seed)


def _distinct_keys(buckets: Sequence[Bucket], shape: Shape, seed: int, budget: Budget) -> Array:
    def batches() -> Iterator[Array]:
        for bucket in each(_NAMING, buckets):
            rows = bucket.read(shape.schema)
            for end in (SOURCE, TARGET):
                yield keys_of(rows[end], from_text=shape.from_text, seed=seed)

    return distinct(batches(), budget)


def _merge(bucket: Bucket, codes: Dictionary | Identity, rules: _Rules, mirrors: bool) -> Merged:
    shape, rows = rules.shape, bucket.read(rules.shape.schema)
    source, target = codes.codes(rows[SOURCE]), codes.codes(rows[TARGET])
    carried = {name: rows[name] for name in rows.column_names if name.startswith(CARRIED)}
    labelled = isinstance(codes, Dictionary)
    columns = EdgeColumns(
        source, target, as_numpy(rows[WEIGHT]) if WEIGHT in rows.column_names else None, carried,
        None, shape.declared, shape.roles, rules.origin, shape.notes, shape.from_text,
    )  # fmt: skip
    labels = _Lookup(range(len(codes)), ends=((source, rows[SOURCE]), (target, rows[TARGET])))
    net, live = build_encoded(
        CPU, columns, labels, [source, target], directed=shape.options.directed,
        duplicates=rules.duplicates, negative="keep", mirrors=mirrors,
    )  # fmt: skip
    check_weights(net, rules.scoring)
    others = net._attributes.export()
    if labelled:
        others = {end: rows[end].filter(from_numpy(live)) for end in (SOURCE, TARGET)} | others
    coded = {"i": net.source, "j": net.target, WEIGHT: net.weight}
    own = Partition(
        rules.scratch.fresh("edges").write(table_of(coded)),
        rules.scratch.fresh("others").write(table_of(others)) if others else None,
        net.n_edges,
        net._edges.target_offset,
        rows[SOURCE].type,
    )
    some = float(net.weight[0]) if net.n_edges else 0.0
    return Merged(own, net.report, net._facts, some, net.weight.dtype == np.float64)


def table_of(columns: dict[str, Any]) -> Any:
    return pa.Table.from_arrays([as_arrow(column) for column in columns.values()], list(columns))


@dataclass(frozen=True, eq=False)
class _Lookup(Labels):
    """Finds a label, for a message, among the codes and ids of a bucket's `ends`."""

    ends: tuple[tuple[Array, Any], ...] = ()

    def __getitem__(self, code: int) -> Any:
        found = ((ids, np.flatnonzero(codes == code)) for codes, ids in self.ends)
        return next(ids[int(rows[0])].as_py() for ids, rows in found if len(rows))


def _some_row(row: int) -> str:
    return "a row"
