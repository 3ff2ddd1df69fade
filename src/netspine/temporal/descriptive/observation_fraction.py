"""How often an edge is there."""

from functools import partial

from ...results.provenance import Traits
from ..core.registry import temporal_method
from ..core.scores import Result
from ..snapshots import Snapshots
from .tally import (
    ELIGIBLE,
    NOT_A_TEST,
    MinWeight,
    Tally,
    heavy_observations,
    observed_steps,
    weight_passages,
)


@temporal_method(
    title="observation fraction",
    citation=None,
    traits=Traits(
        "positive",
        "score",
        "An edge's score is the share of its eligible steps at which it was observed.",
    ),
)
def observation_fraction(snapshots: Snapshots, *, min_weight: MinWeight = None) -> Result:
    """Score each edge by the share of its eligible steps at which it is observed.

    An edge is eligible at the steps at which both of its nodes are present, so the score depends
    on ``presence``. A score of 1 may rest on a single step: read it with ``n_eligible``.

    The other columns are ``n_obs``, ``n_eligible``, and the steps ``first_obs`` and ``last_obs``
    (-1 if none), whose times are in the tables. ``steps()`` gives ``weight`` and ``observed``.

    Parameters
    ----------
    data, **options
        As for `network`.
    min_weight : float, optional
        An edge counts as observed only where it weighs more than this.

    Examples
    --------
    >>> rows = {"t": [0, 1, 3, 2], "from": ["a", "a", "a", "b"], "to": ["b", "b", "b", "c"]}
    >>> scores = observation_fraction(rows)
    >>> scores.score.tolist(), scores.n_eligible.tolist()
    ([0.75, 1.0], [4, 1])
    """
    observed = heavy_observations(snapshots, min_weight)
    tally = Tally.of(snapshots, observed)
    return Result(
        tally.columns("obs"),
        partial(observed_steps, snapshots, observed),
        details=(ELIGIBLE, *weight_passages(min_weight), NOT_A_TEST),
        findings=tally.findings(),
        step_columns=("first_obs", "last_obs"),
    )
