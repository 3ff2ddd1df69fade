"""Counting the steps at which an edge is observed, or kept, among those at which it is eligible."""

import math
from collections.abc import Iterator
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from ...backend import Array
from ...backend.dialect import first, index, kernel, stride
from ...errors import InputError
from ...graph.report import counted
from ...results.provenance import Passage
from ..core.eligibility import Eligible, count_eligible, eligible_steps
from ..snapshots import Snapshots

MinWeight: TypeAlias = Annotated[
    float | None, "Count an edge as observed only at steps at which it weighs more than this."
]
ELIGIBLE = Passage("An edge was eligible at the steps at which both of its nodes were present.")
NOT_A_TEST = Passage("The score is descriptive, not a test.")


class Tally(NamedTuple):
    """How many of each edge's eligible steps count, and the first and last that do, or -1."""

    n: Array
    first: Array
    last: Array
    n_eligible: Array

    @classmethod
    def of(cls, snapshots: Snapshots, counts: Array | None) -> "Tally":
        """`counts` is a mask of the observations; None stands for all."""
        device, xp, n = snapshots._device, snapshots._device.xp, snapshots.n_edges
        n_eligible = count_eligible(snapshots, xp.arange(n))[1]
        found = [xp.empty(n, dtype=dtype) for dtype in (np.int64, np.int32, np.int32)]
        given = snapshots.offsets, snapshots.step, as_flags(snapshots, counts)
        device.run(_tally, n, *given, *found, cost=1 + len(given[2]) / max(n, 1))
        return cls(found[0], found[1], found[2], n_eligible)

    def columns(self, word: str) -> dict[str, Array]:
        """The share as "score", and the rest as ``n_word``, ``first_word`` and so on."""
        return {
            "score": self.n / self.n_eligible,
            f"n_{word}": self.n,
            "n_eligible": self.n_eligible,
            f"first_{word}": self.first,
            f"last_{word}": self.last,
        }

    def findings(self) -> tuple[str, ...]:
        """A word on the perfect scores that rest on a single step."""
        single = int(((self.n_eligible == 1) & (self.n == 1)).sum())
        if not single:
            return ()
        perfect = counted(int((self.n == self.n_eligible).sum()), "edge")
        return (f"Of {perfect} with a score of 1, {single:,} had only one eligible step.",)


def heavy_observations(snapshots: Snapshots, min_weight: float | None) -> Array | None:
    """The mask of the observations above `min_weight`, or None for all."""
    if min_weight is None:
        return None
    if math.isnan(min_weight):
        raise InputError("min_weight must be a number; got nan")
    return snapshots.weight > float(min_weight)


def weight_passages(min_weight: float | None) -> list[Passage]:
    if min_weight is None:
        return []
    return [Passage(f"It counted as observed only where its weight exceeded {min_weight:g}.")]


def as_flags(snapshots: Snapshots, mask: Array | None) -> Array:
    """A mask for kernels, to which an empty one stands for all observations."""
    return snapshots._device.xp.empty(0, dtype=np.bool_) if mask is None else mask


def histories(snapshots: Snapshots, edges: Array) -> Iterator[tuple[Eligible, dict[str, Array]]]:
    """Blocks of eligible edge-steps, with the columns edge, step and weight (0 where absent)."""
    xp = snapshots._device.xp
    for block in eligible_steps(snapshots, edges):
        edge = block.edges[xp.searchsorted(block.offsets, xp.arange(len(block.step)), "right") - 1]
        weight = at_steps(snapshots, block, snapshots.weight, 0.0)
        yield block, {"edge": edge, "step": block.step, "weight": weight}


def observed_steps(
    snapshots: Snapshots, observed: Array | None, edges: Array
) -> Iterator[dict[str, Array]]:
    """The columns of `histories`, and whether the edge counts as observed."""
    for block, columns in histories(snapshots, edges):
        yield columns | {"observed": at_steps(snapshots, block, observed, False)}


def at_steps(snapshots: Snapshots, block: Eligible, values: Array | None, absent: float) -> Array:
    """The observations' `values` at a block's edge-steps. None stands for all True."""
    if values is None:
        return block.item >= 0
    xp = snapshots._device.xp
    return xp.where(block.item >= 0, values[xp.maximum(block.item, 0)], absent)


@kernel
def _tally(
    start: int, stop: int, offsets: Array, step: Array, flags: Array, count: Array,
    earliest: Array, latest: Array,
) -> None:  # fmt: skip
    for e in range(first(start), stop, stride()):
        low, high = offsets[e], offsets[e + 1] - 1
        total = high + 1 - low
        if len(flags) > 0:
            total = np.int64(0)
            for i in range(low, high + 1):
                total += np.int64(flags[index(i)])
            while total > 0 and not flags[low]:
                low += 1
            while total > 0 and not flags[high]:
                high -= 1
        count[e] = total
        earliest[e] = step[low] if total > 0 else np.int32(-1)
        latest[e] = step[high] if total > 0 else np.int32(-1)
