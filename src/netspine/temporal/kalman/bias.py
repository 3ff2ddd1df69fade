"""Whether the scores' mean, which smoothing magnifies, passes for a signal.

Independent scores of mean m and deviation s give a z of mean m / null_sd and deviation s. The
bound of `bounds`, for a typical series, then says how often such noise is significant.
"""

import bisect
import math

import numpy as np

from ...backend import Array
from ...backend.dialect import first, index, kernel, stride
from .diagnostics import Diagnostics
from .smoother import Series, Smoothed

#: A mean matters if noise reaches the first p-value with the second probability.
LEVEL, TOO_OFTEN = 0.05, 0.1


def smoothing_sums(series: Series, smoothed: Smoothed) -> Array:
    """Over all scores, on the host: the steps that the level averages, and its series' path."""
    sums = series.device.xp.empty((2, series.size), dtype=np.float64)
    given = series.offsets, series.y, smoothed.variance, smoothed.correlation
    series.device.run(_add_up, series.size, *given, sums, cost=series.cost / 4)
    return series.device.get(sums.sum(axis=1))


def harmful_shift(found: Diagnostics, sums: Array, n_ends: int) -> float | None:
    """What the mean adds to a typical z, if that makes noise significant `TOO_OFTEN`."""
    if not found.mean * math.sqrt(found.n) > 3 * found.sd:
        return None
    averaged, path = map(float, sums / found.n)
    shift = found.mean * math.sqrt(averaged)
    nominal, actual = (_critical_z(p / n_ends, path) for p in (LEVEL, TOO_OFTEN))
    # Real signals widen the scores, which is no fault of their mean.
    return shift if shift + min(found.sd, 1.0) * actual > nominal else None


def _critical_z(p: float, path: float) -> float:
    """To a hundredth, the peak whose p-value is `p`."""

    def is_significant(hundredths: int) -> bool:
        z = hundredths / 100
        return math.erfc(z / math.sqrt(2)) / 2 + path / math.pi * math.exp(-z * z / 2) <= p

    return bisect.bisect_left(range(1000), True, key=is_significant) / 100


@kernel
def _add_up(
    start: int, stop: int, offsets: Array, y: Array, variance: Array, correlation: Array,
    sums: Array,
) -> None:  # fmt: skip
    for s in range(first(start), stop, stride()):
        n, averaged, path, rho = 0.0, 0.0, 0.0, 1.0
        for i in range(index(offsets[s]), offsets[s + 1]):
            if not math.isnan(y[i]):
                n += 1.0
                averaged += 1.0 / variance[i]
                path += math.sqrt(max(0.5 - 0.5 * rho, 0.0))  # nearly acos(rho) / 2
                rho = correlation[i]
        sums[0, s] = averaged
        sums[1, s] = n * path
