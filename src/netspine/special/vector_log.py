"""Logarithms without branches or libm, so that a loop over them becomes vector instructions."""

import math

import numpy as np

from ..backend.dialect import fma, from_bits, inlined, to_bits

_LOG_2 = math.log(2.0)
_MANTISSA_BITS = np.uint64(52)
_BIAS = np.uint64(2**63)
_ROUNDED_BIAS = np.uint64(2**63 + 2**51)
_MAGIC_BITS = to_bits(2.0**52)


@inlined
def log_ratio(a: float, b: float, difference: float) -> float:
    """``log(a / b)`` to 1e-14 relative, for `a` and `b` between 1e-307 and 1e307.

    `difference` is ``a - b``, formed without cancellation. It is used when the two are close.
    """
    # Bits are nearly a logarithm, so theirs tell the power of two that brings a within 1.5 b.
    bits = np.uint64(to_bits(a))
    biased = (bits - np.uint64(to_bits(b)) + _ROUNDED_BIAS) >> _MANTISSA_BITS
    scaled = from_bits(np.int64(bits - (biased << _MANTISSA_BITS) + _BIAS))
    power = from_bits(_MAGIC_BITS | np.int64(biased)) - (2.0**52 + 2048.0)
    # log(scaled / b) = 2 atanh(z). The polynomial is a Chebyshev fit on z**2 <= 0.0405.
    z = (difference if scaled == a else scaled - b) / (scaled + b)
    z2 = z * z
    z4 = z2 * z2
    even = fma(fma(z4, 0.18101039209053005, 0.28571412217733083), z4, 0.6666666666663463)
    odd = fma(fma(z4, 0.17119409946731612, 0.22223935928305802), z4, 0.40000000056916984)
    return fma(z * z2, fma(odd, z2, even), fma(power, _LOG_2, 2.0 * z))


@inlined
def log1p_ratio(x: float, y: float) -> float:
    """``log(1 + x / y)`` for ``x >= 0``."""
    return log_ratio(x + y, y, x)
