"""The standard normal law: quantiles from log p-values, scaled tails, and Owen's integral."""

import math

import numpy as np

from ..backend.dialect import Array, Int, accumulate, fma, inlined, scalar
from .vector_exp import vector_exp

#: The quantile of p = 1e-16, to which scores are clipped.
LARGEST_SCORE = 8.222082216130435
_ROOT_HALF = math.sqrt(0.5)
_ROOT_TWO_PI = math.sqrt(2.0 * math.pi)
_LOG_LOW, _LOG_HIGH = math.log(0.075), math.log(0.925)


def _half_rule(n: int) -> Array:
    x, w = np.polynomial.legendre.leggauss(2 * n)
    return np.stack([x[n:] ** 2, w[n:]])


def owen_rules() -> Array:
    """For `owen_integral`: the squares of Gauss-Legendre points above 0, and their weights."""
    return np.concatenate([_half_rule(n) for n in (8, 16)], axis=1)


@inlined
def _octic(
    x: float, a: float, b: float, c: float, d: float, e: float, f: float, g: float, h: float
) -> float:
    """The polynomial with these eight coefficients, from the constant on."""
    x2 = x * x
    low = fma(fma(d, x, c), x2, fma(b, x, a))
    return fma(fma(fma(h, x, g), x2, fma(f, x, e)), x2 * x2, low)


@inlined
def normal_score(log_p: float) -> float:
    """The z that is exceeded with probability p, within `LARGEST_SCORE`. NaN stays NaN.

    The coefficients are those of M. J. Wichura, Appl. Stat. 37, 477 (1988).
    """
    if (log_p >= _LOG_LOW) & (log_p <= _LOG_HIGH):
        q = 0.5 - vector_exp(log_p)
        r = fma(-q, q, 0.180625)
        return q * _octic(
            r, 3.3871328727963666, 133.14166789178438, 1971.5909503065514, 13731.693765509461,
            45921.95393154987, 67265.7709270087, 33430.57558358813, 2509.0809287301227,
        ) / _octic(
            r, 1.0, 42.31333070160091, 687.1870074920579, 5394.196021424751,
            21213.794301586596, 39307.89580009271, 28729.085735721943, 5226.495278852854,
        )  # fmt: skip
    if math.isnan(log_p):
        return log_p
    log_tail = log_p if log_p < _LOG_LOW else math.log(-math.expm1(min(log_p, -1e-300)))
    r = math.sqrt(-max(log_tail, -40.0))
    if r <= 5.0:
        z = _octic(
            r - 1.6, 1.4234371107496836, 4.630337846156545, 5.769497221460691, 3.6478483247632046,
            1.2704582524523684, 0.2417807251774506, 0.022723844989269185, 0.0007745450142783414,
        ) / _octic(
            r - 1.6, 1.0, 2.053191626637759, 1.6763848301838038, 0.6897673349851,
            0.14810397642748007, 0.015198666563616457, 5.475938084995345e-4, 1.0507500716444169e-9,
        )  # fmt: skip
    else:
        z = _octic(
            r - 5.0, 6.657904643501104, 5.463784911164114, 1.7848265399172913, 0.29656057182850487,
            0.02653218952657612, 1.242660947388078e-3, 2.711555568743488e-5, 2.010334399292288e-7,
        ) / _octic(
            r - 5.0, 1.0, 0.599832206555888, 0.1369298809227358, 0.014875361290850615,
            7.868691311456133e-4, 1.846318317510055e-5, 1.421511758316446e-7, 2.04426310338994e-15,
        )  # fmt: skip
    z = min(z, LARGEST_SCORE)
    return z if log_p < _LOG_LOW else -z


@scalar
def scaled_tail(z: float) -> float:
    """``P(Z >= z) * exp(z**2 / 2)``, for ``z >= 0``."""
    if z < 25.0:
        return 0.5 * math.erfc(z * _ROOT_HALF) * math.exp(0.5 * z * z)
    r = 1.0 / (z * z)
    series = fma(fma(fma(fma(fma(r, -945.0, 105.0), r, -15.0), r, 3.0), r, -1.0), r, 1.0)
    return series / (z * _ROOT_TWO_PI)


@scalar
def normal_log_sf(z: float) -> float:
    """``log P(Z >= z)``.

    Examples
    --------
    >>> round(normal_log_sf(100.0), 6)
    -5005.524209
    """
    if z < 0.0:
        return math.log1p(-0.5 * math.erfc(-z * _ROOT_HALF))
    return math.log(scaled_tail(z)) - 0.5 * z * z


@inlined
def owen_integral(z: float, a: float, rules: Array) -> float:
    """The integral of ``exp(-z**2 x**2 / 2) / (1 + x**2)`` from 0 to `a`, to 2e-10 of itself.

    It is Owen's ``T(z, a)`` times ``2 pi exp(z**2 / 2)``, for ``z > 0`` and ``0 <= a <= 1``.
    """
    width = min(a * z, 6.8)  # the rest is below 1e-11
    if (width <= 0.6) & (a <= 0.23):
        return a * _owen_series(0.5 * z * z, -a * a)
    if width <= 2.2:
        return _quadrature(a, width, rules, np.int64(0), np.int64(8))
    return _quadrature(width / z, width, rules, np.int64(8), np.int64(24))


@inlined
def _owen_series(h: float, x: float) -> float:
    """The sum of ``x**k e_k / (2 k + 1)``, where e_k is ``exp(h)`` up to the power k."""
    h2 = h * h
    h4 = h2 * h2
    e2 = 1.0 + h + h2 * (1 / 2)
    e3 = e2 + h2 * h * (1 / 6)
    e4 = e3 + h4 * (1 / 24)
    e5 = e4 + h4 * h * (1 / 120)
    e6 = e5 + h4 * h2 * (1 / 720)
    e7 = e6 + h4 * h2 * h * (1 / 5040)
    return _octic(
        x, 1.0, (1.0 + h) * (1 / 3), e2 * (1 / 5), e3 * (1 / 7), e4 * (1 / 9), e5 * (1 / 11),
        e6 * (1 / 13), e7 * (1 / 15),
    )  # fmt: skip


@inlined
def _quadrature(a: float, width: float, rules: Array, begin: Int, end: Int) -> float:
    total = 0.0
    for i in range(begin, end):
        height = vector_exp(-0.5 * width * width * rules[0, i]) / fma(a * a, rules[0, i], 1.0)
        total = accumulate(total, rules[1, i] * height)
    return a * total
