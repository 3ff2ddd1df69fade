"""Each end's moments, summed over its partners one class at a time."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import Kernel, accumulate, first, fma, index, kernel, stride
from .classes import SIDE, Classes
from .laws import DEGREE, HIGH, LOW, UU, UV, VV, WEIGHT, Law, Z

_BEGIN, _CERTAIN, _END, _SKIP = range(4)


class Sums(NamedTuple):
    """The five moments of some ends, and their change along a direction in (u, v) of all ends."""

    moments: Array
    along: Callable[[Array], Array]


class Pairs:
    """Pairs of targets and sources: each target with a range of the sources, less one.

    Parameters
    ----------
    begin, certain, end : array
        A target's partners are the sources from `begin` to `end`; those before `certain` are sure
        to be linked to it.
    skip : array
        The source that a target leaves out; or -1.
    """

    def __init__(
        self, device: Device, law: Law, begin: Array, certain: Array, end: Array, skip: Array
    ) -> None:
        xp = device.xp
        skip = xp.where((skip >= begin) & (skip < end), skip, end)
        self._device, self._kernels = device, _kernels(law)
        self._ranges = xp.stack([x.astype(np.int32) for x in (begin, certain, end, skip)], axis=1)
        self._cost = 4 + float((end - begin).sum()) / max(len(end), 1) / 2

    @classmethod
    def by_key(
        cls, device: Device, law: Law, targets: Array, sources: Array, skip: Array
    ) -> "Pairs":
        """All possible pairs, from the `Classes.key` of the targets and the sorted sources."""
        find = functools.partial(device.xp.searchsorted, sources)
        ends = find(-targets - SIDE), find(-targets), find(-targets, side="right")
        return cls(device, law, *ends, skip)

    def moments(self, targets: Array, sources: Array, count: Array) -> Array:
        """The targets' moments, from tables of parameters and the number of ends at each source."""
        return self._run(0, 5, targets, sources, count)

    def along(
        self, targets: Array, sources: Array, count: Array, own: Array, theirs: Array
    ) -> Array:
        """The change of the first two, as targets move by `own` and sources by `theirs` in all."""
        return self._run(1, 2, targets, sources, count, own, theirs)

    def _run(self, which: int, rows: int, *tables: Array) -> Array:
        device, n = self._device, len(self._ranges)
        out = device.xp.empty((rows, n), dtype=np.float64)
        device.run(self._kernels[which], n, self._ranges, *tables, out, cost=self._cost)
        return out


class Twins:
    """The terms between each of the `targets` and its twin class, `times` over."""

    def __init__(
        self, device: Device, law: Law, classes: Classes, targets: Array, times: Array
    ) -> None:
        xp = device.xp
        twin = classes.twin[targets]
        keys = classes.key[targets] + classes.key[twin]
        possible = (twin >= 0) & (keys <= 0) & (times != 0)
        self._pairs = Pairs(device, law, twin, twin + (keys < 0), twin + possible, twin - 1)
        self._times, self._ones = times, xp.ones(len(classes.key), dtype=np.float64)

    def at(self, targets: Array, table: Array, pick: Callable[[Array], Array]) -> Sums:
        tables = (targets, table, self._ones)
        return Sums(
            self._scaled(self._pairs.moments(*tables)),
            lambda move: self._scaled(self._pairs.along(*tables, pick(move), move)),
        )

    def _scaled(self, terms: Array) -> Array:
        terms *= self._times
        return terms


class ExactSums:
    """The sums of the `targets`, by default all classes, over every class."""

    def __init__(
        self, device: Device, law: Law, classes: Classes, targets: Array | None = None
    ) -> None:
        self._count, self._targets = classes.count, targets
        chosen = device.xp.arange(len(classes.key)) if targets is None else targets
        self._pairs = Pairs.by_key(
            device, law, classes.key[chosen], classes.key, classes.twin[chosen]
        )
        self._twins = Twins(device, law, classes, chosen, classes.count[chosen] - 1.0)

    def at(self, table: Array) -> Sums:
        """The sums under the parameters in `table`."""
        tables = (self._pick(table), table, self._count)
        twins = self._twins.at(tables[0], table, self._pick)

        def along(move: Array) -> Array:
            others = self._pairs.along(*tables, self._pick(move), move * self._count)
            return others + twins.along(move)

        return Sums(self._pairs.moments(*tables) + twins.moments, along)

    def _pick(self, table: Array) -> Array:
        return table if self._targets is None else table.take(self._targets, axis=1)


@functools.cache
def _kernels(law: Law) -> tuple[Kernel, Kernel]:
    moments: Any = law.moments

    @kernel
    def sum_moments(
        start: int, stop: int, ranges: Array, targets: Array, sources: Array, count: Array,
        out: Array,
    ) -> None:  # fmt: skip
        for a in range(first(start), stop, stride()):
            z, high, low = targets[Z, a], targets[HIGH, a], targets[LOW, a]
            certain = np.uint64(ranges[a, _CERTAIN])
            degree, weight, uu, uv, vv = 0.0, 0.0, 0.0, 0.0, 0.0
            for part in range(2):  # before and after the source that is left out
                begin = index(ranges[a, _SKIP] + 1 if part else ranges[a, _BEGIN] + 0)
                for source in range(begin, np.int64(ranges[a, _END if part else _SKIP])):
                    b = np.uint64(source)
                    f, w, f_u, f_v, w_v = moments(
                        z * sources[Z, b], high, low, sources[HIGH, b], sources[LOW, b], b < certain
                    )
                    degree = accumulate(degree, count[b] * f)
                    weight = accumulate(weight, count[b] * w)
                    uu = accumulate(uu, count[b] * f_u)
                    uv = accumulate(uv, count[b] * f_v)
                    vv = accumulate(vv, count[b] * w_v)
            out[DEGREE, a] = degree
            out[WEIGHT, a] = weight
            out[UU, a] = uu
            out[UV, a] = uv
            out[VV, a] = vv

    @kernel
    def sum_changes(
        start: int, stop: int, ranges: Array, targets: Array, sources: Array, count: Array,
        own: Array, theirs: Array, out: Array,
    ) -> None:  # fmt: skip
        for a in range(first(start), stop, stride()):
            z, high, low = targets[Z, a], targets[HIGH, a], targets[LOW, a]
            certain = np.uint64(ranges[a, _CERTAIN])
            degree, weight = 0.0, 0.0
            for part in range(2):
                begin = index(ranges[a, _SKIP] + 1 if part else ranges[a, _BEGIN] + 0)
                for source in range(begin, np.int64(ranges[a, _END if part else _SKIP])):
                    b = np.uint64(source)
                    _, _, f_u, f_v, w_v = moments(
                        z * sources[Z, b], high, low, sources[HIGH, b], sources[LOW, b], b < certain
                    )
                    # The two ends' moves may cancel, so they are added before they are magnified.
                    du = fma(count[b], own[0, a], theirs[0, b])
                    dv = fma(count[b], own[1, a], theirs[1, b])
                    degree = accumulate(degree, fma(f_u, du, f_v * dv))
                    weight = accumulate(weight, fma(f_v, du, w_v * dv))
            out[DEGREE, a] = degree
            out[WEIGHT, a] = weight

    return sum_moments, sum_changes
