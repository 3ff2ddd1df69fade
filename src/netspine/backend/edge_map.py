"""One value per edge, from its weight and the rows of its two ends in a table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .device import Device
from .dialect import Array, Function


class Edges(NamedTuple):
    """Edges as flat arrays on one device: int32 node codes, and int64 or float64 weights.

    Tables have a row for each end. The source's row is its code, and the target's is its code
    plus `target_offset`: 0 if undirected, and the number of nodes if directed.
    """

    device: Device
    source: Array
    target: Array
    weight: Array
    target_offset: int


@dataclass(frozen=True)
class Formula:
    """Dialect functions ``(weight, ends, i, j, constants) -> float``; either may be left out.

    They may read ``ends[i, c]``, ``ends[j, c]``, ``ends.shape[1]`` and `constants`.

    Attributes
    ----------
    fast
        Marked `inlined`, free of loops of varying length and of calls to libm. It returns NaN
        where it would be inaccurate.
    exact
        Called where `fast` gave NaN.
    """

    fast: Function | None = None
    exact: Function | None = None


def edge_map(
    formula: Formula, edges: Edges, ends: Array, constants: Array, out: Array | None = None
) -> Array:
    """Evaluate `formula` on every edge, into `out`, which may be the weights themselves.

    `ends` is a 2-D and `constants` a 1-D float64 array.
    """
    device, source, target, weight, target_offset = edges
    if out is None:
        out = device.xp.empty(len(weight), dtype=np.float64)
    loop = device.edge_kernel(formula.fast, formula.exact, ends.shape[1])
    arguments = (source, target, weight, ends, target_offset, constants, out)
    device.run(loop, len(weight), *arguments, stage="Scoring")
    return out
