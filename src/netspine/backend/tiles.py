"""The CPU's loop for `edge_map`.

A plain loop waits for a node's row and then for libm, edge after edge. This one works on tiles:
it gathers the rows of a few edges while prefetching later ones, runs the branch-free formula over
the tile as vector instructions, and calls the exact formula for the edges that are left.
"""

import functools
import math

import numpy as np

from .dialect import Array, Function, Kernel, first, index, inlined, kernel, prefetch

TILE = 128
TILE_ENDS = 2 * TILE
AHEAD = 32


def stack_table(rows: int, columns: int) -> Array:
    """An uninitialised column-major table of constant size. An intrinsic of the CPU alone."""
    return np.empty((rows, columns), order="F")


def load(array: Array, i: int) -> float:
    """``array.flat[i]``, without the cost of strides. An intrinsic of the CPU alone."""
    return array.flat[i]


@inlined
def _undecided(weight: float, ends: Array, i: int, j: int, constants: Array) -> float:
    return math.nan


@functools.cache
def tiled_kernel(fast: Function | None, exact: Function | None, width: int) -> Kernel:
    """The loop for these formulas."""
    fast, exact = fast or _undecided, exact or _undecided

    @kernel
    def map_tiles(
        start: int, stop: int, source: Array, target: Array, weight: Array,
        ends: Array, target_offset: int, constants: Array, out: Array,
    ) -> None:  # fmt: skip
        rows = stack_table(TILE_ENDS, width)
        for begin in range(first(start), stop, TILE):
            size = min(TILE, stop - begin)
            for t in range(size):
                later = index(min(begin + t + AHEAD, stop - 1))
                for column in range(0, width, max(width - 1, 1)):  # a row may span two cache lines
                    prefetch(ends, source[later] * width + column)
                    prefetch(ends, (target[later] + target_offset) * width + column)
                i = source[index(begin + t)] * width
                j = (target[index(begin + t)] + target_offset) * width
                for column in range(width):
                    rows[t, column] = load(ends, i + column)
                    rows[TILE + t, column] = load(ends, j + column)
            weights, values = weight[begin:], out[begin:]
            left = 0
            for t in range(size):
                value = fast(float(weights[t]), rows, t, TILE + t, constants)
                values[t] = value
                left += math.isnan(value)
            if left:
                for t in range(size):
                    if math.isnan(values[t]):
                        values[t] = exact(float(weights[t]), rows, t, TILE + t, constants)

    return map_tiles
