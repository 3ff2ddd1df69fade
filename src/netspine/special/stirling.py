"""Pieces of Stirling's formula, from which densities are built without cancellation.

Differences of ``lgamma`` lose a digit for each digit of their arguments. These functions,
after C. Loader, "Fast and accurate computation of binomial probabilities" (2000), lose none.
"""

import math

from ..backend.dialect import fma, inlined, scalar

TWO_PI = 2.0 * math.pi
#: From here on, `stirling_series` is right to 2e-15.
SERIES_FROM = 9.0


@inlined
def stirling_series(x: float) -> float:
    """`stirling_error` for ``x >= SERIES_FROM``, without a branch."""
    r = 1.0 / x
    r2 = r * r
    tail = fma(fma(r2, -691 / 360360, 1 / 1188), r2, -1 / 1680)
    return r * fma(fma(fma(tail, r2, 1 / 1260), r2, -1 / 360), r2, 1 / 12)


@scalar
def stirling_error(x: float) -> float:
    """``log Γ(x) - (x - 1/2) log x + x - log(2π) / 2``, for ``x > 0``."""
    if x >= SERIES_FROM:
        return stirling_series(x)
    # Γ(x) = Γ(y) / (x (x + 1) ... (y - 1)). The C library's lgamma is slower, and its threads
    # all write to one global variable.
    y = x
    product = 1.0
    while y < SERIES_FROM:
        product *= y
        y += 1.0
    shift = (y - 0.5) * math.log(y) - (x - 0.5) * math.log(x) - (y - x) - math.log(product)
    return stirling_series(y) + shift


@scalar
def digamma_remainder(x: float) -> float:
    """``log x - ψ(x)``, for ``x > 0``.

    Examples
    --------
    >>> round(digamma_remainder(1.0), 13)  # Euler's constant
    0.5772156649015
    """
    # ψ(x) = ψ(y) - 1/x - ... - 1/(y - 1). The reciprocals are added over one denominator.
    y = x
    numerator = 0.0
    denominator = 1.0
    while y < SERIES_FROM:
        numerator = fma(numerator, y, denominator)
        denominator *= y
        y += 1.0
    r = 1.0 / y
    r2 = r * r
    tail = fma(fma(fma(r2, 1 / 12, -691 / 32760), r2, 1 / 132), r2, -1 / 240)
    series = r * fma(fma(fma(fma(tail, r2, 1 / 252), r2, -1 / 120), r2, 1 / 12), r, 0.5)
    return series if x >= SERIES_FROM else series + numerator / denominator + math.log(x * r)


@scalar
def deviance(count: float, expected: float, excess: float) -> float:
    """``count * log(count / expected) - excess``, given ``excess = count - expected`` exactly."""
    v = excess / (count + expected)
    if not math.fabs(v) < 0.1:
        return count * math.log(count / expected) - excess
    v2 = v * v
    tail = fma(fma(fma(v2, 1 / 17, 1 / 15), v2, 1 / 13), v2, 1 / 11)
    series = fma(fma(fma(fma(tail, v2, 1 / 9), v2, 1 / 7), v2, 1 / 5), v2, 1 / 3)
    return excess * v + 2.0 * count * v * v2 * series


@scalar
def log_one_minus_exp(log_p: float) -> float:
    """``log(1 - exp(log_p))``, with full precision at both ends."""
    if log_p < -0.7:
        return math.log1p(-math.exp(log_p))
    return math.log(-math.expm1(log_p))
