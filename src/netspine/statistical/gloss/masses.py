"""An edge's p-value from the windows of its ends, and whether their errors could spoil it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...backend import Array
from ...backend.device import Edges
from ...backend.dialect import Int, accumulate, atomic_min, first, inlined, kernel, scalar, stride
from .histogram import Histogram
from .levels import Scale
from .windows import FLUSHED, LOG, PLACE, PLAIN, REACH, WINDOW, Windows

#: The error that each end may add to ln p, over max(1, |ln p|). With their product that is 9e-10.
TOLERANCE = 3e-10
#: Marks a window that no edge doubts.
_SOUND = 2**62
#: Entries that were flushed to zero cannot matter to a larger sum.
_SAFE = FLUSHED * 1e15
#: No ratio of shares makes up for a term whose logarithm is this far below another.
_NEGLIGIBLE = 80.0


@dataclass(frozen=True, eq=False, repr=False)
class WindowModel:
    """The fitted filter. It can score the edges that it was fitted to."""

    scale: Scale
    histogram: Histogram
    ends: Array
    values: Array
    findings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<GloSS null model: {self.histogram.distinct:,} distinct weights>"

    def score(self, edges: Edges) -> dict[str, Array]:
        return {"log_pvalue": self._log_tail(edges, strict=False)}

    def beyond(self, edges: Edges) -> Array:
        """The log chance of a larger weight than each edge's."""
        return self._log_tail(edges, strict=True)

    def _log_tail(self, edges: Edges, strict: bool) -> Array:
        out = edges.device.xp.empty(len(edges.weight), dtype=np.float64)
        arguments = *self._arguments(edges), int(strict), out
        edges.device.run(_score, len(out), *arguments, stage="Scoring", cost=self._edge_cost)
        return out

    def doubts(
        self, chunks: Iterable[Edges], windows: Windows, changed: Array
    ) -> tuple[Array, Array]:
        """The windows whose errors could spoil an edge, and the least s - w of those edges in each.

        Only edges that read one of the `changed` windows are checked.
        """
        device, xp = windows.device, windows.device.xp
        rough = 2.0 * windows.worst > TOLERANCE
        is_changed = xp.zeros(len(windows), dtype=bool)
        is_changed[changed] = True
        # Where the least F(s - w) lies, counted from the end of the table.
        lowest = xp.full(len(windows), _SOUND, dtype=np.uint64)
        for edges in chunks if bool(rough.any()) else ():
            arguments = *self._arguments(edges), windows.errors, rough, is_changed, lowest
            n = len(edges.weight)
            device.run(_doubt, n, *arguments, stage="Checking", cost=self._edge_cost)
        doubted = xp.flatnonzero(lowest != _SOUND)
        place = self.values.shape[1] - lowest[doubted].astype(np.int64)
        return doubted, windows.top[doubted] - (place - windows.starts[doubted])

    @property
    def _edge_cost(self) -> float:
        return 10 + len(self.histogram.levels) / 10

    def _arguments(self, edges: Edges) -> tuple[Array, ...]:
        histogram = self.histogram
        rank = histogram.count_up_to(self.scale.levels(edges)) - 1
        law = histogram.levels, histogram.shares, histogram.run
        return edges.source, edges.target, edges.target_offset, rank, *law, self.ends, self.values


@inlined
def _mass(shares: Array, u: Int, one: Array, i: Int, other: Array, j: Int) -> float:
    # Unsigned indices let a loop run as vector instructions. The ends may swap, and no bit changes.
    return shares[np.uint64(u)] * (one[PLAIN, np.uint64(i)] * other[PLAIN, np.uint64(j)])


@scalar
def _log_mass(
    levels: Array, shares: Array, run: Int,
    one: Array, i: Int, other: Array, j: Int, begin: Int, end: Int,
) -> float:  # fmt: skip
    """The log of the sum of ``P(v) one[i + v] other[j + v]`` over ``levels[begin:end]``."""
    total = 0.0
    for u in range(begin, min(end, run)):
        total = accumulate(total, _mass(shares, u, one, i + u, other, j + u))
    for u in range(max(begin, run), end):
        total = accumulate(total, _mass(shares, u, one, i + levels[u], other, j + levels[u]))
    if total > _SAFE:
        return math.log(total)
    peak = -math.inf
    total = 0.0
    for u in range(begin, end):
        term = one[LOG, i + levels[u]] + other[LOG, j + levels[u]]
        if shares[u] > 0.0 and term > peak - _NEGLIGIBLE:
            if term > peak:
                total = total * math.exp(peak - term) + shares[u]
                peak = term
            else:
                total += shares[u] * math.exp(term - peak)
    return peak + math.log(total)


@scalar
def _split(
    levels: Array, shares: Array, run: Int,
    one: Array, i: Int, other: Array, j: Int, rank: Int, reach: Int,
) -> tuple[float, float]:  # fmt: skip
    """`_log_mass` below the level of this `rank`, and from there on: the *head* and the *tail*."""
    head = _log_mass(levels, shares, run, one, i, other, j, np.int64(0), rank)
    return head, _log_mass(levels, shares, run, one, i, other, j, rank, reach)


@scalar
def _log_share(part: float, rest: float) -> float:
    """``ln(a / (a + b))`` from ``ln a`` and ``ln b``."""
    return min(part - rest, 0.0) - math.log1p(math.exp(-math.fabs(part - rest)))


@kernel
def _score(
    start: int, stop: int, source: Array, target: Array, offset: int, rank: Array,
    levels: Array, shares: Array, run: int, ends: Array, values: Array, strict: int, out: Array,
) -> None:  # fmt: skip
    for e in range(first(start), stop, stride()):
        i = np.int64(source[e])
        j = target[e] + offset
        u = rank[e] + strict
        reach = min(ends[i, REACH], ends[j, REACH])
        log_p = -math.inf if strict else 0.0
        if u > 0 and u < reach:
            a = ends[i, PLACE]
            b = ends[j, PLACE]
            head, tail = _split(levels, shares, run, values, a, values, b, u, reach)
            log_p = _log_share(tail, head)
        out[e] = log_p


@kernel
def _doubt(
    start: int, stop: int, source: Array, target: Array, offset: int, rank: Array,
    levels: Array, shares: Array, run: int, ends: Array, values: Array,
    errors: Array, rough: Array, changed: Array, lowest: Array,
) -> None:  # fmt: skip
    for e in range(first(start), stop, stride()):
        i = np.int64(source[e])
        j = target[e] + offset
        u = rank[e]
        reach = min(ends[i, REACH], ends[j, REACH])
        here = ends[i, WINDOW]
        there = ends[j, WINDOW]
        unsure = (changed[here] or changed[there]) and (rough[here] or rough[there])
        if unsure and u > 0 and u < reach:
            a = ends[i, PLACE]
            b = ends[j, PLACE]
            head, tail = _split(levels, shares, run, values, a, values, b, u, reach)
            log_p = _log_share(tail, head)
            for side in range(2):
                window = here if side == 0 else there
                own = a if side == 0 else b
                if rough[window]:
                    other = a + b - own
                    x, y = _split(levels, shares, run, errors, own, values, other, u, reach)
                    # ln p moves by 1 - p times the relative error of the head, and of the tail.
                    error = math.exp(x - tail + log_p) - math.expm1(log_p) * math.exp(y - tail)
                    if error > TOLERANCE * max(1.0, -log_p):
                        atomic_min(lowest, window, np.uint64(values.shape[1] - own - levels[u]))
