"""The pairs that the degrees alone force to have an edge, or to have none.

A node that is linked to all others forces its pairs, and so do subtler patterns. No finite z gives
such a pair its chance of 1 or 0, and an impossible pair must not constrain its ends' weights. So
each end gets a whole *level*: a pair is certain if its levels add up to more than 0, impossible if
to less, and otherwise left to the fit.
"""

from typing import Any

import numpy as np

from ...backend import Array


def levels(xp: Any, out_degree: Array, in_degree: Array, count: Array) -> tuple[Array, Array]:
    """The level of the outgoing and of the incoming end of each class of `count` nodes.

    The classes, all in int64, must be in descending order of out-degree and then of in-degree. The
    first k nodes can send node j at most ``min(in_degree[j], k - [j is among them])`` arcs. Where
    they need all of those, the Fulkerson-Chen-Anstee inequality is tight, and forces pairs.

    Examples
    --------
    The middle pair of a path of four nodes is certain, and its tips cannot be linked.

    >>> levels(np, np.array([2, 1]), np.array([2, 1]), np.array([2, 2]))
    (array([2, 0]), array([ 0, -2]))
    """
    size = xp.cumsum(count)

    def total_below(values: Array, weights: Array, side: str) -> Array:
        order = xp.argsort(values, kind="stable")
        running = xp.concatenate([xp.zeros(1, dtype=np.int64), xp.cumsum(weights[order])])
        return running[xp.searchsorted(values[order], size, side=side)]

    short = total_below(in_degree, count, "left")
    room = total_below(in_degree, count * in_degree, "left") + size * (size[-1] - short)
    # The nodes among the first k that take k arcs or more would need a loop.
    spans = count * (in_degree >= size)
    loops = xp.cumsum(spans) - total_below(in_degree, spans, "left")
    tight = size[room - loops == xp.cumsum(count * out_degree)]

    def tight_from(k: Array) -> Array:
        return len(tight) - xp.searchsorted(tight, k, side="left")

    def filled_from(spare: int) -> Array:
        """The number of cuts whose nodes could send an end `spare` more arcs than it takes."""
        outside = xp.maximum(tight_from(in_degree + spare) - tight_from(size), 0)
        return outside + tight_from(xp.maximum(in_degree + spare + 1, size))

    sending = 2 * tight_from(size)
    usual = sending[out_degree > 0][-1]
    return sending - usual, usual - filled_from(0) - filled_from(1)
