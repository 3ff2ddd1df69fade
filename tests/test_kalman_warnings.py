"""When the Kalman backbone doubts its p-values, or refuses to start."""

import numpy as np
import pytest

import netspine as ns
from netspine.temporal import kalman
from netspine.temporal.kalman.bias import smoothing_sums
from netspine.temporal.kalman.smoother import Series, smooth

from .temporal_support import random_snapshots, reference_snapshots


def noise(weights, n_nodes=20):
    """All pairs at 200 steps. `weights` makes an array from a generator and a shape."""
    i, j = np.triu_indices(n_nodes, 1)
    table = weights(np.random.default_rng(1), (200, len(i)))
    step, edge = np.nonzero(table)
    rows = {"time": step, "source": i[edge], "target": j[edge], "weight": table[step, edge]}
    return ns.temporal.network(rows, freq=1)


@pytest.mark.parametrize("options", [{"half_life": 30}, {"q": "fit"}, {"q": 0, "mode": "filter"}])
def test_a_magnified_mean_warns(options):
    counts = noise(lambda rng, shape: rng.poisson(3, shape))
    with pytest.warns(ns.FitWarning, match="mean 0.2. and not 0"):
        scores = kalman(counts, **options)
    assert (scores.pvalue <= 0.05).mean() > 0.1
    assert "p-values are too small" in scores.keep().summary()


def test_a_harmless_mean_does_not():
    assert (kalman(noise(lambda rng, shape: rng.poisson(3, shape))).pvalue > 0.05).all()
    assert not kalman(noise(lambda rng, shape: rng.exponential(1, shape)), q=0).scoring.notes
    for name in ("block", "rising", "churn"):
        assert not kalman(reference_snapshots(name)).scoring.notes


def test_a_constant_level_averages_all_its_scores(device):
    device = reference_snapshots("churn")._device
    with device.active():
        y = device.put(np.array([1.0, np.nan, 2.0, 3.0, 4.0]))
        step = device.put(np.array([0, 1, 2, 3, 0], np.int32))
        series = Series(device, device.put(np.array([0, 4, 5])), step, step.astype(float), y)
        sums = smoothing_sums(series, smooth(series, 0.0, backwards=True))
    np.testing.assert_allclose(sums, [3 * 3 + 1, 0], atol=1e-6)


def test_a_stray_time_warns():
    rows = random_snapshots(0, real=True).to_pandas()
    assert "half-life was 3 steps" in kalman(rows, directed=False).summary()
    rows["time"] = [0.001, *rows.time[1:]]
    with pytest.warns(ns.FitWarning, match="a typical gap is 1,000 times that"):
        assert "3 times the smallest gap" in kalman(rows, directed=False).summary()
    assert not kalman(rows, directed=False, half_life=3000).scoring.notes


@pytest.mark.parametrize("test", ["ecm", "crem"])
def test_endless_refitting_is_refused(test):
    snapshots = random_snapshots(0, n_nodes=60, n_steps=10**5, n_rows=10**4)
    with pytest.raises(ns.InputError, match=r"fitted about [\d,]+ times.*hours"):
        kalman(snapshots, test)
