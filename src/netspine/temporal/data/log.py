"""Rows with times, cleaned but not yet combined: what events and spans consist of."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...backend import Array, Device
from ...errors import InputError
from ...graph.attributes import Attributes
from ...graph.labels import Labels, encode
from ...graph.report import Report
from ...graph.weights import survey, validate
from ...io.clock import Clock
from ...io.columns import EdgeColumns
from ...io.table import Origin
from ...io.times import Times
from ...progress import announce
from .pairs import Pairs, is_mirrored, number_pairs
from .record import Record
from .steps import Steps, Stretches


class Sightings(NamedTuple):
    """Nodes, as int32 codes, and when each was there."""

    node: Array
    when: Stretches


class Schedule(NamedTuple):
    """The steps and the presence of the snapshots that some rows came from."""

    steps: Steps
    present: Sightings
    record: Record


@dataclass(frozen=True, eq=False)
class Log:
    """Rows without loops or zero weights. Every pair has at least one.

    Attributes
    ----------
    weight
        An int64 or float64 array, or None if each row counts 1.
    idle
        The nodes of the rows that were left out, which still show when those nodes were there.
    kept
        A mask of the input's rows that are here, or None if all are.
    earlier
        Sentences on the conversions that made these rows, after any in their `schedule`.
    """

    device: Device
    labels: Labels
    directed: bool
    clock: Clock
    pairs: Pairs
    when: Stretches
    weight: Array | None
    attributes: Attributes
    idle: Sightings
    report: Report
    origin: Origin
    kept: Array | None = None
    schedule: Schedule | None = None
    earlier: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.pairs.edge)

    @property
    def n_edges(self) -> int:
        return len(self.pairs.source)

    def error(self, row: int, problem: str) -> InputError:
        """An error that names one of these rows as the input has it."""
        return self.origin.error(self.input_row(row), problem)

    def input_row(self, row: int) -> int:
        """Where one of these rows stands in the input."""
        return row if self.kept is None else int(self.device.xp.flatnonzero(self.kept)[row])

    def select(self, mask: Array) -> "Log":
        """The rows where `mask` is set."""
        device, kept = self.device, mask
        if self.kept is not None:
            kept = self.kept.copy()
            kept[self.kept] = mask
        source, target = device.compress(mask, *self.pairs.row_ends(device))
        return replace(
            self,
            pairs=number_pairs(device, source, target, len(self.labels), self.directed),
            when=_among(device, mask, self.when),
            weight=None if self.weight is None else device.compress(mask, self.weight)[0],
            attributes=self.attributes.select(device, mask),
            kept=kept,
        )

    def at_rows(self, rows: Array) -> "Log":
        """These rows, in this order and perhaps repeated. They must leave out no pair."""
        source, target, edge, flipped = self.pairs
        start, end, _ = self.when
        attributes = self.attributes
        if attributes.columns:
            own = rows if attributes.rows is None else attributes.rows[rows]
            attributes = replace(attributes, rows=own)
        return replace(
            self.derived("the converted rows"),
            pairs=Pairs(source, target, edge[rows], flipped[rows]),
            when=Stretches(start[rows], None if end is None else end[rows]),
            weight=None if self.weight is None else self.weight[rows],
            attributes=attributes,
        )

    def without(self, mask: Array) -> "Log":
        """The rows where `mask` is not set. The others become idle."""
        more = _sightings(self.device, mask, *self.pairs.row_ends(self.device), self.when)
        join = self.device.xp.concatenate
        (node, (start, end, _)), (known, (since, until, _)) = more, self.idle
        when = Stretches(join([since, start]), None if end is None else join([until, end]))
        return replace(self.select(~mask), idle=Sightings(join([known, node]), when))

    def derived(self, name: str) -> "Log":
        """This log, for rows that are no longer those of the input."""
        return replace(self, origin=Origin(f"{name} of {self.report.name}"), kept=None)

    def in_own_type(self, combined: Array, aggregate: str) -> Array:
        """Combined weights as int64, if they are counts or come from integers and are exact."""
        integers = self.weight is None or self.weight.dtype.kind == "i"
        whole = aggregate == "count" or (integers and aggregate in ("sum", "min", "max"))
        exact = whole and not bool((combined >= 2.0**53).any())
        return combined.astype(np.int64) if exact else combined

    def history(self) -> tuple[str, ...]:
        """What was done to the input to make these rows, for a methods paragraph."""
        before = [] if self.schedule is None else self.schedule.record.sentences()
        return (*before, *self.earlier)

    def noting(self, *notes: str) -> "Log":
        """This log with more lines in its report."""
        return replace(self, report=replace(self.report, notes=(*self.report.notes, *notes)))


def build_log(
    device: Device, columns: EdgeColumns, times: Times, directed: bool | None, mirrors: bool = True
) -> Log:
    """Encode the ids, check the weights, and leave out loops, zeros and any `mirrors`."""
    announce("Building the network")
    xp, n = device.xp, len(columns.source)
    labels, source, target = encode(device, columns)
    when = Stretches(device.put(times.start), None if times.end is None else device.put(times.end))
    live, weight = source != target, None
    n_proper = int(xp.count_nonzero(live))
    if columns.weight is not None:
        weight = device.put(columns.weight)
        validate(device, weight, survey(device, weight), columns.origin, None)
        live &= weight != 0
    idle = _sightings(device, ~live, source, target, when)
    attributes, n_live = Attributes(columns.attributes), int(xp.count_nonzero(live))
    if n_live < n:
        source, target = device.compress(live, source, target)
    directed = columns.directed if directed is None else directed
    pairs = number_pairs(device, source, target, len(labels), bool(directed))
    del source, target
    if n_live < n:
        when, attributes = _among(device, live, when), attributes.select(device, live)
        weight = None if weight is None else device.compress(live, weight)[0]
    origin = columns.origin
    counts = (n, n - n_proper, n_proper - n_live, 0, 0)
    report = Report(origin.name, origin.files, columns.roles, *counts, "sum", columns.notes)
    log = Log(
        device, labels, bool(directed), times.clock, pairs, when, weight, attributes, idle, report,
        origin, live if n_live < n else None,
    )  # fmt: skip
    return _settle_direction(log, chosen=directed is not None, mirrors=mirrors)


def _settle_direction(log: Log, *, chosen: bool, mirrors: bool) -> Log:
    """The rule of static networks, where a mirror must also have the same time."""
    pairs = log.pairs
    if not bool(pairs.flipped.any()):
        return log
    words = [column for column in (*log.when[:2], log.weight) if column is not None]
    if mirrors and is_mirrored(log.device, pairs, words):
        return replace(
            log.select(~pairs.flipped), report=replace(log.report, mirrored=len(log) // 2)
        )
    if chosen:
        return log
    row = int(pairs.flipped.argmax())
    edge = int(pairs.edge[row])
    a, b = (log.labels[int(end[edge])] for end in (pairs.target, pairs.source))
    earlier = log.input_row(int((pairs.edge == edge).argmax()))
    raise log.error(
        row,
        f"the pair {a!r}, {b!r} repeats {log.origin.locate(earlier)} in the other direction, and "
        "not every row has such a mirror of the same time and weight. Choose directed=True "
        "(--directed), or directed=False (--undirected) if the order means nothing, as in contacts",
    )


def _among(device: Device, mask: Array, when: Stretches) -> Stretches:
    (start,) = device.compress(mask, when.start)
    return Stretches(start, None if when.end is None else device.compress(mask, when.end)[0])


def _sightings(
    device: Device, mask: Array, source: Array, target: Array, when: Stretches
) -> Sightings:
    """Both nodes of the rows where `mask` is set."""
    rows, join = device.xp.flatnonzero(mask), device.xp.concatenate
    twice = join([rows, rows])
    node = join([source[rows], target[rows]])
    return Sightings(
        node, Stretches(when.start[twice], None if when.end is None else when.end[twice])
    )
