"""Newton's method with conjugate gradients: slower than `anderson`, but it does not stray."""

from collections.abc import Iterator

from ...backend import Array
from .equations import Equations, Point

MAX_CG_STEPS = 50
MAX_HALVINGS = 60


def newton(equations: Equations, point: Point) -> Iterator[Point]:
    """Ever better points, until no step helps."""
    while True:
        step = _conjugate_gradients(equations, point, max(1e-4, min(0.1, point.error)))
        step = equations.stepper.limit(step)
        for halvings in range(MAX_HALVINGS):
            trial, taken = equations.after(point, step, straight=halvings > 0)
            # The function is convex, so it has fallen if it is still falling. NaN fails both.
            if trial.error < point.error / 2 or equations.dot(trial.residual, taken) > 0.0:
                break
            step /= 2.0
        else:
            return
        point = trial
        yield point


def _conjugate_gradients(equations: Equations, point: Point, tolerance: float) -> Array:
    residual = point.residual.copy()
    equations.reconcile(point, residual)
    direction = equations.solve_blocks(point, residual)
    step = 0.0 * direction
    size = equations.dot(residual, direction)
    for _ in range(MAX_CG_STEPS):
        change = equations.along(point, direction)
        curvature = equations.dot(direction, change)
        if not curvature > 0.0:
            break
        step += size / curvature * direction
        residual -= size / curvature * change
        equations.reconcile(point, residual)
        # In the usual norm, the ends that are hardest to fit would count for next to nothing.
        if not equations.error(residual) > tolerance * point.error:
            break
        preconditioned = equations.solve_blocks(point, residual)
        size, before = equations.dot(residual, preconditioned), size
        direction *= size / before
        direction += preconditioned
    return step
