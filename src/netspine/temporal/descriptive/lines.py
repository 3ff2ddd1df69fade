"""A least-squares line through each edge's weights at its eligible steps, 0 where it is absent.

The absent steps are never listed. Their part of each sum comes from whole runs of eligible steps.
"""

import math
from typing import NamedTuple

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import (
    Int,
    accumulate,
    first,
    from_bits,
    index,
    inlined,
    kernel,
    stride,
    to_bits,
)
from ..core.eligibility import eligible_runs
from ..snapshots import Snapshots

_EXPONENT = 0x7FF << 52
_TINY = 2.0**-1022


class Lines(NamedTuple):
    """For each edge. `explained` and `unexplained` are shares of the variance, or empty."""

    n_eligible: Array
    mean: Array
    sd: Array
    slope: Array
    explained: Array
    unexplained: Array


def fit_lines(snapshots: Snapshots, axis: Array | None = None, *, shares: bool = False) -> Lines:
    """The lines against the ascending float64 `axis`, by default the steps' numbers."""
    device, xp, n = snapshots._device, snapshots._device.xp, snapshots.n_edges
    tree = xp.empty((0, 2), dtype=np.float64) if axis is None else _tree_of_sums(device, axis)
    axis = xp.arange(snapshots.n_steps, dtype=np.float64) if axis is None else axis
    sizes = [n] * 3 + [n if shares else 0] * 2
    lines = Lines(xp.empty(n, dtype=np.int64), *(xp.empty(size, np.float64) for size in sizes))
    totals = snapshots.union.weight.astype(np.float64, copy=False)
    seen = snapshots.offsets, snapshots.step, snapshots.weight, totals
    for runs in eligible_runs(snapshots):
        cost = 4 + snapshots.n_observations / n + len(runs.begin) / len(runs.edges)
        device.run(_fit, len(runs.edges), *runs, *seen, axis, tree, *lines, cost=cost)
    return lines


def _tree_of_sums(device: Device, axis: Array) -> Array:
    """A binary heap of ranges of steps: the sums of x and x², with x from each range's start.

    Differences of running sums would lose every digit for a short run late in a long record.
    """
    xp, size = device.xp, 1 << (len(axis) - 1).bit_length()
    axis = axis[xp.minimum(xp.arange(size), len(axis) - 1)]
    tree = xp.zeros((2 * size, 2), dtype=np.float64)
    for level in range(size.bit_length() - 1):
        half, n = 1 << level, size >> (level + 1)
        left, right = tree[2 * n : 4 * n : 2], tree[2 * n + 1 : 4 * n : 2]
        shift = axis[half :: 2 * half] - axis[:: 2 * half]
        total, squares = _shifted(right[:, 0], right[:, 1], float(half), shift)
        tree[n : 2 * n, 0], tree[n : 2 * n, 1] = left[:, 0] + total, left[:, 1] + squares
    return tree


@inlined
def _shifted(total: float, squares: float, n: float, shift: float) -> tuple[float, float]:
    """The sums of `n` values and of their squares, once `shift` is added to each."""
    return total + n * shift, squares + shift * (2.0 * total + n * shift)


@inlined
def _run_sums(axis: Array, tree: Array, begin: Int, end: Int, origin: float) -> tuple[float, float]:
    """The sums of x and x² over the steps ``[begin, end)``, with x counted from `origin`."""
    if len(tree) == 0:
        n = float(end - begin)
        pairs = 0.5 * n * (n - 1.0)
        return _shifted(pairs, pairs * (2.0 * n - 1.0) / 3.0, n, float(begin) - origin)
    total, squares = 0.0, 0.0
    at, level = np.int64(begin), np.int64(0)
    while at < end:
        while (at >> level) & 1 == 0 and at + (np.int64(2) << level) <= end:
            level += 1
        while at + (np.int64(1) << level) > end:
            level -= 1
        node, size = (np.int64(len(tree)) // 2 + at) >> level, np.int64(1) << level
        more, more_squares = _shifted(tree[node, 0], tree[node, 1], float(size), axis[at] - origin)
        total += more
        squares += more_squares
        at += size
    return total, squares


@kernel
def _fit(
    start: int, stop: int, edges: Array, spells: Array, begin: Array, end: Array, offsets: Array,
    step: Array, weight: Array, totals: Array, axis: Array, tree: Array, n_eligible: Array,
    means: Array, sds: Array, slopes: Array, explained: Array, unexplained: Array,
) -> None:  # fmt: skip
    for k in range(first(start), stop, stride()):
        e = edges[k]
        low, high = offsets[e], offsets[e + 1]
        origin = axis[begin[spells[k]]]
        n, sum_x, sum_xx = 0.0, 0.0, 0.0
        for r in range(spells[k], spells[k + 1]):
            more, more_squares = _run_sums(axis, tree, begin[r], end[r], origin)
            n += float(end[r] - begin[r])
            sum_x += more
            sum_xx += more_squares
        absent = n - float(high - low)
        s_xx = sum_xx - sum_x * sum_x / n

        # In a unit that is a power of two, no square overflows and nothing is rounded.
        unit = from_bits(to_bits(max(totals[e], _TINY)) & _EXPONENT)
        scale = 1.0 / unit
        # Without zeros, weights count from the first, so that constant ones give exactly 0.
        base = weight[low] * scale if absent == 0.0 else 0.0
        centre = 0.0 if absent == 0.0 else totals[e] * scale / n
        sum_w, sum_ww, s_xw = -absent * centre, absent * centre * centre, 0.0
        for i in range(low, high):
            w = weight[index(i)] * scale - base
            x = float(step[index(i)]) if len(tree) == 0 else axis[index(step[index(i)])]
            sum_w = accumulate(sum_w, w - centre)
            sum_ww = accumulate(sum_ww, (w - centre) * (w - centre))
            s_xw = accumulate(s_xw, ((x - origin) * n - sum_x) * w)
        mean = centre + sum_w / n if absent == 0.0 else centre
        s_ww = max(sum_ww - sum_w * (mean - centre), 0.0)
        slope = s_xw / (n * s_xx) if s_xx > 0.0 else math.nan
        n_eligible[e] = np.int64(n)
        means[e] = (base + mean) * unit
        sds[e] = math.sqrt(s_ww / n) * unit
        slopes[e] = slope * unit
        if len(explained) > 0:
            fitted = slope * slope * s_xx
            misfit, at_absent = 0.0, n * mean * mean + fitted
            for i in range(low, high):
                line = mean + slope * (axis[step[i]] - origin - sum_x / n)
                residual = weight[i] * scale - base - line
                misfit += residual * residual
                at_absent -= line * line
            misfit += max(at_absent, 0.0) if absent > 0.0 else 0.0
            explained[e] = fitted / (fitted + misfit) if s_ww > 0.0 else 0.0
            unexplained[e] = misfit / (fitted + misfit) if s_ww > 0.0 else 1.0
