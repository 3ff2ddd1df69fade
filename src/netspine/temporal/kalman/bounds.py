"""Bounds on the chance that the largest z of a series reaches its peak.

Both count the first z, and the expected upcrossings between neighbours: exactly (D. Hunter, 1976;
K. J. Worsley, 1982), or by the length of the path that the correlations trace on a sphere.
"""

import math

import numpy as np

from ...backend import Array
from ...backend.dialect import first, index, kernel, stride
from ...special.normal import normal_log_sf, owen_integral, scaled_tail
from .smoother import Series, Smoothed


def log_bound(series: Series, smoothed: Smoothed, rules: Array, *, by_length: bool) -> Array:
    """Each series' log p-value; NaN if it has no score. `rules` is `owen_rules` on the device."""
    out = series.device.xp.empty(series.size, dtype=np.float64)
    given = (series.offsets, series.y, smoothed.correlation, smoothed.peak, rules, int(by_length))
    series.device.run(_bound, series.size, *given, out, cost=series.cost)
    return out


@kernel
def _bound(
    start: int, stop: int, offsets: Array, y: Array, correlation: Array, peak: Array, rules: Array,
    by_length: int, out: Array,
) -> None:  # fmt: skip
    for s in range(first(start), stop, stride()):
        z = peak[s]
        scored = 0
        rho, known, term, crossings = 0.0, 2.0, 0.0, 0.0
        for i in range(index(offsets[s]), offsets[s + 1]):
            if not math.isnan(y[i]):
                if scored > 0 and z > 0.0:
                    if rho != known:
                        a = math.sqrt(max(1.0 - rho, 0.0) / (1.0 + rho))
                        term = math.atan(a) if by_length else owen_integral(z, a, rules)
                        known = rho
                    crossings += term
                rho = correlation[i]
                scored += 1
        if scored == 0:
            out[s] = math.nan
        elif z <= 0.0:
            out[s] = normal_log_sf(z) if scored == 1 else 0.0
        else:
            out[s] = min(math.log(scaled_tail(z) + crossings / math.pi) - 0.5 * z * z, 0.0)
