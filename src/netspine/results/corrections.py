"""Corrections for multiple testing, on log p-values. Tests without a value count as p = 1."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..backend import Array, Device, is_array
from .provenance import Traits

#: A p-value within this factor of its cut-off counts as equal to it, so that 1/20 passes at 0.05.
LOG_SLACK = 1e-12


class Correction(NamedTuple):
    title: str
    citation: str


CORRECTIONS = {
    "bonferroni": Correction(
        "Bonferroni",
        "C. E. Bonferroni, Teoria statistica delle classi e calcolo delle probabilità, Pubbl. R. "
        "Ist. Super. Sci. Econ. Commer. Firenze 8, 3 (1936).",
    ),
    "sidak": Correction(
        "Šidák",
        "Z. Šidák, Rectangular confidence regions for the means of multivariate normal "
        "distributions, J. Am. Stat. Assoc. 62, 626 (1967).",
    ),
    "holm": Correction(
        "Holm",
        "S. Holm, A simple sequentially rejective multiple test procedure, Scand. J. Stat. 6, 65 "
        "(1979).",
    ),
    "hochberg": Correction(
        "Hochberg",
        "Y. Hochberg, A sharper Bonferroni procedure for multiple tests of significance, "
        "Biometrika 75, 800 (1988).",
    ),
    "bh": Correction(
        "Benjamini-Hochberg",
        "Y. Benjamini, Y. Hochberg, Controlling the false discovery rate: a practical and powerful "
        "approach to multiple testing, J. R. Stat. Soc. B 57, 289 (1995).",
    ),
    "by": Correction(
        "Benjamini-Yekutieli",
        "Y. Benjamini, D. Yekutieli, The control of the false discovery rate in multiple testing "
        "under dependency, Ann. Stat. 29, 1165 (2001).",
    ),
}


def chosen_correction(correction: str | None, traits: Traits) -> str:
    """The name of the correction that applies, or "none"."""
    if correction == "auto":
        return "bh" if traits.family == "pairs" or traits.corrected else "none"
    return correction or "none"


def significant(device: Device, log_p: Array, alpha: float, correction: str, m: int) -> Array:
    """The mask of the p-values whose adjusted value is at most `alpha`.

    Only those between the strictest and the most lenient cut-off are sorted.
    """
    xp, n = device.xp, len(log_p)
    level = log_level(alpha)
    if correction == "none" or alpha in (0, 1) or n == 0:
        return log_p <= level
    if correction == "sidak":
        return log_p <= float(log_sidak_level(np, alpha, m))
    strict, lenient = level - log_factors(np, np.array([1.0, n]), correction, m)
    certain = log_p <= strict
    if correction == "bonferroni":
        return certain
    (band,) = device.compress((log_p <= lenient) ^ certain, log_p)
    device.sort(band)
    below = int(xp.count_nonzero(certain))
    adjusted = log_factors(
        xp, xp.arange(below + 1, below + 1 + len(band), dtype=np.float64), correction, m
    )
    adjusted += band
    passes = adjusted <= level
    if not bool(passes.any()):
        return certain
    if correction == "holm":  # steps down to the first failure; the others up to the last success
        count = len(band) if bool(passes.all()) else int(passes.argmin())
    else:
        count = len(band) - int(passes[::-1].argmax())
    return log_p <= float(band[count - 1]) if count else certain


def adjust(device: Device, log_p: Array, correction: str, m: int) -> Array:
    """The logarithms of the adjusted p-values, in the same order."""
    xp, n = device.xp, len(log_p)
    if correction == "none" or n == 0:
        return log_p.copy()
    if correction == "sidak":
        # Where m p < 1e-16 it is the answer, and stays finite when p underflows.
        small = log_p + math.log(m)
        p = xp.exp(xp.clip(log_p, -700.0, -1e-16))
        exact = xp.log(-xp.expm1(float(m) * xp.log1p(-p)))
        return xp.where(small < -37.0, small, xp.where(log_p < 0.0, exact, 0.0))
    order = xp.argsort(log_p, kind="stable")
    values = log_p[order] + log_factors(xp, xp.arange(1, n + 1, dtype=np.float64), correction, m)
    if correction == "holm":
        values = -device.running_minimum(-values)
    else:
        values = device.running_minimum(values[::-1])[::-1]
    adjusted = xp.empty_like(log_p)
    adjusted[order] = xp.minimum(values, 0.0)
    return adjusted


def log_level(alpha: float) -> float:
    """The largest log p-value that passes at `alpha`."""
    return math.log(alpha) + LOG_SLACK if alpha else -math.inf


def log_sidak_level(xp: Any, alpha: float, m: int | Array) -> Any:
    """Like `log_level`, after Šidák's correction for `m` tests."""
    share = -xp.expm1(math.log1p(-alpha) / m) / alpha if alpha > 1e-17 else 1 / m
    return log_level(alpha) + xp.log(share)


def log_factors(xp: Any, ranks: Array, correction: str, m: int | Array) -> Array:
    """Turn `ranks`, in place, into the logarithm of what multiplies the p-value of that rank.

    `m` is the number of tests: one for all ranks, or one for each.
    """
    if correction == "bonferroni":
        ranks[:] = m
    elif correction in ("holm", "hochberg"):
        xp.subtract(m + 1.0, ranks, out=ranks)
    elif correction == "by":
        xp.divide(
            m * (_harmonic(xp, m) if is_array(m) else float(_harmonic(np, m))), ranks, out=ranks
        )
    else:
        xp.divide(m * 1.0, ranks, out=ranks)
    return xp.log(ranks, out=ranks)


def _harmonic(xp: Any, m: int | Array) -> Any:
    """``1 + 1/2 + ... + 1/m``."""
    sums, x = xp.cumsum(1.0 / xp.arange(1, 1001)), 1.0 / m
    listed = xp.minimum(m * 1.0, len(sums)).astype(np.int64)
    series = np.euler_gamma - xp.log(x) + x / 2 - x**2 / 12 + x**4 / 120
    return xp.where(m <= len(sums), sums[listed - 1], series)
