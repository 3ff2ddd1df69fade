"""Whether an edge stays once it is there."""

import math
from functools import partial
from typing import Annotated, Literal

import numpy as np

from ...backend import Array
from ...backend.dialect import first, index, kernel, stride
from ...results.provenance import Passage, Traits
from ..core.eligibility import eligible_runs
from ..core.registry import temporal_method
from ..core.scores import Result
from ..snapshots import Snapshots
from .tally import (
    ELIGIBLE,
    NOT_A_TEST,
    MinWeight,
    as_flags,
    heavy_observations,
    observed_steps,
    weight_passages,
)

_SCORES = {
    "persistence": "the share of its observed steps, among those with a next step, at whose next "
    "step it was observed again",
    "max_run": "the length of its longest run",
    "mean_run": "the mean length of its runs",
}
_INELIGIBLE = {
    "skip": "Its other steps were skipped, so they did not end a run.",
    "break": "Its other steps counted as absences.",
}


@temporal_method(
    title="persistence score",
    citation=None,
    traits=Traits(
        "positive", "score", "A run is an unbroken stretch of steps at which an edge was observed."
    ),
)
def persistence(
    snapshots: Snapshots,
    *,
    rank_by: Annotated[
        Literal["persistence", "max_run", "mean_run"], "The column that serves as the score."
    ] = "persistence",
    ineligible: Annotated[
        Literal["skip", "break"], "Whether a step at which a node is absent ends a run."
    ] = "skip",
    min_weight: MinWeight = None,
) -> Result:
    """Score each edge by the chance that, once observed, it is observed at the next step too.

    A *run* is a maximal stretch of steps at which the edge is observed. Persistence is
    ``(n_obs - n_runs) / n_obs``, with one less in the denominator if the edge is observed at its
    last step, which has no next. It is NaN if that leaves 0, and NaN ranks last.

    The columns are ``persistence``, ``n_runs``, ``max_run``, ``mean_run``, ``n_obs`` and
    ``n_eligible``. ``steps()`` gives ``weight`` and ``observed``.

    Parameters
    ----------
    data, **options
        As for `network`.
    rank_by : {"persistence", "max_run", "mean_run"}
        The column that is also the ``score``.
    ineligible : {"skip", "break"}
        The steps at which one of the edge's nodes is absent are left out, or count as absences.
    min_weight : float, optional
        An edge counts as observed only where it weighs more than this.

    Examples
    --------
    >>> rows = {"t": [0, 1, 2, 5, 6], "from": ["a"] * 5, "to": ["b"] * 5}
    >>> scores = persistence(rows, freq=1)
    >>> scores.score.tolist(), scores.n_runs.tolist(), scores.max_run.tolist()
    ([0.75], [2], [3])
    """
    device, xp, n = snapshots._device, snapshots._device.xp, snapshots.n_edges
    observed = heavy_observations(snapshots, min_weight)
    values = {name: xp.empty(n, dtype=np.float64) for name in ("persistence", "mean_run")}
    values |= {name: xp.empty(n, np.int64) for name in ("max_run", "n_runs", "n_obs", "n_eligible")}
    seen = snapshots.offsets, snapshots.step, as_flags(snapshots, observed)
    n_steps = snapshots.n_steps if ineligible == "break" else 0
    for runs in eligible_runs(snapshots):
        cost = snapshots.n_observations / n + len(runs.begin) / len(runs.edges)
        device.run(_find_runs, len(runs.edges), *runs, *seen, n_steps, *values.values(), cost=cost)
    score = Passage(f"An edge's score is {_SCORES[rank_by]}.")
    counted = ELIGIBLE, *weight_passages(min_weight), Passage(_INELIGIBLE[ineligible])
    return Result(
        {"score": values[rank_by].astype(np.float64, copy=False), **values},
        partial(observed_steps, snapshots, observed),
        details=(score, *counted, NOT_A_TEST),
    )


@kernel
def _find_runs(
    start: int, stop: int, edges: Array, spells: Array, begin: Array, end: Array, offsets: Array,
    step: Array, flags: Array, n_steps: int, persistence: Array, mean_run: Array, max_run: Array,
    n_runs: Array, n_obs: Array, n_eligible: Array,
) -> None:  # fmt: skip
    # Steps are numbered among the eligible ones, or among all if `n_steps` is not 0.
    for k in range(first(start), stop, stride()):
        e = edges[k]
        low, until = offsets[e], offsets[e + 1]
        eligible, total, runs = np.int64(0), np.int64(0), np.int64(0)
        opened, longest, previous = np.int64(0), np.int64(0), np.int64(-2)
        for r in range(spells[k], spells[k + 1]):
            shift = np.int64(0) if n_steps > 0 else eligible - begin[r]
            eligible += end[r] - begin[r]
            high = until if r + 1 == spells[k + 1] else low
            while high < until and step[index(high)] < end[r]:
                high += 1
            # An edge that is observed throughout a spell needs only the first of its steps.
            unbroken = len(flags) == 0 and high - low == end[r] - begin[r]
            size = high - low if unbroken else np.int64(1)
            for i in range(low, high + 1 - size):
                if len(flags) == 0 or flags[index(i)]:
                    place = step[index(i)] + shift
                    runs += np.int64(place != previous + 1)
                    opened = place if place != previous + 1 else opened
                    previous = place + size - 1
                    longest = max(longest, previous + 1 - opened)
                    total += size
            low = high
        chances = total - np.int64(previous + 1 == (n_steps if n_steps > 0 else eligible))
        persistence[e] = float(total - runs) / float(chances) if chances > 0 else math.nan
        mean_run[e] = float(total) / float(runs) if runs > 0 else math.nan
        max_run[e] = longest
        n_runs[e] = runs
        n_obs[e] = total
        n_eligible[e] = eligible
