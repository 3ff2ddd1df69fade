"""Locally adaptive network sparsification."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from ..backend import Array
from ..backend.device import Edges, Formula
from ..backend.dialect import inlined, to_bits
from ..backend.ranks import count_heavier
from ..engine.driver import method
from ..engine.model import EndRule, Ends, Model, charge_for_ends, choose_end, rule_code
from ..graph.summary import Summary
from ..results.provenance import Traits
from ..special.vector_log import log_ratio


@method(
    title="LANS filter",
    citation="N. J. Foti, J. M. Hughes, D. N. Rockmore, Nonparametric sparsification of complex "
    "multiscale networks, PLoS ONE 6, e16431 (2011).",
    traits=Traits(
        "positive",
        "rank",
        "An edge's p at a node is the share of that node's edges that outweigh it (or, with "
        "inclusive ties, equal it too); this is a rank, not a test.",
    ),
    chunk="node",
    stacks=lambda options: True,
)
def lans(
    summary: Summary,
    *,
    ties: Annotated[
        Literal["strict", "inclusive"], "Count the heavier edges only, or the equal ones too."
    ] = "strict",
    ends: Ends = "auto",
) -> Model:
    """Rank each edge among the edges of its ends (locally adaptive network sparsification).

    At an end of degree k, p is the number of its edges that are heavier, over k [1]_. Only the
    order of the weights matters. Every node's heaviest edges get p = 0, so no node is lost. The
    value is a rank: ``keep`` takes ``alpha``, but no correction. The cost is a sort of each
    node's weights.

    Parameters
    ----------
    data, **options
        As for `network`.
    ties : {"strict", "inclusive"}
        "inclusive" also counts the edges of equal weight, itself included, so that p >= 1 / k.
    ends : str
        As for `disparity`.

    References
    ----------
    .. [1] Foti, Hughes and Rockmore, PLoS ONE 6, e16431 (2011).

    Examples
    --------
    >>> lans([("a", "b", 3), ("a", "c", 1), ("b", "c", 2)]).pvalue.tolist()
    [0.0, 0.5, 0.0]
    """
    return RankModel(summary.n_ends, ties == "inclusive", ends)


@dataclass(frozen=True)
class RankModel:
    n_ends: int
    inclusive: bool
    ends: EndRule

    def score(self, edges: Edges) -> dict[str, Array]:
        counts, degrees = count_heavier(edges, self.n_ends, inclusive=self.inclusive)
        # An edge's two counts travel as the bits of its weight, and its value takes their place.
        words = counts.view(np.float64)
        rule = edges.device.xp.full(1, rule_code(self.ends), dtype=np.float64)
        table = degrees.reshape(self.n_ends, 1)
        edges.device.map_edges(
            Formula(_log_share), edges._replace(weight=words), table, rule, words
        )
        return {"log_pvalue": words}


@inlined
def _log_share(counts: float, degrees: Array, i: int, j: int, constants: Array) -> float:
    rule = np.int32(constants[0])
    at_source = float(np.int32(to_bits(counts))) / degrees[i, 0]
    at_target = float(np.int32(to_bits(counts) >> 32)) / degrees[j, 0]
    share = choose_end(rule, at_source, at_target)
    log_p = log_ratio(share, 1.0, share - 1.0) if share > 0.0 else -math.inf
    return charge_for_ends(rule, log_p, degrees[i, 0], degrees[j, 0])
