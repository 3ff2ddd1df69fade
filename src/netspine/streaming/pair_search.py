"""Finding the nth of more pairs of labels than memory holds, by closing in on it from samples."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array
from ..io.arrow import as_numpy, from_numpy
from .runner import Runner

#: Two Arrow scalars.
Pair: TypeAlias = tuple[Any, Any]
#: From an item to its distinct pairs, as a table with the columns "a" and "b".
Pairs: TypeAlias = Callable[[Any], Any]
_STAGE = "Breaking ties"


def nth_pair(
    runner: Runner, items: Sequence[Any], pairs: Pairs, rank: int, n: int, most: int
) -> Pair:
    """The pair of this `rank`, counting from 1, among the `n` of all `items`."""
    bounds: list[Pair | None] = [None, None]  # it is above the first, and at most the second
    while True:
        stride = -(-n // max(most // 4, 8))
        sample = pa.concat_tables(runner.map(_STAGE, _sample, items, pairs, *bounds, stride))
        sample = sample.sort_by([("a", "ascending"), ("b", "ascending")])
        if stride == 1:
            return sample["a"][rank - 1], sample["b"][rank - 1]
        place, margin = len(sample) * rank // n, 2 * math.isqrt(len(sample))
        places = max(place - margin, 0), min(place + margin, len(sample) - 1)
        pivots = [(sample["a"][i], sample["b"][i]) for i in places]
        counts: Array = sum(runner.map(_STAGE, _count, items, pairs, *bounds, pivots))
        edges, ranks = [bounds[0], *pivots, bounds[1]], [0, *map(int, counts), n]
        part = int(np.searchsorted(ranks, rank)) - 1
        bounds, rank, n = edges[part : part + 2], rank - ranks[part], ranks[part + 1] - ranks[part]


def up_to(table: Any, pair: Pair) -> Array:
    """The mask of the rows that are at most `pair`."""
    level = pc.and_(pc.equal(table["a"], pair[0]), pc.less_equal(table["b"], pair[1]))
    return as_numpy(pc.or_(pc.less(table["a"], pair[0]), level))


def _between(table: Any, low: Pair | None, high: Pair | None) -> Any:
    if low is not None:
        table = table.filter(from_numpy(~up_to(table, low)))
    return table if high is None else table.filter(from_numpy(up_to(table, high)))


def _sample(item: Any, pairs: Pairs, low: Pair | None, high: Pair | None, stride: int) -> Any:
    table = _between(pairs(item), low, high)
    return table.take(from_numpy(np.arange(0, len(table), stride)))


def _count(
    item: Any, pairs: Pairs, low: Pair | None, high: Pair | None, pivots: list[Pair]
) -> Array:
    table = _between(pairs(item), low, high)
    return np.array([np.count_nonzero(up_to(table, pivot)) for pivot in pivots])
