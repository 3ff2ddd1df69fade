"""Moving the parameters without closing a gap.

A pair needs ``v + v' < 0``. In a sparse network its chance of an edge is so small that the
equations hardly feel this wall before they hit it, and halving the whole step for the sake of one
pair makes a solver crawl. So each end's step is bent on its own. All ends stay below 0 but the
largest, the *leader*, which pushes the wall of the others back by as much as it exceeds 0.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import Kernel, first, kernel, stride
from ...backend.sums import rounding_error
from .classes import Classes
from .laws import HIGH, LOW, Law, Z

#: The leader may cross 0 once it is this much nearer to it than the next end.
LEAD = 0.05
#: The limit on a step in u.
LARGEST_STEP = 4.0


class Top(NamedTuple):
    """The two largest values of a side, and the class that has the first."""

    largest: float
    second: float
    place: int


class Stepper:
    """Takes steps from one table of parameters to the next."""

    def __init__(self, device: Device, law: Law, classes: Classes) -> None:
        self._device, self._classes = device, classes
        self._advance, self._find_v = _kernels(law)
        self._bulk = _bulk(device, classes)
        self._largest_dv = law.largest_step
        self._middles = _middles(device, classes.key)

    def limit(self, step: Array) -> Array:
        """`step`, changed in place so that it is not too long."""
        if self._middles:
            # Raising u at one key and lowering it at the opposite key changes no pair.
            own, opposite = (step[0].take(middle) for middle in self._middles)
            step[0] -= (own - opposite) / 2.0
        in_u, in_v = self._device.get(self._device.xp.abs(step).max(axis=1))
        step /= float(max(in_u / LARGEST_STEP, in_v / self._largest_dv, 1.0))
        return step

    def take(self, table: Array, step: Array, straight: bool) -> tuple[Array, Array]:
        """The parameters after `step`, in u and v, and the step as it was bent.

        A `straight` step is bent only if it would close a gap.
        """
        device, step = self._device, step.copy()
        if self._bulk:
            v = self.v(table)
            if not (straight and self._is_open(v + step[1])):
                self._bend(v, step[1])
            if len(self._bulk) == 2:
                self._balance(v + step[1], step[1])
        moved = device.xp.empty_like(table)
        device.run(self._advance, table.shape[1], table, step, moved, cost=8)
        return moved, step

    def v(self, table: Array) -> Array:
        v = self._device.xp.empty(table.shape[1], dtype=np.float64)
        self._device.run(self._find_v, len(v), table, v)
        return v

    def _bend(self, v: Array, dv: Array) -> None:
        tops = [_two_largest(v, part) for part in self._bulk]
        side = max(range(len(tops)), key=lambda side: tops[side].largest)
        largest, second, leader = tops[side]
        if second == -math.inf:
            return
        twin, alone = int(self._classes.twin[leader]), float(self._classes.count[leader]) == 1.0
        free = {}  # the end of each side that may cross 0
        if largest > LEAD * second and (alone or twin != leader):
            free[side] = leader
            if alone and len(tops) == 2 and twin == tops[1 - side].place:
                free[1 - side] = twin
        limit = max(-second, 0.0) + max(largest, 0.0)
        steps = {end: min(float(dv[end]), limit) for end in free.values()}
        for other, part in enumerate(self._bulk[::-1]):
            end = free.get(other)
            later = 0.0 if end is None else max(float(v[end]) + steps[end], 0.0)
            wall = max(tops[other].largest, 0.0)
            self._device.run(_keep_off, part.stop - part.start, v[part], wall, later, dv[part])
        for end, step in steps.items():
            dv[end] = step

    def _is_open(self, v: Array) -> bool:
        a, b = (_two_largest(v, self._bulk[side]) for side in (0, -1))
        if int(self._classes.twin[a.place]) == b.place and float(self._classes.count[a.place]) == 1:
            return max(a.largest + b.second, a.second + b.largest) < 0.0
        return a.largest + b.largest < 0.0

    def _balance(self, v: Array, dv: Array) -> None:
        """Raising v on one side and lowering it on the other changes no pair, but moves 0."""
        incoming, outgoing = (_two_largest(v, part).second for part in self._bulk)
        if math.isfinite(shift := (outgoing - incoming) / 2):
            dv[self._classes.sides[0]] += shift
            dv[self._classes.sides[1]] -= shift


def _bulk(device: Device, classes: Classes) -> list[slice]:
    """For each side, the classes of its usual level, if their pairs are left to the fit."""
    xp, last = device.xp, classes.sides[-1]
    usual = classes.key[(last.start + last.stop) // 2]
    keys = xp.stack([-usual, 1 - usual, usual, usual + 1])
    a, b, c, d = map(int, device.get(xp.searchsorted(classes.key, keys)))
    if len(classes.sides) == 1:
        return [slice(a, b)] if (a, b) == (c, d) else []
    return [slice(a, b), slice(c, d)] if a < b else []


def _middles(device: Device, key: Array) -> list[Array]:
    """For each class, the middle one of its key and of the opposite key; none if all keys are 0."""
    if not bool(key.any()):
        return []
    find = functools.partial(device.xp.searchsorted, key)
    own, opposite = ((find(k) + find(k, side="right") - 1) // 2 for k in (key, -key))
    return [own, device.xp.where(key[opposite] == -key, opposite, own)]


def _two_largest(values: Array, part: slice) -> Top:
    top = part.start + int(values[part].argmax())
    rest = (values[part.start : top], values[top + 1 : part.stop])
    second = max((float(x.max()) for x in rest if len(x)), default=-math.inf)
    return Top(float(values[top]), second, top)


@kernel
def _keep_off(start: int, stop: int, v: Array, wall: float, later: float, dv: Array) -> None:
    for a in range(first(start), stop, stride()):
        gap = -v[a] - wall
        closing = dv[a] + (later - wall)
        if gap > 0.0 and closing > 0.0:
            # The gap becomes gap / (1 + closing / gap): Newton's step for a mean of 1 / gap.
            dv[a] -= closing * closing / (gap + closing)


@functools.cache
def _kernels(law: Law) -> tuple[Kernel, Kernel]:
    change: Any = law.change
    v_of: Any = law.v

    @kernel
    def advance(start: int, stop: int, table: Array, step: Array, out: Array) -> None:
        for a in range(first(start), stop, stride()):
            high = table[HIGH, a]
            added = change(high, step[1, a]) + table[LOW, a]
            out[Z, a] = table[Z, a] * math.exp(step[0, a])
            out[HIGH, a] = high + added
            out[LOW, a] = rounding_error(high, added)

    @kernel
    def find_v(start: int, stop: int, table: Array, v: Array) -> None:
        for a in range(first(start), stop, stride()):
            v[a] = v_of(table[HIGH, a], table[LOW, a])

    return advance, find_v
