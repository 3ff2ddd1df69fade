"""The equations of a fit: residuals at a point, and steps from it."""

from dataclasses import dataclass

from ...backend import Array, Device
from ...backend.dialect import first, kernel, stride
from .classes import Classes
from .grid import GridSums
from .laws import DEGREE, UU, UV, VV, WEIGHT, Law
from .pair_sums import ExactSums, Sums
from .steps import Stepper


@dataclass(frozen=True)
class Point:
    """Parameters, with their sums.

    Attributes
    ----------
    residual : array of shape (2, n_classes)
        What the expected degree and weight of each class lack.
    error : float
        The largest relative residual; NaN where some pair has no gap.
    """

    table: Array
    sums: Sums
    residual: Array
    error: float


class Equations:
    """Expected degrees and weights must meet `goal`. Residuals are relative to `scale`."""

    pair_sums: ExactSums | GridSums

    def __init__(self, device: Device, law: Law, classes: Classes, goal: Array) -> None:
        self.device, self.law, self.classes, self.count = device, law, classes, classes.count
        self.goal, self.scale = goal, device.xp.where(goal > 0.0, goal, 1.0)
        self.passes = 0
        self.stepper = Stepper(device, law, classes)

    def at(self, table: Array) -> Point:
        self.passes += 1
        sums = self.pair_sums.at(table)
        residual = self.goal - sums.moments[: WEIGHT + 1]
        return Point(table, sums, residual, self.error(residual))

    def after(self, point: Point, step: Array, straight: bool = False) -> tuple[Point, Array]:
        """The point that `step`, in u and v, leads to; and that step as it was bent."""
        table, step = self.stepper.take(point.table, step, straight)
        return self.at(table), step

    def error(self, residual: Array) -> float:
        """The largest relative entry of `residual`."""
        return float((self.device.xp.abs(residual) / self.scale).max())

    def along(self, point: Point, move: Array) -> Array:
        """The Jacobian times `move`."""
        self.passes += 1
        return point.sums.along(move)

    def solve_blocks(self, point: Point, residual: Array) -> Array:
        """The step that would remove `residual` if each class moved alone."""
        step = self.device.xp.empty_like(residual)
        self.device.run(_solve_blocks, step.shape[1], point.sums.moments, residual, step)
        return step

    def reconcile(self, point: Point, residual: Array) -> None:
        """If directed, give both sides the same total lack of weight, as but for rounding.

        No step could remove a difference, so it goes to the ends that feel it least.
        """
        if len(sides := self.classes.sides) == 2:
            variance, lack = point.sums.moments[VV], residual[WEIGHT] * self.count
            excess = float(lack[sides[0]].sum() - lack[sides[1]].sum())
            share = excess / (float((variance * self.count).sum()) or 1.0)
            residual[WEIGHT, sides[0]] -= share * variance[sides[0]]
            residual[WEIGHT, sides[1]] += share * variance[sides[1]]

    def dot(self, a: Array, b: Array) -> float:
        """The inner product over ends, in which the Jacobian is symmetric."""
        return float((a * b * self.count).sum())


@kernel
def _solve_blocks(start: int, stop: int, moments: Array, residual: Array, step: Array) -> None:
    for a in range(first(start), stop, stride()):
        # A moment that the parameters cannot move has no residual, and gets no step.
        uu = max(moments[UU, a], 1e-14 * moments[DEGREE, a] + 1e-300)
        lean = moments[UV, a] / uu
        vv = max(moments[VV, a] - lean * moments[UV, a], 0.01 * moments[VV, a] + 1e-300)
        dv = (residual[1, a] - lean * residual[0, a]) / vv
        step[0, a] = residual[0, a] / uu - lean * dv if moments[UU, a] > 0.0 else 0.0
        step[1, a] = dv
