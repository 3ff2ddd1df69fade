"""The exact cut-offs of corrections and of `top`, for values that lie in partitions."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array
from ..io.arrow import as_numpy, is_text
from ..results.corrections import log_factors, log_level
from .dealing import SOURCE, TARGET
from .partitions import Partition
from .runner import Runner
from .search import Search

#: The column of the values that a correction applies to, if that is not "log_pvalue".
TESTED = "tested"
_INFINITY = int(np.float64(math.inf).view(np.int64))


def stored_values(partition: Partition) -> dict[str, Array]:
    assert partition.values is not None
    table = partition.values.read()
    return {name: as_numpy(table[name]) for name in table.column_names}


def corrected_level(
    runner: Runner, partitions: list[Partition], alpha: float, correction: str, m: int, most: int
) -> float:
    """The largest log p-value that passes a stepwise correction; NaN if none does."""
    level, steps_down = log_level(alpha), correction == "holm"

    def hit(low: Array, high: Array, first: Array, last: Array) -> Array:
        key, rank = (high, first) if steps_down else (low, last)
        passes = log_factors(np, rank.astype(np.float64), correction, m) + _value(key) <= level
        return passes != steps_down

    found = Search(runner, partitions, _tested_keys, most).find(hit, last=not steps_down)
    if found is None:
        return 0.0 if steps_down else math.nan
    return float(_value(np.array([found.key - steps_down]))[0])


@dataclass(frozen=True)
class Best:
    """The edges whose keys, compared one after another, are at most `bounds`.

    The keys are the value, the weight, and then the labels: text in `words` of eight bytes.
    """

    words: int
    bounds: tuple[int, ...] = ()

    @classmethod
    def find(
        cls, runner: Runner, partitions: list[Partition], count: int, longest: int, most: int
    ) -> "Best":
        """The `count` best edges, which are some but not all."""
        best = cls(max(-(-longest // 8), 1))
        while len(best.bounds) < 2 + 2 * best.words:
            search = Search(runner, partitions, best.next_keys, most)
            found = search.find(functools.partial(_has_rank, count), last=False)
            assert found
            best = cls(best.words, (*best.bounds, found.key))
            if found.last == count:
                break
            count -= found.first - 1
        return best

    def mask(self, partition: Partition) -> Array:
        mask, tied = self._split(partition)
        mask[tied] = True
        return mask

    def next_keys(self, partition: Partition) -> Array:
        """The first key without a bound, of the edges that are level with all bounds."""
        return self._keys(partition, len(self.bounds), self._split(partition)[1])

    def _split(self, partition: Partition) -> tuple[Array, Array]:
        better, tied = np.zeros(partition.n_edges, dtype=np.bool_), np.arange(partition.n_edges)
        for depth, bound in enumerate(self.bounds):
            keys = self._keys(partition, depth, tied)
            better[tied[keys < bound]] = True
            tied = tied[keys == bound]
        return better, tied

    def _keys(self, partition: Partition, depth: int, rows: Array) -> Array:
        if not len(rows):
            return rows
        if depth == 0:
            values = stored_values(partition)
            cost = values["log_pvalue"] if "log_pvalue" in values else -values["score"]
            return _key(np.nan_to_num(cost[rows], nan=math.inf, posinf=math.inf, neginf=-math.inf))
        edges = partition.edges()
        if depth == 1:
            return _key(-edges.weight[rows].astype(np.float64))
        columns = partition.columns(edges, rows)
        ends = columns[SOURCE], columns[TARGET]
        if not edges.target_offset:
            ends = pc.min_element_wise(*ends), pc.max_element_wise(*ends)
        which, word = divmod(depth - 2, self.words)
        return _label_keys(ends[which], word)


def _has_rank(rank: int, low: Array, high: Array, first: Array, last: Array) -> Array:
    return (first <= rank) & (rank <= last)


def _tested_keys(partition: Partition) -> Array:
    values = stored_values(partition)
    return _key(values.get(TESTED, values["log_pvalue"]))


def _key(values: Array) -> Array:
    """Integers that sort as the floats do."""
    bits = (values + 0.0).view(np.int64)  # without the sign of zero
    return bits ^ ((bits >> 63) & (2**63 - 1))


def _value(keys: Array) -> Array:
    """The inverse of `_key`."""
    keys = np.clip(keys, -_INFINITY - 1, _INFINITY)
    return (keys ^ ((keys >> 63) & (2**63 - 1))).view(np.float64)


def _label_keys(labels: Any, word: int) -> Array:
    if is_text(labels.type):
        part = pc.binary_slice(labels.cast(pa.large_binary()), 8 * word, 8 * word + 8)
        unsigned = np.array(part.to_numpy(), dtype="S8").view(">u8").astype(np.uint64)
    elif labels.type == pa.uint64():
        unsigned = as_numpy(labels)
    else:
        return as_numpy(labels).astype(np.int64)
    return (unsigned ^ np.uint64(2**63)).view(np.int64)
