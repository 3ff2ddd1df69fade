"""The fixed-point iteration, in damped block steps with Anderson mixing."""

import math
from collections.abc import Iterator

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import first, kernel, stride
from ...backend.linear import dots, subtract_rows
from .equations import Equations, Point
from .laws import UU, VV, WEIGHT

#: The earlier steps that are mixed.
MEMORY = 10
#: Both ends of a pair move at once, so each takes only this share of its step.
SHARE = 0.7
#: Mixing assumes nearly linear equations, and so starts at this relative residual.
MIX_FROM = 0.5
MAX_HALVINGS = 30


def anderson(equations: Equations, point: Point) -> Iterator[Point]:
    """Points that mostly get better."""
    mixer = _Mixer(equations.device, point.residual.size)
    while True:
        plain, miss = _block_step(equations, point)
        if point.error >= MIX_FROM:
            mixer.forget()
        step = equations.stepper.limit(mixer.mix(plain, miss))
        for halvings in range(MAX_HALVINGS):
            trial, taken = equations.after(point, step)
            if math.isfinite(trial.error):
                break
            mixer.forget()
            step = plain / 2.0**halvings
        else:
            return
        mixer.took(taken, plain)
        point = trial
        yield point


def _block_step(equations: Equations, point: Point) -> tuple[Array, Array]:
    """Each class's own step, and its residual in standard deviations."""
    device, moments = equations.device, point.sums.moments
    wanted, miss = (device.xp.empty_like(point.residual) for _ in range(2))
    n = miss.shape[1]
    device.run(_log_residuals, n, moments, equations.goal, equations.count, wanted, miss, cost=8)
    step = equations.solve_blocks(point, wanted)
    device.run(_damp, n, moments, step, cost=4)
    return step, miss.reshape(-1)


class _Mixer:
    """Combines the last steps so that, to first order, the residual is least."""

    def __init__(self, device: Device, size: int) -> None:
        self._device = device
        self._miss_changes = device.xp.empty((MEMORY, size), dtype=np.float64)
        self._aim_changes = device.xp.empty((MEMORY, size), dtype=np.float64)
        self._gram = np.zeros((MEMORY, MEMORY))
        self._miss: Array = None
        self._overshoot: Array = None
        self.forget()

    def forget(self) -> None:
        self._known, self._size = 0, 0.0

    def mix(self, plain: Array, miss: Array) -> Array:
        device, xp = self._device, self._device.xp
        step, size = plain.copy(), dots(device, miss[None], miss)[0]
        if size < 2.0 * self._size:
            slot = self._known % MEMORY
            self._known += 1
            m = min(self._known, MEMORY)
            changes, gram = self._miss_changes[:m], self._gram[:m, :m]
            xp.subtract(miss, self._miss, out=changes[slot])
            xp.add(plain.reshape(-1), self._overshoot, out=self._aim_changes[slot])
            gram[slot] = gram[:, slot] = dots(device, changes, changes[slot])
            norm = np.sqrt(gram.diagonal()) + 1e-150
            cosines = gram / norm / norm[:, None] + 1e-12 * np.eye(m)
            factors = np.linalg.solve(cosines, dots(device, changes, miss) / norm) / norm
            subtract_rows(device, step.reshape(-1), factors, self._aim_changes[:m])
        else:
            self._known = 0
        self._miss, self._size = miss, size
        return step

    def took(self, step: Array, plain: Array) -> None:
        self._overshoot = (step - plain).reshape(-1)


@kernel
def _log_residuals(
    start: int, stop: int, moments: Array, goal: Array, count: Array, wanted: Array, miss: Array
) -> None:
    # Far from the solution, the logarithms of the moments are nearer to linear than the moments.
    for a in range(first(start), stop, stride()):
        for row in range(2):
            have = moments[row, a]
            lack = have * math.log1p((goal[row, a] - have) / have) if goal[row, a] > 0.0 else 0.0
            variance = max(moments[VV if row else UU, a], 1e-14 * have + 1e-300)
            wanted[row, a] = lack
            miss[row, a] = lack * math.sqrt(count[a] / variance) if lack != 0.0 else 0.0


@kernel
def _damp(start: int, stop: int, moments: Array, step: Array) -> None:
    for a in range(first(start), stop, stride()):
        du = SHARE * step[0, a]
        dv = SHARE * step[1, a]
        # Smoothly limit the factors by which z and the expected weight change.
        in_v = (2.0 if dv > 0.0 else 0.5) * dv * moments[VV, a] / (moments[WEIGHT, a] + 1e-300)
        shrink = 1.0 / math.sqrt(1.0 + 0.25 * du * du + in_v * in_v)
        step[0, a] = du * shrink
        step[1, a] = dv * shrink
