"""The law of one pair's weight, given the parameters of its two ends.

Parameters are a table with the rows z, high and low. The last two add up to the end's y
(`GEOMETRIC`) or its rate b (`EXPONENTIAL`). A heavy edge between light ones needs all of those
digits, because its mean weight is the reciprocal of a *gap* that cancels: 1 - y y' or b + b'.

The solvers step in u = log z and in v, which is log y or -b. Their equations are the gradient of a
convex function of u and v.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...backend import Array
from ...backend.dialect import Function, fma, inlined
from ...special.vector_log import log_ratio

Z, HIGH, LOW = range(3)
#: The rows of a table of moments: the expected degree and weight, and their derivatives.
DEGREE, WEIGHT, UU, UV, VV = range(5)


class Law(NamedTuple):
    """What differs between the laws.

    Attributes
    ----------
    moments
        ``(zz, high, low, other_high, other_low, certain)`` to the five moments of a pair, which are
        NaN unless its gap is positive. A `certain` pair has an edge, whatever `zz` is.
    change
        ``(high, dv)`` to what a step adds to high + low.
    v
        From ``(high, low)``.
    to_grid, from_grid
        Between ``(xp, high, low)`` and a coordinate t in which the moments are smooth. t is NaN for
        an end that some conceivable partner would leave no gap, and -inf where y = 0.
    largest_step
        The limit on a step in v.
    """

    moments: Function
    change: Function
    v: Function
    to_grid: Callable[[Any, Array, Array], Array]
    from_grid: Callable[[Any, Array], tuple[Array, Array]]
    largest_step: float


@inlined
def geometric_gap(high: float, low: float, other_high: float, other_low: float) -> float:
    """``1 - y y'``, to full precision."""
    return fma(-high, other_high, 1.0) - fma(high, other_low, low * other_high)


@inlined
def exponential_gap(high: float, low: float, other_high: float, other_low: float) -> float:
    """``b + b'``, to full precision."""
    return (high + other_high) + (low + other_low)


@inlined
def _geometric_moments(
    zz: float, high: float, low: float, other_high: float, other_low: float, certain: bool
) -> tuple[float, float, float, float, float]:
    gap = geometric_gap(high, low, other_high, other_low)
    against = 0.0 if certain else gap
    inverse = 1.0 / (gap * (against + zz)) if gap > 0.0 else math.nan
    present = zz * gap * inverse
    absent = against * gap * inverse
    excess = high * other_high * (against + zz) * inverse  # the mean of w - 1 on an edge
    weight = present * excess
    spread = weight * fma(absent, excess, 1.0 + excess)
    return present, weight, present * absent, weight * absent, spread


@inlined
def _exponential_moments(
    zz: float, high: float, low: float, other_high: float, other_low: float, certain: bool
) -> tuple[float, float, float, float, float]:
    # z has been fitted before, and zeros in its rows leave it where it is.
    gap = exponential_gap(high, low, other_high, other_low)
    total = zz if certain else 1.0 + zz
    inverse = 1.0 / (gap * total) if gap > 0.0 else math.nan
    weight = zz * inverse
    return 0.0, weight, 0.0, 0.0, weight * total * inverse


@inlined
def _geometric_change(high: float, dv: float) -> float:
    return high * math.expm1(dv)


@inlined
def _exponential_change(high: float, dv: float) -> float:
    return -dv


@inlined
def _log_y(high: float, low: float) -> float:
    return log_ratio(high, 1.0, (high - 1.0) + low) if high > 0.0 else -math.inf


@inlined
def _minus_rate(high: float, low: float) -> float:
    return -high


def _log(xp: Any, values: Array, otherwise: float) -> Array:
    return xp.where(values > 0.0, xp.log(xp.maximum(values, 1e-300)), otherwise)


def _logit(xp: Any, high: Array, low: Array) -> Array:
    return _log(xp, high, -math.inf) - _log(xp, (1.0 - high) - low, math.nan)


def _logistic(xp: Any, t: Array) -> tuple[Array, Array]:
    odds = xp.exp(t)
    high = odds / (1.0 + odds)
    return high, xp.where(t > 0.0, (1.0 - high) - 1.0 / (1.0 + odds), 0.0)


def _log_scale(xp: Any, high: Array, low: Array) -> Array:
    return -_log(xp, high, math.nan)


def _rate(xp: Any, t: Array) -> tuple[Array, Array]:
    return xp.exp(-t), xp.zeros(len(t), dtype=np.float64)


#: The weight of an edge, less one, is geometric with ratio y y'. That also raises its chance.
GEOMETRIC = Law(_geometric_moments, _geometric_change, _log_y, _logit, _logistic, 4.0)
#: The weight of an edge is exponential with rate b + b'.
EXPONENTIAL = Law(
    _exponential_moments, _exponential_change, _minus_rate, _log_scale, _rate, math.inf
)
