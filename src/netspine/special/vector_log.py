"""Logarithms without branches or libm, so that a loop over them becomes vector instructions."""

import math

from ..backend.dialect import fma, from_bits, inlined, to_bits

LOG_2 = math.log(2.0)
_ROOT_HALF = to_bits(math.sqrt(0.5))
_MAGIC = 1.5 * 2.0**52
_MAGIC_BITS = to_bits(_MAGIC)


@inlined
def log_near(value: float, less_one: float) -> float:
    """``log(value)`` for a positive, normal `value`, to about 3e-16 relative.

    `less_one` is ``value - 1``, formed without cancellation. It is used when `value` is close to 1.
    """
    # value = 2**exponent * mantissa, with the mantissa between sqrt(1/2) and sqrt(2).
    exponent = (to_bits(value) - _ROOT_HALF) >> 52
    mantissa = from_bits(to_bits(value) - exponent * 2**52)
    excess = less_one if exponent == 0 else mantissa - 1.0
    # log(mantissa) = 2 atanh(z), by its series in z**2 < 0.03, in two interleaved halves.
    z = excess / (2.0 + excess)
    z2 = z * z
    z4 = z2 * z2
    even = fma(fma(fma(fma(z4, 2 / 19, 2 / 15), z4, 2 / 11), z4, 2 / 7), z4, 2 / 3)
    odd = fma(fma(fma(z4, 2 / 17, 2 / 13), z4, 2 / 9), z4, 2 / 5)
    log_mantissa = fma(z * z2, fma(odd, z2, even), 2.0 * z)
    # AVX2 cannot convert an int64 to a float, but it can add one to a float's bits.
    return fma(from_bits(_MAGIC_BITS + exponent) - _MAGIC, LOG_2, log_mantissa)


@inlined
def vector_log(x: float) -> float:
    """``log(x)`` for a positive, normal `x`."""
    return log_near(x, x - 1.0)


@inlined
def vector_log1p(x: float) -> float:
    """``log(1 + x)`` for ``x > -1``."""
    return log_near(1.0 + x, x)
