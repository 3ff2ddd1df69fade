"""The law of a sum of draws, as a power of a characteristic function, with its error."""

import math

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import Int, first, inlined, kernel, stride
from .spectra import SIZE, Spectra, from_direct_sum, from_transforms, times
from .tilts import OUTSIDE

#: The error allowed for at each frequency, over its scale. Errors are taken to add up in phase.
_ROUNDING = 2.0**-49
_LOG_NEGLIGIBLE = math.log(OUTSIDE)
#: The frequencies in one item of work.
_BAND = 256
#: Direct sums may take this many terms for each point of a row. If they need more, it has none.
_DIRECT_TERMS = 16


def sum_laws(
    device: Device, levels: Array, spectra: Spectra, turns: Array, law: Array, draws: Array
) -> tuple[Array, Array]:
    """The law of the sum of so many `draws` from each `law`, and a bound on its entries' errors.

    Entry x of a row is the chance that the sum less `draws` medians is x, modulo the row's length.
    """
    xp, size = device.xp, spectra.points.shape[1]
    powers = xp.zeros((len(law), size + 2))
    errors = xp.empty((len(law), size // 2 // _BAND + 1), dtype=np.float64)
    wanted = xp.zeros(errors.shape, dtype=np.int64)
    arguments = levels, *spectra, turns, law, draws, powers, errors, wanted
    device.run(_raise, errors.size, 0, *arguments, cost=_BAND)
    wanted *= (wanted.sum(axis=1) * spectra.facts[law, SIZE] <= _DIRECT_TERMS * size)[:, None]
    if bool(wanted.any()):
        device.run(_raise, errors.size, 1, *arguments, cost=_BAND)
    # Beside rounding: the two tails that wrap around, and the frequencies that were left out.
    return device.irfft(powers), errors.sum(axis=1) * (2.0 * _ROUNDING / size) + 3.0 * OUTSIDE


@inlined
def _power(a: float, b: float, exponent: Int, leading_bit: Int) -> tuple[float, float]:
    """``(1 + a + bi) ** exponent`` by squaring. The 1 is kept apart while it outweighs the rest."""
    x = a
    y = b
    bit = leading_bit >> 1
    while bit > 0 and x * x + y * y < 0.25:
        x, y = times(x, y, x + 2.0, y)
        if (exponent & bit) != 0:
            p, q = times(x, y, a, b)
            x += a + p
            y += b + q
        bit >>= 1
    x += 1.0
    while bit > 0:
        x, y = times(x, y, x, y)
        if (exponent & bit) != 0:
            x, y = times(x, y, 1.0 + a, b)
        bit >>= 1
    return x, y


@kernel
def _raise(
    start: int, stop: int, again: int, levels: Array, points: Array, transforms: Array,
    facts: Array, turns: Array, law: Array, draws: Array, powers: Array, errors: Array,
    wanted: Array,
) -> None:  # fmt: skip
    # The first run counts the direct sums that each band wants, and the second makes them.
    for item in range(first(start), stop, stride()):
        row = np.int64(item / float(errors.shape[1]))
        band = item - row * errors.shape[1]
        if again == 1 and wanted[row, band] == 0:
            continue
        n = draws[row]
        leading_bit = np.int64(1)
        while 2 * leading_bit <= n:
            leading_bit *= 2
        negligible = math.exp(2.0 * _LOG_NEGLIGIBLE / (n - 1))
        usual = 16.0 + 4.0 * math.sqrt(float(n))  # several times the most that a smooth law gives
        error = 0.0
        for f in range(band * _BAND, min((band + 1) * _BAND, np.int64(len(turns)) >> 1)):
            a, b, scale = from_transforms(transforms, facts, turns, law[row], f)
            norm = (1.0 + a) * (1.0 + a) + b * b
            if norm > negligible:
                x, y = _power(a, b, n, leading_bit)
                modulus = math.sqrt(x * x + y * y)
                gain = n * modulus / math.sqrt(norm)
                if gain * scale > usual and again == 0:
                    wanted[row, band] += 1
                elif gain * scale > usual:
                    a, b, scale = from_direct_sum(levels, points, facts, turns, law[row], f)
                    x, y = _power(a, b, n, leading_bit)
                powers[row, 2 * f] = x
                powers[row, 2 * f + 1] = y
                error += modulus + gain * scale
        errors[row, band] = error
