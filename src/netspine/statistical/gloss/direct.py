"""Windows by direct convolution, one draw at a time.

All terms are positive, so every entry is accurate however small it is. Entries are kept as a
mantissa and an exponent of their own, which neither underflow nor round as logarithms would.
"""

import math

import numpy as np

from ...backend import Array
from ...backend.dialect import Int, first, fma, from_bits, inlined, kernel, stride, to_bits
from ...progress import announce
from .budget import Budget
from .histogram import Histogram
from .windows import LOG, Windows, normalise, runs

#: The exponent of zero.
_NONE = -(2**30)
_BIAS, _MANTISSA_BITS = 1023, 52
_LOG_2 = math.log(2.0)
_TERM_COST, _DRAW_COST = 0.6, 3e4


class Convolutions:
    """The plan for filling the `chosen` windows, given in ascending order, and its `cost`."""

    def __init__(self, histogram: Histogram, windows: Windows, chosen: Array) -> None:
        self.histogram, self.windows, self.chosen = histogram, windows, chosen
        device = windows.device
        self.bounds = runs(device, windows.draws[chosen])[1]
        self.draws = windows.draws[chosen[self.bounds[:-1]]]
        # A convolution must reach the top of every window that is built on it.
        tops = -device.running_minimum(-windows.top[chosen][::-1])[::-1]
        self.lengths = tops[self.bounds[:-1]] + 1
        steps = device.xp.diff(self.draws, prepend=0)
        filled = device.xp.minimum(self.lengths, self.draws * histogram.highest + 1)
        terms = filled.astype(np.float64) * histogram.count_up_to(self.lengths - 1)
        self.cost = float((steps * (_TERM_COST * terms + _DRAW_COST)).sum())

    def run(self, budget: Budget) -> None:
        histogram, windows, device = self.histogram, self.windows, self.windows.device
        longest, most = int(self.lengths[0]), int(self.draws[-1])
        pad = min(histogram.highest, longest)  # zeros that stand for negative sums
        budget.hold(pad + longest)
        old, new = (
            (device.xp.zeros(pad + longest), device.xp.full(pad + longest, _NONE, dtype=np.int32))
            for _ in range(2)
        )
        old[0][pad], old[1][pad] = 1.0, 0
        law = histogram.levels, histogram.shares
        table = windows.top, windows.starts, windows.values, windows.errors, windows.worst
        drawn = 0
        for stage in range(len(self.draws)):
            length, draws = int(self.lengths[stage]), int(self.draws[stage])
            while drawn < draws:
                announce("Convolving", drawn / most)
                drawn += 1
                n = min(length, drawn * histogram.highest + 1)
                device.run(_add_draw, n, *law, pad, *old, *new, cost=min(len(law[0]) / 4, 128))
                old, new = new, old
            ready = self.chosen[int(self.bounds[stage]) : int(self.bounds[stage + 1])]
            device.run(_copy_out, len(ready), ready, pad, *old, *table, cost=4 * pad)


@inlined
def _two_to(exponent: Int) -> float:
    """``2.0**exponent`` up to 1023. What is negligible beside 1 is kept from underflowing."""
    return from_bits((max(exponent, np.int64(-512)) + _BIAS) << _MANTISSA_BITS)


@kernel
def _add_draw(
    start: int, stop: int, levels: Array, shares: Array, pad: int,
    mantissa: Array, exponent: Array, new_mantissa: Array, new_exponent: Array,
) -> None:  # fmt: skip
    # With the levels outermost and unsigned indices, the inner loops run as vector instructions.
    for x in range(first(start), stop, stride()):
        new_mantissa[pad + x] = 0.0
        new_exponent[pad + x] = _NONE
    for u in range(len(levels)):
        level = levels[u]
        if shares[u] > 0.0 and level < stop:
            for x in range(first(start), stop, stride()):
                at = np.uint64(pad + x)
                new_exponent[at] = max(new_exponent[at], exponent[np.uint64(pad + x - level)])
    for u in range(len(levels)):
        level = levels[u]
        share = shares[u]
        if share > 0.0 and level < stop:
            for x in range(first(start), stop, stride()):
                at = np.uint64(pad + x)
                back = np.uint64(pad + x - level)
                scale = _two_to(np.int64(exponent[back]) - new_exponent[at])
                new_mantissa[at] = fma(share * scale, mantissa[back], new_mantissa[at])
    for x in range(first(start), stop, stride()):
        if new_mantissa[pad + x] > 0.0:
            shift = (to_bits(new_mantissa[pad + x]) >> _MANTISSA_BITS) - _BIAS
            new_mantissa[pad + x] *= _two_to(-shift)
            new_exponent[pad + x] = np.int32(new_exponent[pad + x] + shift)


@kernel
def _copy_out(
    start: int, stop: int, ready: Array, pad: int, mantissa: Array, exponent: Array,
    top: Array, starts: Array, values: Array, errors: Array, worst: Array,
) -> None:  # fmt: skip
    for item in range(first(start), stop, stride()):
        w = ready[item]
        mirror = pad + top[w] + starts[w]
        largest = np.int64(_NONE)
        for i in range(starts[w], starts[w + 1]):
            largest = max(largest, np.int64(exponent[mirror - i]))
        for i in range(starts[w], starts[w + 1]):
            x = mirror - i
            values[LOG, i] = math.log(mantissa[x]) + _LOG_2 * (exponent[x] - largest)
            errors[LOG, i] = -math.inf
        worst[w] = normalise(values, errors, starts[w], starts[w + 1])[1]
