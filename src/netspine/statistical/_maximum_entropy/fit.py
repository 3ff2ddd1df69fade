"""Solving for the parameters: which sums, which solver, and when to stop."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np

from ...backend import Array, Device
from ...errors import ConvergenceError, InputError
from ...graph.report import counted
from ...progress import announce
from .anderson import anderson
from .classes import Classes
from .coarse import coarsen
from .equations import Equations, Point
from .grid import WIDTH, GridSums
from .laws import HIGH, WEIGHT, Law, Z
from .newton import newton
from .pair_sums import ExactSums
from .resolution import check_digits, leverage, tighten

SolverName: TypeAlias = Literal["auto", "fixed_point", "newton"]
Solver: TypeAlias = Annotated[
    SolverName, "The solver; auto starts with the fixed point, and turns to Newton if that stalls."
]
Tolerance: TypeAlias = Annotated[
    float | None,
    "The largest relative error in an expected degree or strength; 1e-10, or 1e-6 on the grid.",
]
MaxIterations: TypeAlias = Annotated[
    int | None, "The iterations after which a fit is given up; by default 500."
]

MAX_ITERATIONS = 500
EXACT_TOLERANCE, GRID_TOLERANCE = 1e-10, 1e-6
#: With more classes than this on a side, the sums are interpolated.
GRID_FROM = 3000
#: With more classes than this, a fit of merged classes comes first.
COARSE_FROM = 50_000
#: How often the grid is refined if the exact sums of a sample miss the tolerance.
REFINEMENTS = 3
SAMPLE = 64
_MARGIN = 5
#: A solver has stalled if its residual has not halved in this many iterations.
_PATIENCE = {"fixed_point": 12, "newton": 60}
_SOLVERS: dict[str, Callable[[Equations, Point], Iterator[Point]]] = {
    "fixed_point": anderson,
    "newton": newton,
}


@dataclass(frozen=True)
class Settings:
    """The options of a fit, checked."""

    solver: SolverName
    tolerance: float | None
    max_iterations: int | None

    def __post_init__(self) -> None:
        if self.tolerance is not None and not 1e-14 <= self.tolerance <= 0.01:
            raise InputError(f"tolerance must be from 1e-14 to 0.01; got {self.tolerance}")
        if self.max_iterations is not None and self.max_iterations < 1:
            raise InputError(f"max_iterations must be 1 or more; got {self.max_iterations}")


@dataclass(frozen=True)
class Fit:
    """How a fit went.

    Attributes
    ----------
    iterations : dict
        The number of steps of each solver that ran.
    passes : int
        The number of sums over the pairs.
    residual, tolerance : float
        The largest relative error in an expected degree or strength, and its limit. On the grid it
        is the larger of that of all interpolated sums and that of a sample of exact ones.
    classes : int
        The number of distinct ends.
    grid : bool
        Whether the sums were interpolated.
    """

    iterations: dict[str, int]
    passes: int = 0
    residual: float = 0.0
    tolerance: float = EXACT_TOLERANCE
    classes: int = 0
    grid: bool = False

    def finding(self, constraints: str) -> str:
        error = max(self.residual, 1e-16)
        checked = ", with interpolated sums that were checked on a sample" * self.grid
        return (
            f"The fit met the {constraints} to a relative error of {error:.0e} in "
            f"{counted(sum(self.iterations.values()), 'iteration')}{checked}."
        )


def solve(
    device: Device, law: Law, classes: Classes, goal: Array, table: Array, settings: Settings,
    light: float,
) -> tuple[Array, Fit]:  # fmt: skip
    """The parameters under which the expected degrees and weights are `goal`, from `table`.

    `light` is the weight of a light edge.

    Raises
    ------
    ConvergenceError
        If the tolerance is missed, or the light edges are lost in the rounding of heavy ones.
    """
    on_grid = len(classes.key) > GRID_FROM * len(classes.sides)
    tolerance = settings.tolerance or (GRID_TOLERANCE if on_grid else EXACT_TOLERANCE)
    # On the grid, most of the tolerance is left for the error of interpolation.
    aim = max(tolerance / 100, min(tolerance, 1e-13)) if on_grid else tolerance
    accuracy = max(10 * tolerance if on_grid else 1e4 * tolerance, 1e-6)  # of a log p-value
    equations = Equations(device, law, classes, goal)
    iterations: dict[str, int] = {}
    if len(classes.key) > COARSE_FROM:
        table = _coarse_start(equations, table, settings, iterations)
    # The weights say what the light edges need at first, and the parameters once they are near.
    tighten(equations, accuracy * light * classes.degree / 10, aim)
    for refinement in range(REFINEMENTS + 1 if on_grid else 1):
        if on_grid:
            equations.pair_sums = GridSums(device, law, classes, WIDTH / 2**refinement)
        else:
            equations.pair_sums = ExactSums(device, law, classes)
        table, error = _iterate(equations, table, aim, settings, iterations)
        while error <= aim and tighten(equations, accuracy / 100 / leverage(equations, table), aim):
            table, error = _iterate(equations, table, aim, settings, iterations)
        if error < 1e-2:
            check_digits(equations, table, accuracy / 8)
        residual = error
        if aim < error < _MARGIN * aim:  # rounding may keep a tightened goal just out of reach
            residual = _relative_error(equations, equations.at(table).residual, slice(None))
        if not residual <= tolerance:
            break
        if on_grid:
            residual = max(_sampled_error(equations, table), residual)
        if residual <= tolerance:
            fit = Fit(iterations, equations.passes, residual, tolerance, len(classes.key), on_grid)
            return table, fit
    done = sum(iterations.values())
    remedies = ["a larger tolerance= (--tolerance)" if residual < 0.01 else "another method"]
    if settings.solver == "fixed_point":
        remedies.insert(0, "solver='newton' (--solver newton)")
    if done >= (settings.max_iterations or MAX_ITERATIONS):
        remedies.insert(0, "more max_iterations= (--max-iterations)")
    raise ConvergenceError(
        f"the fit did not converge: after {counted(done, 'iteration')} its relative residual is "
        f"{residual:.1e}, and the tolerance is {tolerance:g}. Try {', or '.join(remedies)}",
        residual,
    )


def _coarse_start(
    equations: Equations, table: Array, settings: Settings, iterations: dict[str, int]
) -> Array:
    """`table`, moved close to the solution by a fit of merged classes, if that is far cheaper."""
    device, law = equations.device, equations.law
    classes, goal, member, group = coarsen(device, equations.classes, equations.goal)
    if 2 * len(member) > len(group):
        return table
    coarse = Equations(device, law, classes, goal)
    coarse.pair_sums = GridSums(device, law, classes, WIDTH)
    start = table.take(member, axis=1)
    solution, _ = _iterate(coarse, start, GRID_TOLERANCE, settings, iterations)
    equations.passes += coarse.passes
    solution[Z] /= start[Z]  # exactly 1 if the law leaves z as it is
    solution = solution.take(group, axis=1)
    solution[Z] *= table[Z]
    return solution


def _iterate(
    equations: Equations, table: Array, aim: float, settings: Settings, iterations: dict[str, int]
) -> tuple[Array, float]:
    """The best parameters that the solvers find, and their error. Counts the `iterations`."""
    best = math.inf
    for name in _SOLVERS if settings.solver == "auto" else [settings.solver]:
        point = equations.at(table)
        best = milestone = point.error
        patience = _PATIENCE[name if settings.solver == "auto" else "newton"]
        steps, waited = _SOLVERS[name](equations, point), 0
        while best > aim and waited < patience:
            if sum(iterations.values()) >= (settings.max_iterations or MAX_ITERATIONS):
                return table, best
            announce("Fitting", min(max(math.log(best) / math.log(aim), 0.0), 1.0))
            if (reached := next(steps, None)) is None:
                break
            point = reached
            iterations[name] = iterations.get(name, 0) + 1
            waited += 1
            if point.error < best:
                table, best = point.table, point.error
            if best < milestone / 2:
                milestone, waited = best, 0
        if best <= aim:
            break
    return table, best


def _sampled_error(equations: Equations, table: Array) -> float:
    """The error of the exact sums of evenly spread classes, of extreme ones, and of their twins."""
    device, classes = equations.device, equations.classes
    xp, n = device.xp, len(classes.key)
    chosen = [xp.arange(2 * SAMPLE) * (n - 1) // (2 * SAMPLE - 1)]
    for values in (table[Z], table[HIGH]):
        order = xp.argsort(values, kind="stable")
        chosen += [order[: SAMPLE // 4], order[-SAMPLE // 4 :]]
    sample = xp.concatenate(chosen)
    twins = classes.twin[sample].astype(np.int64)
    sample = xp.unique(xp.concatenate([sample, twins[twins >= 0]]))
    exact = ExactSums(device, equations.law, classes, sample).at(table).moments[: WEIGHT + 1]
    return _relative_error(equations, exact - equations.goal[:, sample], sample)


def _relative_error(equations: Equations, residual: Array, classes: Array | slice) -> float:
    xp, goal = equations.device.xp, equations.goal[:, classes]
    return float((xp.abs(residual) / xp.where(goal > 0.0, goal, 1.0)).max())
