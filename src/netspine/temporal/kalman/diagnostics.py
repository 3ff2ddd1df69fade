"""How far the scores are from the independent standard normals that the test assumes."""

import math
from typing import NamedTuple

import numpy as np

from ...backend import Array
from ...backend.dialect import first, fma, index, kernel, stride
from .smoother import Series

_COUNT, _SUM, _SQUARES, _NEIGHBOURS, _BOTH, _PRODUCTS = range(6)


class Diagnostics(NamedTuple):
    """The number of scores of all series, and their mean, deviation and lag-1 correlation."""

    n: int
    mean: float
    sd: float
    lag1: float

    @classmethod
    def of(cls, sums: Array) -> "Diagnostics":
        """From the total of `moment_sums`."""
        n, total, squares, neighbours, both, products = map(float, sums)
        mean = total / n if n else math.nan
        variance = max(squares / n - mean**2, 0.0) if n else math.nan
        defined = neighbours and variance > 1e-12
        lag1 = ((products - mean * both) / neighbours + mean**2) / variance if defined else math.nan
        return cls(int(n), mean, math.sqrt(variance), lag1)


def moment_sums(series: Series) -> Array:
    """Six sums, on the host."""
    sums = series.device.xp.empty((6, series.size), dtype=np.float64)
    series.device.run(_add_up, series.size, series.offsets, series.y, sums, cost=series.cost / 4)
    return series.device.get(sums.sum(axis=1))


@kernel
def _add_up(start: int, stop: int, offsets: Array, y: Array, sums: Array) -> None:
    for s in range(first(start), stop, stride()):
        n, total, squares, products, earliest, before = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        for i in range(index(offsets[s]), offsets[s + 1]):
            if not math.isnan(y[i]):
                earliest = y[i] if n == 0.0 else earliest
                n += 1.0
                total += y[i]
                squares = fma(y[i], y[i], squares)
                products = fma(y[i], before, products)
                before = y[i]
        sums[_COUNT, s] = n
        sums[_SUM, s] = total
        sums[_SQUARES, s] = squares
        sums[_NEIGHBOURS, s] = max(n - 1.0, 0.0)
        sums[_BOTH, s] = 2.0 * total - earliest - before
        sums[_PRODUCTS, s] = products
