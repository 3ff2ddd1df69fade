"""Whether an edge's weight grows or fades."""

import functools
import math
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np

from ...backend import Array
from ...backend.dialect import first, kernel, stride
from ...results.provenance import Passage, Traits
from ...special.beta import beta_log_sf
from ..core.registry import temporal_method
from ..core.scores import Result
from ..snapshots import Snapshots
from .lines import fit_lines
from .tally import ELIGIBLE, NOT_A_TEST, histories

_SCORES = {"rising": "that slope", "falling": "minus that slope", "either": "that slope's size"}
_T_TEST = Passage(
    "The slopes' two-sided t tests ignore autocorrelation, so their p-values are descriptive too."
)


@temporal_method(
    title="weight trend",
    citation=None,
    traits=Traits(
        "positive",
        "score",
        "Each edge's weight at its eligible steps, 0 where it was absent, was regressed on the "
        "step's number by least squares, for a slope.",
    ),
)
def trend(
    snapshots: Snapshots,
    *,
    direction: Annotated[
        Literal["rising", "falling", "either"], "Which slopes get the highest scores."
    ] = "rising",
    t_test: Annotated[bool, "Add the p-value of a t test of the slope."] = False,
) -> Result:
    """Score each edge by the least-squares slope of its weight.

    The line goes through the edge's eligible steps, with weight 0 where it is absent. With fewer
    than two the slope is NaN, which ranks last.

    The columns are ``slope`` (per step), ``time_slope`` (per unit of time, or per day for dates),
    ``mean``, ``sd`` (of the population), ``cv`` (their ratio) and ``n_eligible``. ``steps()`` gives
    ``weight`` and the line's value, ``fitted``.

    Parameters
    ----------
    data, **options
        As for `network`.
    direction : {"rising", "falling", "either"}
        The ``score`` is the slope, minus the slope, or its absolute value.
    t_test : bool
        Adds ``slope_pvalue`` and ``slope_log_pvalue``, from a two-sided t test; NaN with fewer than
        three steps. It ignores autocorrelation, so it is a description, and ``keep`` ignores it.

    Examples
    --------
    >>> rows = {"t": [0, 10, 20], "from": ["a"] * 3, "to": ["b"] * 3, "weight": [1, 3, 5]}
    >>> scores = trend(rows)
    >>> scores.slope.tolist(), scores.time_slope.tolist(), scores.mean.tolist()
    ([2.0], [0.2], [3.0])
    """
    device, xp = snapshots._device, snapshots._device.xp
    time_slope = None if snapshots._gap else fit_lines(snapshots, snapshots._elapsed()).slope
    n_eligible, mean, sd, slope, *shares = fit_lines(snapshots, shares=t_test)
    score = slope if direction == "rising" else -slope if direction == "falling" else xp.abs(slope)
    values = {
        "score": score,
        "slope": slope,
        "time_slope": slope / snapshots._gap if time_slope is None else time_slope,
        "mean": mean,
        "sd": sd,
        "cv": sd / mean,
        "n_eligible": n_eligible,
    }
    if t_test:
        log_p = xp.empty(len(slope), dtype=np.float64)
        device.run(_t_test, len(slope), n_eligible, *shares, log_p, cost=50)
        values |= {"slope_pvalue": xp.exp(log_p), "slope_log_pvalue": log_p}

    by_step = functools.partial(_by_step, snapshots, n_eligible, mean, slope)
    meaning = Passage(f"An edge's score is {_SCORES[direction]}.")
    return Result(values, by_step, details=(meaning, ELIGIBLE, NOT_A_TEST, *[_T_TEST] * t_test))


def _by_step(
    snapshots: Snapshots, n_eligible: Array, mean: Array, slope: Array, edges: Array
) -> Iterator[dict[str, Array]]:
    xp = snapshots._device.xp
    for block, columns in histories(snapshots, edges):
        edge, lengths = columns["edge"], xp.diff(block.offsets)
        totals = xp.cumsum(block.step, dtype=np.int64)[block.offsets[1:] - 1]
        centre = (xp.diff(totals, prepend=0) / lengths)[xp.searchsorted(block.edges, edge)]
        rise = xp.where(n_eligible[edge] > 1, slope[edge] * (block.step - centre), 0.0)
        yield columns | {"fitted": mean[edge] + rise}


@kernel
def _t_test(
    start: int, stop: int, n: Array, explained: Array, unexplained: Array, log_p: Array
) -> None:
    # Without a trend, the explained share of the variance is Beta(1/2, (n - 2) / 2).
    for e in range(first(start), stop, stride()):
        if n[e] < 3:
            log_p[e] = math.nan
        elif explained[e] == 0.0:
            log_p[e] = 0.0
        elif unexplained[e] == 0.0:
            log_p[e] = -math.inf
        else:
            log_p[e] = beta_log_sf(explained[e], unexplained[e], 0.5, 0.5 * float(n[e] - 2))
