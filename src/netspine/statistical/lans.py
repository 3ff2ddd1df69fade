"""Locally adaptive network sparsification."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from ..backend import Array
from ..backend.dialect import first, from_bits, index, inlined, kernel, prefetch, stride, to_bits
from ..backend.edge_map import Edges
from ..backend.segments import sorted_weights
from ..engine.driver import method
from ..engine.model import EndRule, Ends, Model, charge_for_ends, choose_end, rule_code
from ..graph.summary import Summary
from ..results.provenance import Traits

AHEAD = 8


@method(
    title="LANS filter",
    citation="N. J. Foti, J. M. Hughes, D. N. Rockmore, Nonparametric sparsification of complex "
    "multiscale networks, PLoS ONE 6, e16431 (2011).",
    traits=Traits(
        "positive",
        "rank",
        "An edge's p at a node is the share of that node's edges that outweigh it; this is a "
        "rank, not a test.",
    ),
    chunk="node",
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
        device, source, target, weight, offset = edges
        offsets, values = sorted_weights(edges, self.n_ends)
        out = device.xp.empty(len(weight), dtype=np.float64)
        settings = (offset, offsets, values, int(self.inclusive), rule_code(self.ends))
        device.run(_rank, len(weight), source, target, weight, *settings, out, stage="Scoring")
        return {"log_pvalue": out}


@inlined
def _share_above(values: Array, begin: int, end: int, bar: float) -> float:
    """The share of ``values[begin:end]`` above `bar`, by a binary search without branches."""
    low = begin
    size = end - begin
    while size > 1:
        half = size >> 1
        low += half * np.int64(values[index(low + half - 1)] <= bar)
        size -= half
    return float(end - low - np.int64(values[index(low)] <= bar)) / float(end - begin)


@kernel
def _rank(
    start: int, stop: int, source: Array, target: Array, weight: Array, offset: int,
    offsets: Array, values: Array, inclusive: int, rule: float, out: Array,
) -> None:  # fmt: skip
    for e in range(first(start), stop, stride()):
        later = index(min(e + 2 * AHEAD, stop - 1))
        prefetch(offsets, index(source[later]))
        prefetch(offsets, target[later] + offset)
        soon = index(min(e + AHEAD, stop - 1))
        _prefetch_segment(offsets, values, index(source[soon]))
        _prefetch_segment(offsets, values, index(target[soon] + offset))
        i = index(source[e])
        j = index(target[e] + offset)
        bar = from_bits(to_bits(float(weight[e])) - inclusive)  # the next float down, if inclusive
        at_source = _share_above(values, offsets[i], offsets[i + 1], bar)
        at_target = _share_above(values, offsets[j], offsets[j + 1], bar)
        share = choose_end(rule, at_source, at_target)
        log_p = math.log(share) if share > 0.0 else -math.inf
        out[e] = charge_for_ends(
            rule, log_p, float(offsets[i + 1] - offsets[i]), float(offsets[j + 1] - offsets[j])
        )


@inlined
def _prefetch_segment(offsets: Array, values: Array, end: int) -> None:
    begin = offsets[end]
    size = offsets[end + 1] - begin
    prefetch(values, begin + (size >> 3))
    prefetch(values, begin + (size >> 1))
    prefetch(values, begin + size - 1 - (size >> 3))
