"""The variance q of the level's steps: from a half-life, or fitted."""

import math

import numpy as np

from ...errors import InputError
from ...graph.weights import survey
from ...progress import announce
from .evidence import Evidence
from .smoother import innovations

#: The range of a fitted q.
LOWEST_Q, HIGHEST_Q = 1e-6, 1e3
#: At this q nothing is smoothed any more, and nothing overflows yet.
_HUGE_Q = 1e80


def q_of(half_life: float) -> float:
    """The q under which a score's weight in the level halves every `half_life` steps.

    Examples
    --------
    >>> round(q_of(3), 10), round(half_life_of(q_of(3)), 10)
    (0.0536215759, 3.0)
    """
    if not half_life > 0:
        raise InputError(f"half_life must be positive; got {half_life}")
    return checked_q(4 * math.sinh(min(math.log(2) / (2 * half_life), 100)) ** 2)


def half_life_of(q: float) -> float:
    return math.log(2) / (2 * math.asinh(math.sqrt(q) / 2)) if q else math.inf


def checked_q(q: float) -> float:
    if not q >= 0:
        raise InputError(f"q must be 0 or more, or 'fit'; got {q}")
    return min(float(q), _HUGE_Q)


def fitted_q(evidence: Evidence) -> float:
    """The q under which the scores of all series are most likely."""
    from scipy import optimize

    def cost(log_q: float) -> float:
        announce("Fitting q")
        return -math.fsum(
            survey(series.device, innovations(series, math.exp(log_q))[1]).total
            for block in evidence.blocks()
            for series in block.series
        )

    scan = np.linspace(math.log(LOWEST_Q), math.log(HIGHEST_Q), 7)
    costs = [cost(x) for x in scan]
    best = int(np.argmin(costs))
    around = scan[max(best - 1, 0)], scan[min(best + 1, len(scan) - 1)]
    found = optimize.minimize_scalar(cost, bounds=around, options={"xatol": 1e-4})
    if found.fun < costs[best]:
        return math.exp(found.x)
    return {0: LOWEST_Q, len(scan) - 1: HIGHEST_Q}.get(best, math.exp(scan[best]))
