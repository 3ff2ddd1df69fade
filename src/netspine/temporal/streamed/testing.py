"""The static test: edge-steps are dealt by step, and their p-values are dealt back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ...backend import Array
from ...backend.cpu import CPU
from ...graph.labels import Labels
from ...graph.network import Network
from ...io.arrow import as_numpy
from ...streaming.budget import Budget
from ...streaming.partitions import table_of
from ...streaming.runner import Runner, each
from ...streaming.shuffle import Bucket, deal, discard, gather
from ...streaming.store import Place
from ..data.observations import Observations
from ..kalman.evidence import Evidence
from ..snapshots import Snapshots
from .layout import AT_SOURCE, AT_TARGET, Layout
from .merging import Observed

#: `row` is the edge-step's in its `partition`, and `ends` are those that are to be tested.
_SEEN = pa.schema(
    {"i": pa.int32(), "j": pa.int32(), "step": pa.int32(), "weight": pa.float64()}
    | {"partition": pa.uint16(), "row": pa.uint32(), "ends": pa.uint8()}
)
_SEEN_BYTES = 27
_DEALING, _TESTING = "Grouping by step", "Testing each step"


def run_tests(
    runner: Runner, partitions: list[Observed], evidence: Evidence, by_step: Array,
    ranks: Array | None, directed: bool, budget: Budget,
) -> list[Bucket]:  # fmt: skip
    """Each partition's p-values, for `read_scores`. `ranks` replace the nodes' codes, if given."""
    method, scoring = evidence.test
    splits = evidence.ends is not None and method.stacks(scoring.options)
    size = min(budget.rows(_SEEN_BYTES), int(by_step.sum()) // runner.width + 1)
    layout = Layout.of(by_step, size, splits=splits)
    groups = runner.groups(list(enumerate(partitions)), 2)
    dealt = runner.map(_DEALING, _deal_edge_steps, groups, layout, ranks, runner.scratch)
    buckets = gather(list(dealt), layout.n_buckets)
    # A test needs about twice the room that merging does.
    cause = f"the edges of a single {'node at a ' * splits}step, and their tests,"
    budget.check_partition(2 * max(bucket.n_bytes for bucket in buckets), cause)

    how = evidence, directed, runner.scratch
    tested = runner.map(_TESTING, _test_buckets, runner.groups(buckets, 2), *how)
    by_partition = gather(list(tested), len(partitions))
    discard(buckets)
    return by_partition


def read_scores(bucket: Bucket, partition: Observed, evidence: Evidence) -> list[Array]:
    """For each series of an edge, the scores of a partition's edge-steps in their order."""
    row, ends, *columns = map(as_numpy, bucket.read(_schema_of_values(evidence)).columns)
    log_p = [np.empty(partition.n_observations) for _ in columns]
    for ordered, column, end in zip(log_p, columns, (AT_SOURCE, AT_TARGET), strict=False):
        rows, values = CPU.compress(ends & end != 0, row, column)
        ordered[rows] = values
    return evidence.scores_of(log_p)


def _schema_of_values(evidence: Evidence) -> Any:
    names = ("pair",) if evidence.ends is None else ("source", "target")
    return pa.schema({"row": pa.uint32(), "ends": pa.uint8(), **dict.fromkeys(names, pa.float64())})


def _deal_edge_steps(
    group: Sequence[tuple[int, Observed]], layout: Layout, ranks: Array | None, scratch: Place
) -> dict[int, Bucket]:
    def tables() -> Iterator[tuple[Any, Array]]:
        for number, partition in each(_DEALING, group):
            (_, u, v, _, _), (edge, step, weight) = partition.edges(), partition.edge_steps()
            source, target = (end[edge] if ranks is None else ranks[end][edge] for end in (u, v))
            home = np.full(len(step), number, np.uint16), np.arange(len(step), dtype=np.uint32)
            for rows, bucket, ends in layout.place(source, target, step):
                columns = [*(own[rows] for own in (source, target, step, weight, *home)), ends]
                yield table_of(dict(zip(_SEEN.names, columns, strict=True))), bucket

    return deal(tables(), _SEEN, scratch)


def _test_buckets(
    buckets: Sequence[Bucket], evidence: Evidence, directed: bool, scratch: Place
) -> dict[int, Bucket]:
    filled = each(_TESTING, [bucket for bucket in buckets if bucket.files])
    tables = (_test(bucket, evidence, directed) for bucket in filled)
    return deal(tables, _schema_of_values(evidence), scratch)


def _test(bucket: Bucket, evidence: Evidence, directed: bool) -> tuple[Any, Array]:
    source, target, step, weight, partition, row, ends = map(as_numpy, bucket.read(_SEEN).columns)
    # A test sees one step at a time, so each edge-step may as well be an edge of its own. It needs
    # only the number of the labels.
    parts = evidence.snapshots._parts
    labels = Labels(np.broadcast_to(0, int(max(source.max(), target.max())) + 1))
    rest = parts.union._attributes, parts.union.report, parts.union._facts
    union = Network(CPU, source, target, weight, labels, directed, *rest)
    seen = Observations(np.arange(len(step) + 1), step, weight)
    snapshots = Snapshots(parts._replace(union=union, seen=seen))
    columns = [row, ends, *replace(evidence, snapshots=snapshots).log_pvalues()]
    return table_of(dict(zip(_schema_of_values(evidence).names, columns, strict=True))), partition
