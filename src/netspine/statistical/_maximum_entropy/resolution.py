"""How finely the strengths must be met for the light edges at heavy ends to come out right.

Heavy pairs fix only the sums v + v'. Where they form a bipartite block, such as a single pair, v
can rise on one side of it and fall on the other, and only the light edges tell by how much. Their
law then hangs on a small difference of huge strengths, which a relative residual does not see.
"""

import math

import numpy as np

from ...backend import Array
from ...errors import ConvergenceError, InputError
from ...graph.summary import Summary
from .equations import Equations
from .laws import WEIGHT

#: The least relative residual that a solver is asked for, and the rounding of a sum.
FLOOR, ROUNDING = 2e-15, 2.0**-52
#: Beyond this gap between one weight and the next, even `FLOOR` could hide the lighter edges.
WIDEST_GAP = 1e12
#: Squares of the weights' ratios must fit a float.
WIDEST_RANGE = 1e100
_ADVICE = "Cap the heaviest weights, drop the lightest, or use a method that fits nothing"


def light_weight(summary: Summary) -> float:
    """About the first percentile of the weights. Refuses those that are too far apart to fit."""
    xp = summary.device.xp
    weights = [(w.min().item(), w.max().item()) for *_, w, _ in summary.chunks() if len(w)]
    lightest, heaviest = min(w[0] for w in weights), max(w[1] for w in weights)
    problem = f"the weights run from {lightest:.3g} to {heaviest:.3g}"
    if heaviest / WIDEST_RANGE > lightest:
        raise InputError(f"{problem}, and a fit takes ratios up to {WIDEST_RANGE:g}. {_ADVICE}")
    if heaviest < 1e3 * lightest:
        return float(lightest)
    by_power = sum(
        xp.bincount(((w / lightest).view(np.int64) >> 52) - 1023, minlength=1024)
        for *_, w, _ in summary.chunks()
        if len(w)
    )
    gap = 2.0 ** int(xp.diff(xp.flatnonzero(by_power)).max())
    if gap > WIDEST_GAP and summary.strengths_and_degrees()[1].max() < summary.n_edges:  # no star
        raise ConvergenceError(
            f"{problem}, with a gap of {gap:.0e} times between one and the next. That leaves too "
            f"few digits to fit the light edges. {_ADVICE}"
        )
    return math.ldexp(lightest, int((xp.cumsum(by_power) > summary.n_edges // 100).argmax()))


def tighten(equations: Equations, allowed: Array, aim: float) -> bool:
    """Make a residual of `aim` mean at most `allowed` in weight. Says whether that is stricter."""
    xp, goal, scale = equations.device.xp, equations.goal[WEIGHT], equations.scale[WEIGHT]
    wanted = xp.where(goal > 0.0, xp.maximum(allowed, FLOOR * goal) / aim, 1.0)
    stricter = bool((wanted < scale / 2.0).any())
    xp.minimum(scale, wanted, out=scale)
    return stricter


def leverage(equations: Equations, table: Array) -> Array:
    """About how far a light edge's log p moves for each unit of weight that an end is off by."""
    xp, sides, v = equations.device.xp, equations.classes.sides, equations.stepper.v(table)
    heaviest = int(equations.goal[WEIGHT].argmax())
    if len(sides) == 2 and math.isfinite(origin := float(v[heaviest])):
        # One such block costs nothing if directed, where v may move from side to side anyway.
        for side in sides:
            v[side] -= origin if side.start <= heaviest < side.stop else -origin
    shift = xp.minimum(xp.abs(v), equations.law.largest_step / 4.0)
    return shift / equations.classes.degree + 1e-300


def check_digits(equations: Equations, table: Array, accuracy: float) -> None:
    """Raise `ConvergenceError` if rounding alone could move a log p by more than `accuracy`."""
    ratio = float((equations.goal[WEIGHT] * leverage(equations, table)).max())
    if (error := ROUNDING * ratio) > accuracy or math.isnan(ratio):
        raise ConvergenceError(
            f"the heaviest edges outweigh the others at their nodes about {ratio:.0e} times. That "
            f"leaves too few digits to fit the light ones, whose log p could be off by "
            f"{error:.0e}. {_ADVICE}",
            error,
        )
