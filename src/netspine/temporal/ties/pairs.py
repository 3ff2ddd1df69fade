"""The significant-tie filter."""

import math
from functools import partial

from ...graph.report import counted
from ...results.provenance import Passage, Traits
from ..core.eligibility import count_eligible
from ..core.registry import temporal_method
from ..core.scores import Result
from ..descriptive.tally import observed_steps
from ..snapshots import Snapshots
from .model import ActivityModel

CITATION = (
    "T. Kobayashi, T. Takaguchi, A. Barrat, The structured backbone of temporal social ties, "
    "Nat. Commun. 10, 220 (2019)."
)
NULL = (
    "In its null model a pair is observed at each step with a chance that is the product of its "
    "nodes' activities, which were fitted by maximum likelihood."
)
IGNORED = Passage("The model ignores weights and presence: every step is a trial for every pair.")


@temporal_method(
    title="significant-tie filter",
    citation=CITATION,
    traits=Traits("positive", "pvalue", NULL, family="pairs"),
    directions=("undirected",),
)
def significant_ties(snapshots: Snapshots) -> Result:
    """Test whether a pair is observed at more steps than the activities of its nodes explain.

    For a pair observed at m of the T steps, ``p = P(X >= m)`` with X ~ Binomial(T, a_i a_j) [1]_.
    The activities a are fitted to all pairs, in time proportional to the edges. ``keep`` corrects
    over all pairs of nodes that have an edge.

    The model ignores weights and presence. Two nodes that are there for the same short time can
    be significant for that reason alone; the summary says how much absence there is.

    The other columns are ``n_obs``, ``expected`` and ``n_eligible``, and ``model.activity`` has
    an entry for each node. `significant_triangles` tests triangles against the same model.

    Parameters
    ----------
    data, **options
        As for `network`. It must be undirected.

    Raises
    ------
    ConvergenceError
        If no activities fit with every ``a_i a_j < 1``, as when the steps are so long that the
        most active nodes meet in all of them, or if all edges share one node.

    References
    ----------
    .. [1] Kobayashi, Takaguchi and Barrat, Nat. Commun. 10, 220 (2019).

    Examples
    --------
    >>> rows = [(t, "a", "b") for t in range(6)] + [(t, "c", "d") for t in range(4, 10)]
    >>> scores = significant_ties(rows, time=0)
    >>> scores.expected.round(6).tolist(), scores.pvalue.round(4).tolist()
    ([2.0, 2.0], [0.0064, 0.0064])
    """
    device, union, n_steps = snapshots._device, snapshots.union, snapshots.n_steps
    model = ActivityModel.fit(snapshots)
    n_obs = device.xp.diff(snapshots.offsets)
    chance = model.activity[union.source] * model.activity[union.target]
    n_eligible = count_eligible(snapshots, device.xp.arange(union.n_edges))[1]
    values = {
        "log_pvalue": model.log_tail(device, n_obs, chance),
        "n_obs": n_obs,
        "expected": n_steps * chance,
        "n_eligible": n_eligible,
    }
    findings = []
    if missed := union.n_edges * n_steps - int(n_eligible.sum()):
        findings.append(
            f"The average edge had an absent node at {missed / (union.n_edges * n_steps):.1%} of "
            f"the {counted(n_steps, 'step')}, which the test counts as chances to meet."
        )
    return Result(
        values,
        partial(observed_steps, snapshots, None),
        model=model,
        details=(IGNORED,),
        findings=tuple(findings),
        n_pairs=partial(math.comb, model.n_active, 2),
    )
