"""Finding one value by its rank among more int64 keys than memory holds.

A pass counts the keys in ranges. Only ranges that could hold the answer are looked at again, and
sorted once they are small enough.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..backend import Array
from .runner import Runner, each

#: ``hit(low, high, first, last)``: whether a key from `low` to `high`, with a rank from `first` to
#: `last` counting from 1, could be what is sought. It must be exact if `low` equals `high`.
Hit = Callable[[Array, Array, Array, Array], Array]
BITS = 16
_STAGE = "Finding the cut"


class Found(NamedTuple):
    """A key, and the first and the last rank that have it."""

    key: int
    first: int
    last: int


@dataclass(frozen=True)
class Search:
    """Among the ``keys(item)`` of all `items`, of which `most` may be in memory at once."""

    runner: Runner
    items: Sequence[Any]
    keys: Callable[[Any], Array]
    most: int

    def find(
        self, hit: Hit, *, last: bool, low: int = -(2**63), high: int = 2**63 - 1, below: int = 0
    ) -> Found | None:
        """The first key that is a `hit`, or the `last`. `below` keys lie below `low`."""
        shift = max((high - low).bit_length() - BITS, 0)
        counts: Array = sum(self._over_groups(_count, low, high, shift))
        (used,) = np.nonzero(counts)
        counts, start = counts[used], np.uint64(low % 2**64)
        lows = (start + (used.astype(np.uint64) << np.uint64(shift))).view(np.int64)
        highs = np.minimum(lows + ((1 << shift) - 1), high)
        lasts = below + np.cumsum(counts)
        firsts = lasts - counts + 1
        suspects = np.flatnonzero(hit(lows, highs, firsts, lasts))[:: -1 if last else 1]
        while len(suspects):
            ends = np.minimum(suspects, suspects[0]), np.maximum(suspects, suspects[0])
            taken = max(int(np.count_nonzero(lasts[ends[1]] - firsts[ends[0]] < self.most)), 1)
            a, b = int(ends[0][taken - 1]), int(ends[1][taken - 1])
            bounds: Any = {"low": int(lows[a]), "high": int(highs[b]), "below": int(firsts[a]) - 1}
            closer = self._sorted if lasts[b] - firsts[a] < self.most or not shift else self.find
            if found := closer(hit, last=last, **bounds):
                return found
            suspects = suspects[taken:]
        return None

    def _sorted(self, hit: Hit, *, last: bool, low: int, high: int, below: int) -> Found | None:
        keys, counts = _tally(
            [pair for pairs in self._over_groups(_list, low, high) for pair in pairs]
        )
        lasts = below + np.cumsum(counts)
        if not len(hits := np.flatnonzero(hit(keys, keys, lasts - counts + 1, lasts))):
            return None
        i = hits[-1 if last else 0]
        return Found(int(keys[i]), int(lasts[i] - counts[i] + 1), int(lasts[i]))

    def _over_groups(self, task: Callable[..., Any], *arguments: int) -> Any:
        return self.runner.map(
            _STAGE, task, self.runner.groups(self.items, 2), self.keys, *arguments
        )


def _within(keys: Array, low: int, high: int) -> Array:
    return keys if high - low == 2**64 - 1 else keys[(keys >= low) & (keys <= high)]


def _count(
    items: Sequence[Any], keys: Callable[[Any], Array], low: int, high: int, shift: int
) -> Array:
    counts = np.zeros(2**BITS, dtype=np.int64)
    for some in each(_STAGE, items, keys):
        offsets = _within(some, low, high).view(np.uint64) - np.uint64(low % 2**64)
        offsets >>= np.uint64(shift)
        counts += np.bincount(offsets.view(np.int64), minlength=len(counts))
    return counts


def _list(items: Sequence[Any], keys: Callable[[Any], Array], low: int, high: int) -> list[Any]:
    return [np.unique_counts(_within(some, low, high)) for some in each(_STAGE, items, keys)]


def _tally(pairs: list[Any]) -> tuple[Array, Array]:
    keys, inverse = np.unique_inverse(np.concatenate([keys for keys, _ in pairs]))
    counts = np.zeros(len(keys), dtype=np.int64)
    np.add.at(counts, inverse, np.concatenate([counts for _, counts in pairs]))
    return keys, counts
