"""The CPU's loop for `Device.map_edges`.

A plain loop waits for a node's row and then for libm, edge after edge. This one works on tiles:
it gathers the rows of a few edges while prefetching later ones, runs the branch-free formula over
the tile as vector instructions, and calls the exact formula for the edges that are left.
"""

import functools
import math

import numpy as np

from .device import Formula
from .dialect import Array, Int, Kernel, first, inlined, kernel, prefetch

TILE = 128
TILE_ENDS = 2 * TILE
TARGETS = np.uint64(TILE)  # the row of a tile at which the targets' ends start
AHEAD = 64


def stack_table(rows: int, columns: int) -> Array:
    """An uninitialised column-major table of constant size. An intrinsic of the CPU alone."""
    return np.empty((rows, columns), order="F")


def load(array: Array, i: int) -> float:
    """``array.flat[i]``, without the cost of strides. An intrinsic of the CPU alone."""
    return array.flat[i]


@inlined
def _undecided(weight: float, ends: Array, i: Int, j: Int, constants: Array) -> float:
    return math.nan


@functools.cache
def tiled_kernel(formula: Formula, width: int) -> Kernel:
    """The loop for a formula, over a table of `width` columns."""
    fast, exact = formula.fast or _undecided, formula.exact or _undecided

    @kernel
    def map_tiles(
        start: int, stop: int, source: Array, target: Array, weight: Array,
        ends: Array, target_offset: int, constants: Array, out: Array,
    ) -> None:  # fmt: skip
        rows = stack_table(TILE_ENDS, width)
        values = stack_table(TILE, 1)  # unlike `out`, known not to overlap the constants
        for begin in range(first(start), stop, TILE):
            # Unsigned indices spare the loops Numba's handling of negative ones.
            base = np.uint64(begin)
            size = np.uint64(min(TILE, stop - begin))
            ahead = base + np.uint64(min(AHEAD, max(stop - begin - TILE, 0)))
            for t in range(size):
                for column in range(0, width, max(width - 1, 1)):  # a row may span two cache lines
                    prefetch(ends, source[ahead + t] * width + column)
                    prefetch(ends, (target[ahead + t] + target_offset) * width + column)
                i = source[base + t] * width
                j = (target[base + t] + target_offset) * width
                for column in range(width):
                    rows[t, column] = load(ends, i + column)
                    rows[t + TARGETS, column] = load(ends, j + column)
            left = False
            for t in range(size):
                values[t, 0] = fast(float(weight[base + t]), rows, t, t + TARGETS, constants)
                left |= math.isnan(values[t, 0])
            for t in range(size if left else np.uint64(0)):
                if math.isnan(values[t, 0]):
                    values[t, 0] = exact(float(weight[base + t]), rows, t, t + TARGETS, constants)
            for t in range(size):
                out[base + t] = values[t, 0]

    return map_tiles
