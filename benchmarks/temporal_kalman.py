"""The Kalman backbone, beside simdkalman's smoother if that is installed."""

import importlib.util

import numpy as np

import netspine as ns
from netspine.backend.cpu import CPU
from netspine.temporal.core.eligibility import batches, block_size
from netspine.temporal.kalman.smoother import Series, smooth
from netspine.temporal.kalman.smoothness import q_of

from .measure import duration, header, race, ratio, row
from .temporal_graphs import dense, patchy, sparse
from .temporal_hmm import peak_bytes

Q = q_of(3)
#: simdkalman is quickest on about this many series at a time.
BATCH = 5000


def _simdkalman(table):
    import simdkalman

    model = simdkalman.KalmanFilter(1.0, Q, 1.0, 1.0)
    start = {"initial_value": np.zeros(1), "initial_covariance": 1e9 * np.eye(1)}
    batches = np.array_split(table, -(-len(table) // BATCH))
    return [model.smooth(b, observations=False, **start).states.mean[:, :, 0] for b in batches]


def kalman(n):
    if importlib.util.find_spec("simdkalman") is None:
        print("\nSkipped the Kalman backbone: install simdkalman.")
        return
    columns = ("Edge-steps", "simdkalman", "Smoother", "Speed-up", "Whole backbone", "Speed-up")
    header(f"The Kalman backbone of {n:,} edge-steps", *columns, "From rows", "Peak bytes each")
    for title, rows in [
        ("Dense: 100 steps", dense(n)),
        ("Half of 100 steps", patchy(n)),
        ("Sparse: 10 of 10,000 steps", sparse(n)),
    ]:
        _compare(title, rows)


def _compare(title, rows):
    def build():
        return ns.temporal.network(rows, freq=1, directed=False, device="cpu")

    log = build()
    y = np.random.default_rng(0).normal(size=log.n_observations)

    def smoother():
        for part in batches(CPU, log.offsets, block_size(log)):
            offsets = log.offsets[part.start : part.stop + 1]
            at = slice(offsets[0], offsets[-1])
            series = Series(CPU, offsets - at.start, log.step[at], log.positions, y[at])
            yield smooth(series, Q, backwards=True).level

    # simdkalman needs a full table. It gets as many edges as fit 1e7 cells, and its time is scaled.
    some = min(log.n_edges, 10**7 // log.n_steps)
    cells = (
        np.repeat(np.arange(some), np.diff(log.offsets[: some + 1])),
        log.step[: log.offsets[some]],
    )
    table = np.full((some, log.n_steps), np.nan)
    table[cells] = y[: len(cells[0])]
    ours = np.concatenate(list(smoother()))[: len(cells[0])]
    np.testing.assert_allclose(np.concatenate(_simdkalman(table))[cells], ours, atol=1e-5)
    theirs, alone, whole, from_rows = race(
        lambda: _simdkalman(table),
        lambda: all(level is not None for level in smoother()),
        lambda: ns.temporal.kalman(log).keep(),
        lambda: ns.temporal.kalman(build()).keep(),
        repeats=5,
    )
    peak = peak_bytes(lambda: ns.temporal.kalman(log).keep(), log)
    theirs *= log.n_edges / some
    times = [duration(theirs), duration(alone), ratio(theirs / alone)]
    row(title, *times, duration(whole), ratio(theirs / whole), duration(from_rows), peak)
