"""The characteristic functions of tilted laws, as their distance from 1.

A power magnifies the error of its base by the exponent. Where a high power is not negligible its
base is close to 1, so it is that distance which must be accurate. With the law's median as the
origin, it comes from the best of three forms:

- the transform of the law less 1 at the origin, whose error is the same at every frequency;
- ``exp(-it) - 1`` times the transform of its tails, whose error vanishes at low frequencies;
- a direct sum, for the few other frequencies that count when weights lie mostly on a lattice.

Each form comes with a *scale*, to which its rounding error is proportional.
"""

import math
from typing import NamedTuple

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import Int, first, inlined, kernel, scalar, stride
from ...backend.sums import rounding_error
from .histogram import Histogram
from .tilts import Tilts

#: The columns of a law's facts: its slope and median, the log of its mass with the median as the
#: origin, its mean distance from the median, its chance of missing it, and its number of levels.
SLOPE, MEDIAN, LOG_MASS, SPREAD, ELSEWHERE, SIZE = range(6)


class Spectra(NamedTuple):
    """Law r is row 2r of `points` and of `transforms`, and its tails are row 2r + 1."""

    points: Array
    transforms: Array
    facts: Array


def transform_laws(
    histogram: Histogram, tilts: Tilts, cut: Array, tilt: Array, size: int
) -> Spectra:
    """These laws, wrapped around `size` points."""
    device = tilts.device
    points = device.xp.zeros((2 * len(cut), size))
    facts = device.xp.empty((len(cut), 6), dtype=np.float64)
    laws = tilts.sizes[cut], tilts.slopes[tilt], tilts.cumulants[cut, tilt]
    arguments = histogram.levels, histogram.shares, *laws, size, points, facts
    device.run(_tilt, len(cut), *arguments, cost=8 * len(histogram.levels))
    return Spectra(points, device.rfft(points), facts)


def rotations(device: Device, size: int) -> Array:
    """``exp(-it) - 1`` at each frequency, laid out like a transform."""
    xp = device.xp
    half = xp.arange(size // 2 + 1) * (math.pi / size)
    return xp.stack([-2.0 * xp.sin(half) ** 2, -xp.sin(2.0 * half)], axis=1).reshape(-1)


@inlined
def times(a: float, b: float, c: float, d: float) -> tuple[float, float]:
    """``(a + bi)(c + di)``."""
    return a * c - b * d, a * d + b * c


@inlined
def wrap(position: Int, size: Int) -> Int:
    """A `position` between ``-size`` and `size`, modulo `size`."""
    return position + size * np.int64(position < 0)


@inlined
def modulo(position: Int, size: Int) -> Int:
    """``position % size`` without an integer division, which is slow. The quotient is small."""
    return wrap(position - size * np.int64(np.floor(position / float(size) + 0.5)), size)


@inlined
def from_transforms(
    transforms: Array, facts: Array, turns: Array, law: Int, f: Int
) -> tuple[float, float, float]:
    """The real and imaginary part at frequency `f` by the better transform, and their scale."""
    scale = math.sqrt(-2.0 * turns[2 * f]) * facts[law, SPREAD]
    if scale > 2.0 * facts[law, ELSEWHERE]:
        return (
            transforms[2 * law, 2 * f],
            transforms[2 * law, 2 * f + 1],
            2.0 * facts[law, ELSEWHERE],
        )
    tails = 2 * law + 1
    a, b = times(
        turns[2 * f], turns[2 * f + 1], transforms[tails, 2 * f], transforms[tails, 2 * f + 1]
    )
    return a, b, scale


@scalar
def from_direct_sum(
    levels: Array, points: Array, facts: Array, turns: Array, law: Int, f: Int
) -> tuple[float, float, float]:
    """The same as `from_transforms`, level by level."""
    size = np.int64(len(turns)) - 2
    a = 0.0
    b = 0.0
    lost_a = 0.0
    lost_b = 0.0
    scale = 0.0
    for u in range(np.int64(facts[law, SIZE])):
        position = wrap(levels[u] - np.int64(facts[law, MEDIAN]), size)
        share = points[2 * law, position]
        angle = modulo(position * f, size)
        mirrored = min(angle, size - angle)
        x = share * turns[2 * mirrored]
        y = (share if angle == mirrored else -share) * turns[2 * mirrored + 1]
        lost_a += rounding_error(a, x)
        lost_b += rounding_error(b, y)
        a += x
        b += y
        scale += math.fabs(y) - x
    return a + lost_a, b + lost_b, scale


@kernel
def _tilt(
    start: int, stop: int, levels: Array, shares: Array,
    sizes: Array, slopes: Array, cumulants: Array, size: int, points: Array, facts: Array,
) -> None:  # fmt: skip
    for law in range(first(start), stop, stride()):
        slope = slopes[law]
        middle = np.int64(-1)
        below = 0.0
        while below < 0.5:
            middle += 1
            below += math.exp(math.log(shares[middle]) + slope * levels[middle] - cumulants[law])
        median = levels[middle]
        elsewhere = 0.0
        # The tails are P(V > median + j) at j >= 0, and -P(V <= median + j) at j < 0.
        for side in range(2):
            sign = np.int64(2 * side - 1)
            tail = 0.0
            lost = 0.0
            u = side * (sizes[law] - 1)
            while u != middle:
                distance = levels[u] - median
                term = shares[u] * math.exp(slope * distance) if shares[u] > 0.0 else 0.0
                points[2 * law, wrap(distance, size)] = term
                lost += rounding_error(tail, term)
                tail += term
                for j in range(levels[u - side] - median, levels[u + 1 - side] - median):
                    points[2 * law + 1, wrap(j, size)] = sign * (tail + lost)
                u -= sign
            elsewhere += tail + lost
        mass = shares[middle] + elsewhere
        points[2 * law, 0] = -elsewhere
        spread = 0.0
        for j in range(-median, levels[sizes[law] - 1] - median + 1):
            points[2 * law, wrap(j, size)] /= mass
            points[2 * law + 1, wrap(j, size)] /= mass
            spread += math.fabs(points[2 * law + 1, wrap(j, size)])
        facts[law, SLOPE] = slope
        facts[law, MEDIAN] = median
        facts[law, LOG_MASS] = math.log(mass)
        facts[law, SPREAD] = spread
        facts[law, ELSEWHERE] = elsewhere / mass
        facts[law, SIZE] = sizes[law]
