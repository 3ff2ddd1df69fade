"""The disparity filter."""

import math

from ..backend import Array
from ..backend.device import Formula
from ..backend.dialect import inlined, scalar
from ..backend.sums import degree, is_packed, others, strength
from ..engine.driver import method
from ..engine.model import EndModel, Ends, Model
from ..graph.summary import Summary
from ..results.provenance import Traits
from ..special.vector_log import log_ratio


@method(
    title="disparity filter",
    citation="M. Á. Serrano, M. Boguñá, A. Vespignani, Extracting the multiscale backbone of "
    "complex weighted networks, PNAS 106, 6483 (2009).",
    traits=Traits(
        "positive",
        "pvalue",
        "Its null model divides each node's strength among its edges uniformly at random.",
        family="edges",
    ),
    stacks=lambda options: True,
)
def disparity(summary: Summary, *, ends: Ends = "auto") -> Model:
    """Test whether an edge carries more of a node's strength than a random division would.

    At an end of strength s and degree k, an edge of weight w has ``p = (1 - w / s) ** (k - 1)``
    [1]_. An end of degree 1 has p = 1, so the other end decides. The unit of weight does not
    matter. The cost is two passes over the edges.

    Parameters
    ----------
    data, **options
        As for `network`.
    ends : {"auto", "min", "max", "source", "target", "bonferroni"}
        How the p-values of the two ends combine. "auto" takes the smaller, and corrects with the
        "bonferroni" rule, which doubles it if both ends have other edges.

    References
    ----------
    .. [1] Serrano, Boguñá and Vespignani, PNAS 106, 6483 (2009).

    Examples
    --------
    >>> disparity([("a", "b", 2), ("a", "c", 1), ("a", "d", 1)]).pvalue.round(4).tolist()
    [0.25, 0.5625, 0.5625]
    """
    return EndModel(Formula(_log_pvalue, _extreme_log_pvalue), summary.ends, ends)


@inlined
def _log_pvalue(weight: float, table: Array, i: int, constants: Array) -> float:
    rivals = degree(table, i) - 1.0
    s = strength(table, i)
    rest = others(weight, table, i)
    log_p = rivals * log_ratio(rest, s, -weight)
    in_range = is_packed(table) or (rest > 1e-307) & (s < 1e307)
    return (log_p if in_range else math.nan) if rivals > 0.0 else 0.0


@scalar
def _extreme_log_pvalue(weight: float, table: Array, i: int, constants: Array) -> float:
    """For weights at the very ends of a float's range."""
    rivals = degree(table, i) - 1.0
    s = strength(table, i)
    if weight < 0.5 * s:
        return rivals * math.log1p(-weight / s)
    return rivals * (math.log(others(weight, table, i)) - math.log(s)) if rivals > 0.0 else 0.0
