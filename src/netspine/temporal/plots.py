"""Figures of edges over time. Each shows the best `MOST_EDGES` at most, and needs Matplotlib."""

import math
from typing import Any

import numpy as np

from ..backend import Array, to_numpy
from ..errors import InputError
from ..plot.timeline import Cells, timeline
from .core.eligibility import eligible_steps
from .core.scores import TemporalScores, choose_edges
from .data.runs import owners_of
from .load import as_snapshots
from .snapshots import Snapshots

MOST_EDGES = 40


def plot_edges(data: Any, edges: Any = None, **options: Any) -> Any:
    """The weights of the heaviest edges at each step, under the number of all edges there.

    An edge is grey where one of its nodes is not present.

    Parameters
    ----------
    data, **options
        As for `network`.
    edges : optional
        Those to choose from, as for `TemporalScores.steps`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    snapshots = as_snapshots(data, **options)
    device = snapshots._device
    with device.active():
        shown, total = _best(snapshots, edges, -snapshots.union.weight)
        edge, step, weight = ([np.empty(0, int)] for _ in range(3))
        for block in eligible_steps(snapshots, device.xp.sort(shown)):
            edge.append(to_numpy(block.edges[owners_of(device, block.offsets)]))
            step.append(to_numpy(block.step))
            weight.append(to_numpy(snapshots.weight[block.item] * (block.item >= 0)))
        counts = to_numpy(snapshots._counts())
    value = np.concatenate(weight)
    most = float(np.quantile(value[value > 0], 0.98)) if value.any() else 1.0
    cells = Cells(np.concatenate(edge), np.concatenate(step), value, "Weight", (0, most))
    return _draw(
        snapshots, shown, cells, counts, "All edges", f"Weights of {_of(shown, total, 'heaviest')}"
    )


def plot_significance(scores: TemporalScores, edges: Any = None, *, alpha: float = 0.05) -> Any:
    """The best edges' p-values at each step, under the number of them that are at most `alpha`.

    Parameters
    ----------
    scores : TemporalScores
        Of a method with p-values for single steps, such as `kalman`.
    edges : optional
        Those to choose from, as for `TemporalScores.steps`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    shown, total, (edge, step, log_p) = _steps(scores, edges, "log_pvalue", "kalman")
    value = -log_p / math.log(10)
    cells = Cells(
        edge, step, value, "-log10 p", (0, np.clip(np.fmax.reduce(value, initial=0), 2, 10))
    )
    line = np.bincount(step, np.exp(log_p) <= alpha, scores.snapshots.n_steps)
    title = f"Uncorrected p-values of {_of(shown, total, 'best')}, by the {scores.scoring}"
    return _draw(scores.snapshots, shown, cells, line, f"With p ≤ {alpha:g}", title)


def plot_posteriors(scores: TemporalScores, edges: Any = None) -> Any:
    """The chance that the best edges of `hmm` are active, under the expected number that are.

    Parameters
    ----------
    scores : TemporalScores
    edges : optional
        Those to choose from, as for `TemporalScores.steps`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    shown, total, (edge, step, posterior) = _steps(scores, edges, "posterior", "hmm")
    cells = Cells(edge, step, posterior, "P(active)", (0, 1))
    line = np.bincount(step, posterior, scores.snapshots.n_steps)
    title = f"Posteriors of {_of(shown, total, 'most active')}"
    return _draw(scores.snapshots, shown, cells, line, "Active", title)


def _steps(scores: Any, edges: Any, column: str, method: str) -> tuple[Array, int, list[Array]]:
    """The edges to show, the number to choose from, and their edge, step and `column` in NumPy."""
    if not isinstance(scores, TemporalScores):
        raise InputError(f"this plots the scores of {method}, and not a {type(scores).__name__}")
    snapshots, values = scores.snapshots, scores._values
    with snapshots._device.active():
        cost = (
            values["log_pvalue"]
            if "log_pvalue" in values
            else -values["n_active" if "n_active" in values else "score"]
        )
        shown, total = _best(snapshots, edges, cost)
        mask = snapshots._device.xp.zeros(snapshots.n_edges, dtype=np.bool_)
        mask[shown] = True
    table = scores.steps(mask)._columns
    if column not in table and len(shown):
        raise InputError(f"the {scores.scoring} has no {column} for single steps; {method} has")
    return (
        shown,
        total,
        [to_numpy(table.get(name, table["edge"])) for name in ("edge", "step", column)],
    )


def _best(snapshots: Snapshots, edges: Any, cost: Array) -> tuple[Array, int]:
    chosen = choose_edges(snapshots, edges)
    order = snapshots._device.xp.argsort(cost[chosen], kind="stable")
    return chosen[order[:MOST_EDGES]], len(chosen)


def _of(shown: Array, total: int, best: str) -> str:
    return f"the {len(shown)} {best} of {total:,} edges" if total > len(shown) else "the edges"


def _draw(
    snapshots: Snapshots, shown: Array, cells: Cells, line: Array, name: str, title: str
) -> Any:
    """`cells` has edges in place of rows."""
    union, labels = snapshots.union, snapshots._labels
    joint = " → " if union.directed else " – "  # noqa: RUF001
    with snapshots._device.active():
        ends = zip(to_numpy(union.source[shown]), to_numpy(union.target[shown]), strict=True)
        rows = [f"{labels[int(a)]}{joint}{labels[int(b)]}" for a, b in ends]
    order = np.argsort(shown := to_numpy(shown))
    cells = cells._replace(row=order[np.searchsorted(shown[order], cells.row)])
    return timeline(
        cells, rows, line, line_name=name, title=title, time_of=lambda t: str(snapshots._time(t))
    )
