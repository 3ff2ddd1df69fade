"""The exponential without branches or libm, so that a loop over it becomes vector instructions."""

import math

from ..backend.dialect import fma, from_bits, inlined, to_bits

_LOG_2 = math.log(2.0)
_LOG_2_REST = 2.3190468138462996e-17
#: Adding this rounds to a whole number, and leaves its biased exponent in the lowest bits.
_ROUNDER = 1.5 * 2.0**52 + 1023.0


@inlined
def vector_exp(x: float) -> float:
    """``exp(x)`` to 1e-15 relative, for `x` from -708.7 to 709.

    Examples
    --------
    >>> vector_exp(0.0), round(vector_exp(-708.0) / math.exp(-708.0), 14)
    (1.0, 1.0)
    """
    rounded = fma(x, 1.0 / _LOG_2, _ROUNDER)
    power = rounded - _ROUNDER
    r = fma(-power, _LOG_2_REST, fma(-power, _LOG_2, x))
    # Taylor's series on |r| <= 0.35, in two halves that do not wait for each other.
    r2 = r * r
    even = fma(fma(fma(r2, 1 / 479001600, 1 / 3628800), r2, 1 / 40320), r2, 1 / 720)
    even = fma(fma(even, r2, 1 / 24), r2, 1 / 2)
    odd = fma(fma(fma(fma(r2, 1 / 39916800, 1 / 362880), r2, 1 / 5040), r2, 1 / 120), r2, 1 / 6)
    return (1.0 + fma(fma(odd, r, even), r2, r)) * from_bits((to_bits(rounded) & 2047) << 52)
