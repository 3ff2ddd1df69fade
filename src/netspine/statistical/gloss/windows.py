"""The stretches of each convolution that the ends read, laid out in one table.

An end of degree k and strength s reads F(s - v) for every level v, where F is the law of the sum
of k - 1 *draws*. Ends of one degree, law and similar strength share a *window* of F. It runs
downwards from its `top`, so that F(s - v) lies v entries after F(s).
"""

import math
from dataclasses import dataclass

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import Int, scalar
from .budget import Budget
from .histogram import Histogram
from .tilts import Tilts

#: The rows of a table: its entries, with 0 for those below `FLUSHED`, and their logarithms.
PLAIN, LOG = 0, 1
#: A product of two larger entries and a share does not underflow.
FLUSHED = 1e-145
_LOG_FLUSHED = math.log(FLUSHED)
#: The columns of `ends`: where F(s) lies, the number of levels up to s (0 at degree 1), the window.
PLACE, REACH, WINDOW = 0, 1, 2
#: A tilt that ends share may cost them a factor of exp(3) in accuracy.
_LOSS = 3.0
_ENTRY_COST = 40.0


@dataclass(frozen=True, eq=False)
class Windows:
    """The windows, in ascending order of `draws`. Window w is ``starts[w]:starts[w + 1]``.

    Attributes
    ----------
    tilt
        The tilt that suits the strengths in each window.
    values, errors
        F over a factor that makes each window's largest entry 1, and bounds on the error of that.
    log_factor
        The logarithm of that factor, or NaN until a transform has filled the window.
    worst
        The largest relative error in each window.
    """

    device: Device
    ends: Array
    draws: Array
    cut: Array
    tilt: Array
    top: Array
    starts: Array
    values: Array
    errors: Array
    log_factor: Array
    worst: Array

    def __len__(self) -> int:
        return len(self.top)


def lay_out(
    histogram: Histogram, tilts: Tilts, strength: Array, degree: Array, budget: Budget
) -> Windows:
    """Empty windows for all ends that have more than one edge."""
    device, xp = tilts.device, tilts.device.xp
    ends = xp.zeros((len(degree), 3), dtype=np.int64)
    chosen = xp.flatnonzero(degree > 1)
    strength, degree = strength[chosen], degree[chosen]
    cut = tilts.cut_for(strength)
    tilt = tilts.aim(cut, degree, strength, _LOSS)

    kind = (degree * len(tilts.sizes) + cut) * len(tilts.slopes) + tilt
    order = xp.lexsort(xp.stack([strength, kind]))
    chosen, strength, kind = chosen[order], strength[order], kind[order]
    ceiling = tilts.ceilings[cut[order]]
    window, firsts = runs(device, kind, strength // (ceiling + 1))
    top = strength[firsts[1:] - 1]
    lengths = top + 1 - (strength - ceiling)[firsts[:-1]].clip(0, None)
    starts = xp.concatenate([xp.zeros(1, dtype=np.int64), xp.cumsum(lengths)])
    size = int(starts[-1])
    budget.hold(size)
    budget.spend(_ENTRY_COST * size)

    place = (starts[:-1] + top)[window] - strength
    ends[chosen] = xp.stack([place, histogram.count_up_to(strength), window], axis=1)
    first = order[firsts[:-1]]
    return Windows(
        device, ends, degree[first] - 1, cut[first], tilt[first], top, starts,
        values=xp.empty((2, size), dtype=np.float64),
        errors=xp.empty((2, size), dtype=np.float64),
        log_factor=xp.full(len(top), math.nan),
        worst=xp.zeros(len(top)),
    )  # fmt: skip


def runs(device: Device, *keys: Array) -> tuple[Array, Array]:
    """Number the runs of rows with equal `keys`: each row's run, and the bounds of the runs."""
    xp, n = device.xp, len(keys[0])
    begins = xp.zeros(n + 1, dtype=bool)
    begins[0] = begins[n] = True
    for key in keys:
        begins[1:n] |= key[1:] != key[:-1]
    return xp.cumsum(begins)[:n] - 1, xp.flatnonzero(begins)


@scalar
def normalise(values: Array, errors: Array, begin: Int, end: Int) -> tuple[float, float]:
    """Finish a window whose logarithms are written. Return their peak and the worst error."""
    peak = -math.inf
    for i in range(begin, end):
        peak = max(peak, values[LOG, i])
    worst = -math.inf
    for i in range(begin, end):
        value = values[LOG, i] - peak
        error = errors[LOG, i] - peak
        values[LOG, i] = value
        errors[LOG, i] = error
        values[PLAIN, i] = math.exp(value) if value > _LOG_FLUSHED else 0.0
        errors[PLAIN, i] = math.exp(error) if error > _LOG_FLUSHED else 0.0
        if error > -math.inf:
            worst = max(worst, error - value)
    return peak, math.exp(worst)
