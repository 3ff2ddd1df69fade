"""Sums over all pairs of nodes of a function of ``p = a_i a_j``, without visiting them all.

Where p is small the function is a power series, whose terms factor into a power of a_i and a sum
of powers of a_j. Only the pairs with a large p are visited, and in a model that fits there are
about as few of those as there are edges.
"""

import math

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import Int, first, index, inlined, kernel, stride

#: The functions: p / (1 - p) and its derivative in log p, both 0 from p = 1 on; and whether p >= 1.
ODDS, CURVATURE, CERTAIN = range(3)
#: The series serves up to this p.
SMALL = 0.25
#: Nodes are taken in pieces of this size, by ascending activity.
PIECE = 64


class PairSums:
    """``sums(kind, v)[i]`` is the sum over j other than i of ``f(a_i a_j) v_j``.

    Nodes with the same activity and the same v get the same bits.
    """

    def __init__(self, device: Device, activity: Array) -> None:
        xp, n = device.xp, len(activity)
        self.device, self.order = device, xp.argsort(activity, kind="stable")
        self.ascending = a = activity[self.order]
        self.twin = xp.searchsorted(a, a)
        tops = a[xp.minimum(xp.arange(PIECE, n + PIECE, PIECE), n) - 1]
        self.reach = xp.searchsorted(tops, SMALL / a, side="right")
        self.shape = len(tops) + 1, _n_terms(min(float(a[-1]) ** 2, SMALL))

    def __call__(self, kind: int, v: Array) -> Array:
        device, a, v = self.device, self.ascending, v[self.order]
        powers, sums = device.xp.zeros(self.shape, dtype=np.float64), device.xp.empty_like(v)
        if kind != CERTAIN:
            device.run(_sum_powers, len(powers) - 1, a, v, powers, cost=PIECE * self.shape[1])
            device.run(_accumulate, self.shape[1], kind, powers)
        given = kind, a, v, powers, self.reach, self.twin, self.order, self.shape[1]
        device.run(_sum_pairs, len(a), *given, sums, cost=self.shape[1])
        return sums


def _n_terms(p: float) -> int:
    return math.ceil(math.log(1e-17) / math.log(p))


@inlined
def term(kind: Int, p: float) -> float:
    """The function `kind` at `p`."""
    if kind == CERTAIN or p >= 1.0:
        return 1.0 if kind == CERTAIN and p >= 1.0 else 0.0
    return p / (1.0 - p) if kind == ODDS else p / ((1.0 - p) * (1.0 - p))


@kernel
def _sum_powers(start: int, stop: int, a: Array, v: Array, powers: Array) -> None:
    for piece in range(first(start), stop, stride()):
        for j in range(piece * PIECE, min((piece + 1) * PIECE, len(a))):
            power = v[j]
            for r in range(powers.shape[1]):
                power *= a[j]
                powers[piece + 1, r] += power


@kernel
def _accumulate(start: int, stop: int, kind: int, powers: Array) -> None:
    """Row k becomes the series' coefficients for the first k pieces."""
    for r in range(first(start), stop, stride()):
        total = 0.0
        for piece in range(len(powers)):
            total += powers[piece, r]
            powers[piece, r] = total * float(r + 1) if kind == CURVATURE else total


@kernel
def _sum_pairs(
    start: int, stop: int, kind: int, a: Array, v: Array, powers: Array, reach: Array, twin: Array,
    order: Array, n_terms: int, sums: Array,
) -> None:  # fmt: skip
    for i in range(first(start), stop, stride()):
        direct = reach[i] * PIECE
        total = 0.0
        for r in range(n_terms):
            total = (total + powers[reach[i], n_terms - 1 - r]) * a[i]
        # All nodes of one activity leave out the same one, and then make up the difference.
        for j in range(direct, np.int64(len(a))):
            if j != twin[i]:
                total += term(kind, a[i] * a[index(j)]) * v[index(j)]
        instead = v[twin[i]] if twin[i] >= direct else 0.0
        sums[order[i]] = total + term(kind, a[i] * a[i]) * (instead - v[i])
