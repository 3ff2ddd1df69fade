"""Windows by Fourier transforms of tilted laws, in batches, with a bound on each entry's error."""

import math

import numpy as np

from ...backend import Array
from ...backend.dialect import first, kernel, stride
from ...progress import announce
from .budget import Budget
from .histogram import Histogram
from .powers import sum_laws
from .spectra import LOG_MASS, MEDIAN, SLOPE, modulo, rotations, transform_laws, wrap
from .tilts import Tilts
from .windows import LOG, Windows, normalise, runs

#: The points in one batch of transforms.
BATCH = 1 << 21
#: The lengths of transforms. Few, so that windows share them.
_SIZES = np.outer(2 ** np.arange(4, 60), [2, 3]).ravel()
_POINT_COST, _BATCH_COST = 10.0, 3e5
#: The relative error of a window's factor, for each draw and each unit of its logarithm.
_FACTOR_ROUNDING = 2.0**-50


class Transforms:
    """The plan for filling the `chosen` windows, each under its `tilt`, and its `cost`.

    Windows that agree in size, law and draws are read from one *row* of a batch.
    """

    def __init__(
        self, histogram: Histogram, tilts: Tilts, windows: Windows, chosen: Array, tilt: Array
    ) -> None:
        self.histogram, self.tilts, self.windows = histogram, tilts, windows
        device, xp = windows.device, windows.device.xp
        cut, draws, top = windows.cut[chosen], windows.draws[chosen], windows.top[chosen]
        bottom = top + 1 - xp.diff(windows.starts)[chosen]
        low, high = tilts.span(cut, tilt, draws)
        # What wraps around into the window must come from outside the span.
        needed = xp.maximum(xp.maximum(high - bottom, top - low), tilts.ceilings[cut]) + 1.0
        sizes = device.put(_SIZES)
        size = sizes[xp.searchsorted(sizes, xp.ceil(needed).astype(np.int64))]
        order = xp.lexsort(xp.stack([draws, tilt, cut, size]))
        keys = size[order], cut[order], tilt[order], draws[order]
        self.chosen = chosen[order]
        self.row, self.bounds = runs(device, *keys)
        self.size, self.cut, self.tilt, self.draws = (key[self.bounds[:-1]] for key in keys)
        self.law, self.law_bounds = runs(device, self.size, self.cut, self.tilt)
        points = int(self.size.sum()) + 2 * int(self.size[self.law_bounds[:-1]].sum())
        self.cost = _POINT_COST * points + _BATCH_COST * len(runs(device, self.size)[1])

    def run(self, budget: Budget) -> None:
        budget.hold(int(self.size[-1]))
        device = self.windows.device
        done = (device.xp.cumsum(self.size) - self.size) / self.size.sum()
        begin = 0
        while begin < len(self.size):
            size = int(self.size[begin])
            end = int((self.size <= size).sum())
            turns, rows = rotations(device, size), max(BATCH // size, 1)
            for batch in range(begin, end, rows):
                announce("Transforming", float(done[batch]))
                self._run_batch(batch, min(batch + rows, end), size, turns)
            begin = end

    def _run_batch(self, begin: int, end: int, size: int, turns: Array) -> None:
        windows, device = self.windows, self.windows.device
        laws = self.law_bounds[int(self.law[begin]) : int(self.law[end - 1]) + 1]
        spectra = transform_laws(self.histogram, self.tilts, self.cut[laws], self.tilt[laws], size)
        law = self.law[begin:end] - self.law[begin]
        draws = self.draws[begin:end]
        sums, noise = sum_laws(device, self.histogram.levels, spectra, turns, law, draws)
        served = slice(int(self.bounds[begin]), int(self.bounds[end]))
        ready = self.chosen[served]
        device.run(
            _copy_out, len(ready), ready, self.row[served] - begin, size, sums, noise,
            spectra.facts[law], self.tilts.ceilings[self.cut[begin:end]], windows.draws,
            windows.top, windows.starts, windows.values, windows.errors, windows.log_factor,
            windows.worst, cost=8 * min(size, self.histogram.highest),
        )  # fmt: skip


@kernel
def _copy_out(
    start: int, stop: int, ready: Array, rows: Array, size: int, sums: Array, noise: Array,
    facts: Array, ceilings: Array, draws: Array, top: Array, starts: Array,
    values: Array, errors: Array, log_factor: Array, worst: Array,
) -> None:  # fmt: skip
    for item in range(first(start), stop, stride()):
        w = ready[item]
        row = rows[item]
        slope = facts[row, SLOPE]
        median = np.int64(facts[row, MEDIAN])
        excess = top[w] - draws[w] * median
        # The tilt is undone from one median below the top, so that what matters stays small.
        of_mass = draws[w] * facts[row, LOG_MASS]
        of_slope = slope * (median - excess)
        fresh = math.isnan(log_factor[w])
        shift = 0.0
        slack = 0.0
        if fresh:
            log_factor[w] = of_mass + of_slope
        else:
            # Entries of an earlier transform stay where they are better, so factors must agree.
            shift = of_mass + of_slope - log_factor[w]
            magnitude = math.fabs(of_mass) + math.fabs(of_slope) + math.fabs(log_factor[w])
            slack = _FACTOR_ROUNDING * (draws[w] + magnitude)
        x = modulo(excess, size)
        for i in range(starts[w], starts[w + 1]):
            below = i - starts[w]
            untilt = slope * (below - median) + shift
            if top[w] - below > draws[w] * ceilings[row]:
                untilt = -math.inf  # so many draws cannot add up to this
            # Raised to the noise, an entry is never less than half the truth.
            value = max(sums[row, x], noise[row])
            error = math.log(noise[row] + slack * value) + untilt
            if fresh or error < errors[LOG, i]:
                values[LOG, i] = math.log(value) + untilt
                errors[LOG, i] = error
            x = wrap(x - 1, size)
        peak, worst_here = normalise(values, errors, starts[w], starts[w + 1])
        log_factor[w] += peak
        worst[w] = worst_here
