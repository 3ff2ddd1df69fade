"""The Kalman filter and smoother of a random walk, for many series at once.

A level takes steps of variance q per unit of time, and is seen with unit noise; its prior is flat.
The variances here are not posterior ones. They are those of the estimates themselves when the
scores are independent standard normals, which makes level / deviation a standard normal too.
"""

import math
from typing import NamedTuple

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import Int, first, fma, index, inlined, kernel, stride
from ...special.stirling import TWO_PI


class Series(NamedTuple):
    """Series i has the scores ``y[offsets[i]:offsets[i + 1]]``, which are NaN where unscored.

    `position` holds the place in time of each step that `step` names.
    """

    device: Device
    offsets: Array
    step: Array
    position: Array
    y: Array

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def cost(self) -> float:
        return 4 + 4 * len(self.y) / max(self.size, 1)


class Smoothed(NamedTuple):
    """At each scored step its `level`, the `variance` of that, and its `correlation` with the next.

    `peak` is each series' largest z, and NaN if it has no score. Unscored steps hold anything, and
    so does the last one's correlation.
    """

    level: Array
    variance: Array
    correlation: Array
    peak: Array


def smooth(series: Series, q: float, *, backwards: bool) -> Smoothed:
    """The filter's estimates, or with `backwards` the smoother's."""
    xp = series.device.xp
    at_steps = (xp.empty(len(series.y), dtype=np.float64) for _ in range(3))
    out = Smoothed(next(at_steps), next(at_steps), next(at_steps), xp.empty(series.size))
    series.device.run(
        _smooth, series.size, *series[1:], q, float(backwards), *out, cost=series.cost
    )
    return out


def innovations(series: Series, q: float) -> tuple[Array, Array]:
    """Each score's standardised surprise, NaN at a series' first; and each one's log likelihood."""
    xp = series.device.xp
    out = xp.full(len(series.y), math.nan), xp.empty(series.size, dtype=np.float64)
    series.device.run(_innovate, series.size, *series[1:], q, *out, cost=2 * series.cost)
    return out


@inlined
def _gain(earlier_gain: float, drift: float) -> float:
    return (earlier_gain + drift) / (earlier_gain + (drift + 1.0))


@kernel
def _smooth(
    start: int, stop: int, offsets: Array, step: Array, position: Array, y: Array, q: float,
    backwards: float, level: Array, variance: Array, link: Array, peak: Array,
) -> None:  # fmt: skip
    for s in range(first(start), stop, stride()):
        begin = index(offsets[s])
        last = begin - 1
        gain, mean, spread, before = 1.0, 0.0, 0.0, 0.0
        for i in range(begin, offsets[s + 1]):
            if not math.isnan(y[i]):
                now = position[index(step[i])]
                if last >= begin:
                    gain = _gain(gain, q * (now - before))
                mean = fma(gain, y[i] - mean, mean)
                spread = fma((1.0 - gain) * (1.0 - gain), spread, gain * gain)
                level[i] = mean
                variance[i] = spread
                link[i] = gain
                before = now
                last = i
        peak[s] = math.nan
        if last >= begin:
            peak[s] = _go_back(begin, last, step, position, y, q, backwards, level, variance, link)


@inlined
def _go_back(
    begin: Int, last: Int, step: Array, position: Array, y: Array, q: float, backwards: float,
    level: Array, variance: Array, link: Array,
) -> float:  # fmt: skip
    """Turn the filter's estimates and gains into the final ones and their correlations."""
    mean, spread, later = level[last], variance[last], position[index(step[last])]
    carried = 1.0 - link[last]  # the share of an earlier filtered level in the next estimate
    inverse = 1.0 / math.sqrt(spread)
    best = mean * inverse
    for back in range(last - begin):
        i = index(last - 1 - back)
        if not math.isnan(y[i]):
            now, gain, own = position[index(step[i])], link[i], variance[i]
            pull = backwards * gain / fma(q, later - now, gain)
            keep = 1.0 - pull
            shared = keep * carried * own
            covariance = fma(pull, spread, shared)
            mean = fma(pull, mean, keep * level[i])
            spread = fma(pull, covariance + shared, keep * keep * own)
            carried = (1.0 - gain) * fma(pull, carried, keep)
            link[i] = covariance * inverse
            inverse = 1.0 / math.sqrt(spread)
            link[i] *= inverse
            level[i] = mean
            variance[i] = spread
            best = max(best, mean * inverse)
            later = now
    return best


@kernel
def _innovate(
    start: int, stop: int, offsets: Array, step: Array, position: Array, y: Array, q: float,
    surprise: Array, log_likelihood: Array,
) -> None:  # fmt: skip
    for s in range(first(start), stop, stride()):
        started = False
        gain, mean, before, total = 1.0, 0.0, 0.0, 0.0
        for i in range(index(offsets[s]), offsets[s + 1]):
            if not math.isnan(y[i]):
                now = position[index(step[i])]
                if started:
                    spread = gain + q * (now - before) + 1.0
                    surprise[i] = (y[i] - mean) / math.sqrt(spread)
                    total -= 0.5 * (math.log(TWO_PI * spread) + surprise[i] * surprise[i])
                    gain = _gain(gain, q * (now - before))
                mean = fma(gain, y[i] - mean, mean)
                before = now
                started = True
        log_likelihood[s] = total
