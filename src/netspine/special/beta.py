"""The tail of the beta law, which is the regularised incomplete beta function."""

import math

from ..backend.dialect import fma, scalar
from .stirling import (
    SERIES_FROM,
    TWO_PI,
    deviance,
    log_one_minus_exp,
    stirling_error,
    stirling_series,
)

#: A continued fraction has converged when a step changes it by less than this.
TOLERANCE = 1e-15


@scalar
def beta_log_sf(x: float, y: float, alpha: float, beta: float) -> float:
    """``log P(X >= x)`` for X ~ Beta(`alpha`, `beta`), given both `x` and ``y = 1 - x``.

    Examples
    --------
    >>> round(math.exp(beta_log_sf(0.5, 0.5, 1.0, 2.0)), 12)
    0.25
    """
    return incomplete_beta_log(beta, alpha, y, x, fma(beta, x, -alpha * y))


@scalar
def incomplete_beta_log(a: float, b: float, x: float, y: float, excess: float) -> float:
    """``log I_x(a, b)``, given ``y = 1 - x`` and an accurate ``excess = a - (a + b) x``."""
    # The fraction converges from the side of the mean that x is on; the other is its complement.
    complement = excess + x < 0.5
    if complement:
        a, b, x, y, excess = b, a, y, x, -excess
    if b < 1.0 and y < 0.75 and (a + b) * y < 1.0:
        complement = not complement
        log_p = _log_series(b, a, y)
    else:
        log_p = _log_front(a, b, x, y, excess) - math.log(_fraction(b, x, excess + x))
    return log_one_minus_exp(log_p) if complement else log_p


@scalar
def _log_front(a: float, b: float, x: float, y: float, excess: float) -> float:
    """``log(x**a y**b / B(a, b))``."""
    n = a + b
    errors = stirling_error(n) - stirling_error(a) - stirling_error(b)
    deviances = deviance(a, n * x, excess) + deviance(b, n * y, -excess)
    return 0.5 * math.log(a * b / (TWO_PI * n)) + errors - deviances


@scalar
def _fraction(b: float, x: float, d: float) -> float:
    """``d + a_1 / (b_1 + a_2 / ...)`` with ``a_m = m x (b - m)``, ``b_m = d + m (1 + x)``.

    Lentz's method. There is no cap on the steps: at the mode they grow with the cube root of the
    count. A NaN ends the loop.
    """
    value = d
    upper = d
    lower = 0.0
    change = 0.0
    m = 1.0
    while math.fabs(change - 1.0) > TOLERANCE and m != b:
        numerator = m * x * (b - m)
        denominator = d + m * (1.0 + x)
        lower = 1.0 / (denominator + numerator * lower)
        upper = denominator + numerator / upper
        change = upper * lower
        value *= change
        m += 1.0
    return value


@scalar
def _log_series(a: float, b: float, x: float) -> float:
    """``log I_x(a, b)`` for ``a < 1`` and ``b x < 1``, where the fraction is slow.

    Every piece is proportional to `a`, so ``1 - I`` keeps its digits when `a` is tiny.
    """
    total = 0.0
    term = 1.0
    j = 1.0
    while math.fabs(term) > 1e-17:
        term *= (j - b) * x / j
        total += term / (a + j)
        j += 1.0
    return a * math.log(x) + _log_rising(b, a) - _log_rising(1.0, a) + math.log1p(a * total)


@scalar
def _log_rising(x: float, step: float) -> float:
    """``log Γ(x + step) - log Γ(x)`` for ``step < 1``, to full relative precision."""
    shift = 0.0
    while x < SERIES_FROM:
        shift += math.log1p(step / x)
        x += 1.0
    leading = (x - 0.5) * math.log1p(step / x) + step * (math.log(x + step) - 1.0)
    return leading + (stirling_series(x + step) - stirling_series(x)) - shift
