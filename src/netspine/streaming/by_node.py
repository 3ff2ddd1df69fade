"""Scoring with a method that needs all of a node's edges at once.

Each edge's two ends are dealt by node, scored there, and dealt back to their partitions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ..backend import Array
from ..backend.cpu import CPU
from ..backend.device import Edges
from ..backend.dialect import first, kernel, stride
from ..engine.model import charge_for_ends, choose_end, rule_code
from ..io.arrow import as_numpy
from .budget import Budget
from .partitions import Partition, table_of
from .runner import Runner, each
from .shuffle import MOST_BUCKETS, Bucket, deal, discard, gather
from .store import Place

#: `place` is the partition's number, and then twice the edge's row there, plus 1 for a target.
_ENDS = pa.schema({"end": pa.int32(), "weight": pa.float64(), "place": pa.int64()})
_VALUES = pa.schema({"slot": pa.uint32(), "log_p": pa.float64(), "others": pa.bool_()})
_DEALING, _SCORING = "Grouping by node", "Scoring"


def score_by_node(
    runner: Runner, partitions: list[Partition], model: Any, budget: Budget
) -> list[Partition]:
    """The partitions, with their values."""
    n_ends = 2 * sum(partition.n_edges for partition in partitions)
    n_buckets = min(max(-(-n_ends // budget.rows(24)), 2 * runner.width), MOST_BUCKETS)
    groups = runner.groups(list(enumerate(partitions)), 2)
    by_node = gather(
        list(runner.map(_DEALING, _deal_ends, groups, n_buckets, runner.scratch)), n_buckets
    )
    budget.check_partition(max(bucket.n_bytes for bucket in by_node), "the edges of a single node")
    scored = runner.map(_SCORING, _score_ends, runner.groups(by_node, 2), model, runner.scratch)
    by_edge = gather(list(scored), len(partitions))
    discard(by_node)
    items = list(zip(partitions, by_edge, strict=True))
    done = list(
        runner.map("Joining ends", _join_ends, items, rule_code(model.ends), runner.scratch)
    )
    discard(by_edge)
    return done


def _deal_ends(
    group: Sequence[tuple[int, Partition]], n_buckets: int, scratch: Place
) -> dict[int, Bucket]:
    def batches() -> Iterator[tuple[Any, Array]]:
        for number, partition in each(_DEALING, group):
            _, source, target, weight, offset = partition.edges()
            place = (number << 32) + 2 * np.arange(len(weight))
            for side, end in enumerate((source.astype(np.int64), target + np.int64(offset))):
                local, bucket = np.divmod(end, n_buckets)
                columns = [local.astype(np.int32), weight.astype(np.float64), place + side]
                yield (
                    table_of(dict(zip(_ENDS.names, columns, strict=True))),
                    bucket.astype(np.uint16),
                )

    return deal(batches(), _ENDS, scratch)


def _score_ends(buckets: Sequence[Bucket], model: Any, scratch: Place) -> dict[int, Bucket]:
    def batches() -> Iterator[tuple[Any, Array]]:
        for bucket in each(_SCORING, [bucket for bucket in buckets if bucket.files]):
            end, weight, place = map(as_numpy, bucket.read(_ENDS).columns)
            # Each end points at a copy of its own node, and is scored as a source.
            n = int(end.max()) + 1
            alone = replace(model, n_ends=2 * n, ends="source")
            log_p = alone.score(Edges(CPU, end, end, weight, n))["log_pvalue"]
            columns = [place.astype(np.uint32), log_p, np.bincount(end)[end] > 1]
            yield (
                table_of(dict(zip(_VALUES.names, columns, strict=True))),
                (place >> 32).astype(np.uint16),
            )

    return deal(batches(), _VALUES, scratch)


def _join_ends(item: tuple[Partition, Bucket], rule: int, scratch: Place) -> Partition:
    partition, bucket = item
    slot, *columns = map(as_numpy, bucket.read(_VALUES).columns)
    log_p, others = (np.empty_like(column) for column in columns)
    log_p[slot], others[slot] = columns
    out = np.empty(partition.n_edges)
    CPU.run(_join, len(out), log_p, others, rule, out)
    return replace(partition, values=scratch.fresh("values").write(table_of({"log_pvalue": out})))


@kernel
def _join(start: int, stop: int, log_p: Array, others: Array, rule: int, out: Array) -> None:
    for e in range(first(start), stop, stride()):
        chosen = choose_end(rule, log_p[2 * e], log_p[2 * e + 1])
        out[e] = charge_for_ends(rule, chosen, 1.0 + others[2 * e], 1.0 + others[2 * e + 1])
