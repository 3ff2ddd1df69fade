"""The upper tail of the beta-binomial (Pólya) law.

With independent gamma variables G and ``b = n - w + 1``, the tail at w is
``P(G_w G_beta < G_alpha G_b)``. It is a function of the 2 x 2 table [[w, b], [alpha, beta]], and
is found as a common factor times a series or a continued fraction, whichever is short.
"""

import math

from ..backend.dialect import fma, inlined, scalar
from .beta import TOLERANCE
from .stirling import (
    SERIES_FROM,
    TWO_PI,
    deviance,
    log_one_minus_exp,
    stirling_error,
    stirling_series,
)
from .vector_log import log1p_ratio

_SHIFT = int(SERIES_FROM) - 1


@scalar
def beta_binomial_log_sf(w: float, n: float, alpha: float, beta: float) -> float:
    """``log P(X >= w)`` for X ~ BetaBinomial(`n`, `alpha`, `beta`) and ``1 <= w <= n``.

    Examples
    --------
    >>> round(math.exp(beta_binomial_log_sf(3.0, 4.0, 1.0, 1.0)), 12)
    0.4
    """
    b = n - w + 1.0
    determinant = _determinant(w, b, alpha, beta)
    log_factor = _log_factor(w, b, alpha, beta, determinant)
    # Name the cells so that u v >= x y. The smaller side is Q = P(G_u G_v < G_x G_y).
    complement = determinant < 0.0
    u, v, x, y = w, beta, alpha, b
    if complement:
        u, v, x, y = alpha, b, w, beta
    high = max(x, y)
    if high <= 32.0:
        rest = _series(u, v, x, y)
    elif (u + 1.0) * (v + 1.0) >= high:
        rest = (n + alpha + beta) / _fraction(u, v, min(x, y), high, math.fabs(determinant))
    else:
        complement = not complement
        rest = _series(x, y, u, v)
    log_p = log_factor + math.log(rest)
    return log_one_minus_exp(log_p) if complement else min(log_p, 0.0)


@scalar
def beta_binomial_zero(n: float, alpha: float, beta: float) -> float:
    """``P(X = 0)``, for ``n >= 1``."""
    log_factor = _log_factor(1.0, n, alpha, beta, _determinant(1.0, n, alpha, beta))
    return math.exp(log_factor) * (n + alpha + beta) / (n * alpha)


@inlined
def beta_binomial_head(w: float, n: float, alpha: float, beta: float, zero: float) -> float:
    """``P(X < w)``, term by term from ``zero = P(X = 0)``: quick for small `w`."""
    term = zero
    total = zero
    x = 1.0
    while x < w:
        term *= (n - x + 1.0) * (x - 1.0 + alpha) / (x * (n - x + beta))
        total += term
        x += 1.0
    return total


@inlined
def unit_beta_binomial_log_sf(w: float, n: float, beta: float) -> float:
    """`beta_binomial_log_sf` at ``alpha = 1``, without branches; ``beta = 0`` gives 0.

    The tail is ``Γ(b + beta) Γ(b + w) / (Γ(b) Γ(b + w + beta))``. Its arguments are raised into the
    range of Stirling's series, whose terms are then paired so that nothing large cancels.
    """
    b = n - w + 1.0
    cross = w * beta
    # Each step up multiplies the tail by 1 + cross / (b (b + w + beta)).
    product = 1.0
    gain = 0.0
    for _ in range(_SHIFT):
        base = b * (b + w + beta)
        gain = fma(gain, base + cross, product * cross)
        product *= base
        b += 1.0
    errors = (stirling_series(b + beta) - stirling_series(b)) - (
        stirling_series(b + w + beta) - stirling_series(b + w)
    )
    log_p = (
        (b - 0.5) * log1p_ratio(cross, b * (b + w + beta))
        - beta * log1p_ratio(w, b + beta)
        - w * log1p_ratio(beta, b + w)
        - log1p_ratio(gain, product)
    )
    return min(log_p + errors, 0.0)


@scalar
def _determinant(w: float, b: float, alpha: float, beta: float) -> float:
    """``w beta - alpha b``, with the rounding of both products taken back."""
    product = alpha * b
    return fma(w, beta, -product) - fma(alpha, b, -product)


@scalar
def _log_factor(w: float, b: float, alpha: float, beta: float, determinant: float) -> float:
    top, bottom, left, right = w + b, alpha + beta, w + alpha, b + beta
    total = top + bottom
    excess = determinant / total
    deviances = (
        deviance(w, top * left / total, excess)
        + deviance(b, top * right / total, -excess)
        + deviance(alpha, bottom * left / total, -excess)
        + deviance(beta, bottom * right / total, excess)
    )
    spread = total * w * b * alpha * beta / (TWO_PI * top * bottom * left * right)
    margins = (
        stirling_error(top) + stirling_error(bottom) + stirling_error(left) + stirling_error(right)
    )
    cells = stirling_error(w) + stirling_error(b) + stirling_error(alpha) + stirling_error(beta)
    return 0.5 * math.log(spread) + (margins - cells - stirling_error(total)) - deviances


@scalar
def _series(u: float, v: float, x: float, y: float) -> float:
    """``P(G_u G_v < G_x G_y)`` over the common factor, as a sum of positive terms."""
    total = 0.0
    term = 1.0
    added = 1.0
    while added > 1e-17 * total:
        size = u + v + x + y
        ratio = (u + x) * (u + y) / (size * u)
        added = term * (1.0 / u + ratio / v)
        total += added
        term *= ratio * (v + x) * (v + y) / ((size + 1.0) * v)
        u += 1.0
        v += 1.0
    return total


@scalar
def _fraction(u: float, v: float, low: float, high: float, gap: float) -> float:
    """The continued fraction, by Lentz's method. A NaN ends the loop."""
    value = gap + high
    upper = value
    lower = 0.0
    change = 0.0
    m = 1.0
    while math.fabs(change - 1.0) > TOLERANCE and m != low:
        numerator = m * (low - m) * (u + high + m - 1.0) * (v + high + m - 1.0)
        denominator = gap + high + m * (u + v + 2.0 * high - low + 2.0 * m)
        lower = 1.0 / (denominator + numerator * lower)
        upper = denominator + numerator / upper
        change = upper * lower
        value *= change
        m += 1.0
    return value
