"""Each end's weights, side by side and in order."""

import numpy as np

from .dialect import Array, first, index, kernel, prefetch, scatter_add, stride
from .edge_map import Edges

AHEAD = 16


def sorted_weights(edges: Edges, n_ends: int) -> tuple[Array, Array]:
    """Offsets and values: ``values[offsets[i]:offsets[i + 1]]`` are end i's weights, ascending.

    The values are float32 where that loses nothing, and float64 otherwise.
    """
    device, source, target, weight, offset = edges
    xp, n = device.xp, len(weight)
    cursors = device.tables(n, n_ends, np.uint64)
    inexact = xp.zeros(1, dtype=np.bool_)
    device.scatter(_count, n, cursors, source, target, weight, offset, inexact)
    offsets = xp.zeros(n_ends + 1, dtype=np.int64)
    xp.cumsum(cursors.sum(axis=0).view(np.int64), out=offsets[1:])
    device.run(_counts_to_cursors, n_ends, offsets, cursors)
    values = xp.empty(2 * n, dtype=np.float64 if bool(inexact[0]) else np.float32)
    device.scatter(_place, n, cursors, source, target, weight, offset, values)
    del cursors
    device.sort_segments(values, offsets)
    return offsets, values


@kernel
def _count(
    start: int, stop: int, counts: Array, source: Array, target: Array, weight: Array,
    offset: int, inexact: Array,
) -> None:  # fmt: skip
    needs_float64 = False
    for e in range(first(start), stop, stride()):
        later = index(min(e + 2 * AHEAD, stop - 1))
        prefetch(counts, np.int64(source[later]))
        prefetch(counts, target[later] + offset)
        scatter_add(counts, np.int64(source[e]), np.uint64(1))
        scatter_add(counts, target[e] + offset, np.uint64(1))
        needs_float64 |= np.float64(np.float32(weight[e])) != float(weight[e])
    if needs_float64:
        inexact[0] = True


@kernel
def _counts_to_cursors(start: int, stop: int, offsets: Array, cursors: Array) -> None:
    for end in range(first(start), stop, stride()):
        place = np.uint64(offsets[end])
        for copy in range(len(cursors)):
            count = cursors[copy, end]
            cursors[copy, end] = place
            place += count


@kernel
def _place(
    start: int, stop: int, cursors: Array, source: Array, target: Array, weight: Array,
    offset: int, values: Array,
) -> None:  # fmt: skip
    for e in range(first(start), stop, stride()):
        later = index(min(e + 2 * AHEAD, stop - 1))
        prefetch(cursors, np.int64(source[later]))
        prefetch(cursors, target[later] + offset)
        soon = index(min(e + AHEAD, stop - 1))
        prefetch(values, np.int64(cursors[index(source[soon])]))
        prefetch(values, np.int64(cursors[index(target[soon] + offset)]))
        values[scatter_add(cursors, np.int64(source[e]), np.uint64(1))] = weight[e]
        values[scatter_add(cursors, target[e] + offset, np.uint64(1))] = weight[e]
