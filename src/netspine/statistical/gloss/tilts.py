"""Tilted laws, P(v) exp(slope * v), whose sums are likely near a given strength.

A transform is accurate only near the peak of its result, so each end needs a law that puts the
peak near its strength. Laws come from a grid, so that many ends share one. A law is a slope and a
*cut*: an end never sees levels above its strength, and cut c keeps those below 2**c.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import Int, first, kernel, scalar, stride
from .budget import Budget
from .histogram import Histogram

#: At this slope the first or the last level has all the mass.
_STEEPEST = 40.0
#: The sum of a law lies outside its `span`, on either side, with at most this probability.
OUTSIDE = 2.0**-65
_LOG_OUTSIDE = math.log(OUTSIDE)
_TERM_COST = 10.0


@dataclass(frozen=True, eq=False)
class Tilts:
    """The grid of laws.

    Attributes
    ----------
    slopes
        Ascending, and 0 in the middle. A *tilt* is a position here.
    sizes, ceilings
        How many levels each cut keeps, and the highest of them.
    cumulants
        ``ln sum(P(v) exp(slope * v))`` for each cut and tilt.
    """

    device: Device
    slopes: Array
    sizes: Array
    ceilings: Array
    cumulants: Array

    @classmethod
    def of(cls, device: Device, histogram: Histogram, max_degree: int, budget: Budget) -> "Tilts":
        xp, highest = device.xp, max(histogram.highest, 1)
        # The spread of a law shrinks as its slope grows, so the gaps between slopes may grow too.
        reach = math.asinh(_STEEPEST * highest)
        half = 1 << int(reach * math.sqrt(max_degree)).bit_length()
        work = _TERM_COST * len(histogram.levels)
        budget.spend(2 * half * work)
        slopes = device.put(np.sinh(np.arange(-half, half + 1) * (reach / half)) / highest)
        sizes = histogram.count_up_to(device.put(2 ** np.arange(highest.bit_length() + 1) - 1))
        cumulants = xp.empty((len(sizes), len(slopes)), dtype=np.float64)
        law = histogram.levels, histogram.shares
        device.run(_tabulate, len(slopes), *law, slopes, sizes, cumulants, cost=work / 3)
        return cls(device, slopes, sizes, histogram.levels[sizes - 1], cumulants)

    def cut_for(self, strength: Array) -> Array:
        """The lowest cut that keeps every level up to each strength."""
        bounds = self.device.put(2 ** np.arange(len(self.sizes) - 1))
        return self.device.xp.searchsorted(bounds, strength, side="right")

    def aim(self, cut: Array, draws: Array, total: Array, loss: float) -> Array:
        """A tilt under which so many draws are likely to add up to about `total`.

        The best tilt makes that ``exp(loss)`` times as likely at most. The greater the `loss`, the
        more ends share a tilt.
        """
        tilt = self.device.xp.empty(len(cut), dtype=np.int64)
        grid = self.slopes, self.cumulants
        self.device.run(_aim, len(cut), *grid, cut, draws, total, loss, tilt, cost=30)
        return tilt

    def span(self, cut: Array, tilt: Array, draws: Array) -> tuple[Array, Array]:
        """Float bounds on the sum of so many draws, each of which fails with chance `OUTSIDE`."""
        low, high = self.device.xp.zeros(len(cut)), (draws * self.ceilings[cut]).astype(np.float64)
        grid = self.slopes, self.cumulants
        self.device.run(_narrow, len(cut), *grid, cut, tilt, draws, low, high, cost=100)
        return low, high


@kernel
def _tabulate(
    start: int, stop: int, levels: Array, shares: Array, slopes: Array, sizes: Array, out: Array
) -> None:
    for tilt in range(first(start), stop, stride()):
        slope = slopes[tilt]
        # The sum is total * exp(slope * anchor), anchored at the level that the slope favours.
        total = 0.0
        anchor = np.int64(0)
        u = np.int64(0)
        for cut in range(len(sizes)):
            while u < sizes[cut]:
                if shares[u] > 0.0:
                    if slope > 0.0:
                        total *= math.exp(slope * (anchor - levels[u]))
                        anchor = levels[u]
                        total += shares[u]
                    else:
                        total += shares[u] * math.exp(slope * levels[u])
                u += 1
            out[cut, tilt] = math.log(total) + slope * anchor


@scalar
def _chernoff(
    slopes: Array, cumulants: Array, cut: Int, tilt: Int, draws: Int, total: Int
) -> float:
    """The log of Chernoff's bound on the chance of `total`, which the best tilt minimises."""
    return draws * cumulants[cut, tilt] - slopes[tilt] * total


@kernel
def _aim(
    start: int, stop: int, slopes: Array, cumulants: Array,
    cut: Array, draws: Array, total: Array, loss: float, out: Array,
) -> None:  # fmt: skip
    middle = np.int64(len(slopes)) >> 1
    for i in range(first(start), stop, stride()):
        best = np.int64(0)
        last = 2 * middle
        while best < last:
            tilt = (best + last) >> 1
            here = _chernoff(slopes, cumulants, cut[i], tilt, draws[i], total[i])
            if _chernoff(slopes, cumulants, cut[i], tilt + 1, draws[i], total[i]) < here:
                best = tilt + 1
            else:
                last = tilt
        enough = _chernoff(slopes, cumulants, cut[i], best, draws[i], total[i]) + loss
        # Bisect from the middle towards the best. Ends that stop at the same point share a law.
        tilt = middle
        leap = middle >> 1
        while leap > 0 and _chernoff(slopes, cumulants, cut[i], tilt, draws[i], total[i]) > enough:
            tilt += leap if best > tilt else -leap
            leap >>= 1
        out[i] = tilt


@kernel
def _narrow(
    start: int, stop: int, slopes: Array, cumulants: Array,
    cut: Array, tilt: Array, draws: Array, low: Array, high: Array,
) -> None:  # fmt: skip
    for i in range(first(start), stop, stride()):
        leap = np.int64(1)
        while leap < len(slopes):
            for side in range(2):
                other = tilt[i] + (2 * side - 1) * leap
                if other >= 0 and other < len(slopes):
                    gain = draws[i] * (cumulants[cut[i], other] - cumulants[cut[i], tilt[i]])
                    bound = (gain - _LOG_OUTSIDE) / (slopes[other] - slopes[tilt[i]])
                    if side == 0:
                        low[i] = max(low[i], bound)
                    else:
                        high[i] = min(high[i], bound)
            leap += 1 + (leap >> 3)
