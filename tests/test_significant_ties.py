"""The significant-tie filter and its triangle test."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import netspine as ns
from netspine.backend import to_numpy
from netspine.results.corrections import significant
from netspine.temporal.ties import pair_sums

from .support import reference
from .temporal_support import beside_reference, random_snapshots, reference_snapshots


def drawn(activity, n_steps, seed=0):
    """Rows from the null model."""
    chance = np.triu(np.outer(activity, activity), 1)
    time, source, target = np.nonzero(
        np.random.default_rng(seed).random((n_steps, *chance.shape)) < chance
    )
    return pd.DataFrame({"time": time, "source": source, "target": target})


def counts_and_activity(scores):
    counts = scores.to_scipy("n_obs").toarray()
    return counts, to_numpy(scores.model.activity)


def test_expected_values(device):
    scores = ns.temporal.significant_ties(reference_snapshots("block"))
    expected, found = beside_reference(scores, "block")
    np.testing.assert_allclose(found.pvalue, expected.significant_tie_p, rtol=1e-6)
    activity = reference("temporal/block_activity_expected").set_index("node").activity
    np.testing.assert_allclose(
        to_numpy(scores.model.activity), activity[scores.network.nodes], 1e-6
    )
    selection = scores.keep().selection
    assert (selection.correction, selection.m) == ("bh", 30 * 29 // 2)


@pytest.mark.parametrize("scale", [0.01, 0.5, 3])
def test_sums_over_all_pairs(backend, scale):
    rng = np.random.default_rng(0)
    a = scale * np.ceil(rng.random(300) ** 4 * 97) / 97.5
    v, p = rng.normal(size=300), np.outer(a, a) * (1 - np.eye(300))
    odds = np.where(p < 1, p / (1 - p), 0)
    sums = pair_sums.PairSums(backend, backend.put(a))
    for kind, matrix in enumerate([odds, odds / (1 - p), p >= 1]):
        found = to_numpy(sums(kind, backend.put(v)))
        assert (abs(found - matrix @ v) <= 1e-13 * (matrix @ abs(v) + 1e-300)).all()


@pytest.mark.parametrize(
    ("activity", "n_steps"),
    [
        (np.linspace(0.02, 0.3, 150), 30),
        (np.linspace(0.5, 0.95, 20), 12),
        (np.r_[9, np.full(140, 0.05)], 20),
        (np.full(40, 0.3), 1),
    ],
    ids=["quiet", "busy", "hub", "one step"],
)
def test_the_equations_hold_over_all_pairs(device, activity, n_steps):
    scores = ns.temporal.significant_ties(drawn(activity, n_steps), directed=False)
    counts, a = counts_and_activity(scores)
    p = np.outer(a, a) * (1 - np.eye(len(a)))
    assert p.max() < 1
    assert (abs(((counts - n_steps * p) / (1 - p)).sum(axis=1)) < 1e-10 * counts.sum(axis=1)).all()
    table = scores.to_pandas()
    expected = stats.binom.sf(table.n_obs - 1, n_steps, table.expected / n_steps)
    np.testing.assert_allclose(table.pvalue, expected, rtol=1e-10)
    assert scores.keep(correction="none").n_edges <= 0.05 * math.comb(len(a), 2)


@pytest.mark.parametrize("seed", range(12))
def test_a_fit_is_refused_only_if_there_is_none(seed):
    snapshots = ns.temporal.network(drawn(np.linspace(0.4, 1, 7), 3, seed), directed=False, freq=1)
    counts = ns.temporal.observation_fraction(snapshots).to_scipy("n_obs").toarray()
    i, j = np.triu_indices(len(counts), 1)
    m, absent = counts[i, j], 3 - counts[i, j]

    def cost(x):
        return -(
            m * (x[i] + x[j]) + absent * np.log(np.maximum(-np.expm1(x[i] + x[j]), 1e-99))
        ).sum()

    limit = {"type": "ineq", "fun": lambda x: -(x[i] + x[j]) - 1e-9}
    best = optimize.minimize(cost, np.full(len(counts), -0.5), constraints=limit, tol=1e-12).x
    if (best[i] + best[j]).max() > -1e-5:
        with pytest.raises(ns.ConvergenceError, match="--freq"):
            ns.temporal.significant_ties(snapshots)
    else:
        found = to_numpy(ns.temporal.significant_ties(snapshots).model.activity)
        np.testing.assert_allclose(found, np.exp(best), rtol=1e-4)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (["ab"], "every edge has the node"),
        (["ab", "ac", "ad"], "every edge has the node 'a'"),
        (["ab", "ac", "bc"], "chance of 1 or more"),
        (["ab", "ac", "ad", "ae", "bc"], "chance of 1 or more"),
    ],
)
def test_networks_without_a_fit(device, pairs, message):
    with pytest.raises(ns.ConvergenceError, match=message):
        ns.temporal.significant_ties([(t, *pair) for t in range(3) for pair in pairs], time=0)


def test_direction_and_absence():
    with pytest.raises(ns.InputError, match="directed"):
        ns.temporal.significant_ties(random_snapshots(0, directed=True))
    scores = ns.temporal.significant_ties(reference_snapshots("churn"))
    assert "absent node" in scores.summary()
    assert "ignores weights and presence" in scores.describe()


def test_twins_and_shuffled_rows_get_the_same_bits(device):
    rows = drawn(np.linspace(0.05, 0.9, 70), 10)
    copies = [
        rows.assign(
            source=[f"{c}{i}" for i in rows.source], target=[f"{c}{i}" for i in rows.target]
        )
        for c in "xy"
    ]
    both, found = pd.concat(copies), []
    for some in (both, both.sample(frac=1, random_state=0)):
        scores = ns.temporal.significant_ties(some, directed=False)
        found.append(pd.Series(to_numpy(scores.model.activity), scores.network.nodes).sort_index())
    assert found[0].equals(found[1])
    assert found[0].filter(like="x").tolist() == found[0].filter(like="y").tolist()


def test_triangles_against_loops(device, tmp_path):
    rows = drawn(np.linspace(0.2, 0.7, 14), 25)
    planted = [(t, *pair) for t in range(9) for pair in itertools.combinations([0, 1, 5], 2)]
    rows = pd.concat([rows, pd.DataFrame(planted, columns=rows.columns)])
    ties = ns.temporal.significant_ties(rows, directed=False)
    a, steps = to_numpy(ties.model.activity), rows.groupby(["source", "target"]).time.agg(set)
    expected = []
    for trio in itertools.combinations(range(14), 3):
        sides = (steps.get(pair, set()) for pair in itertools.combinations(trio, 2))
        if m := len(set.intersection(*sides)):
            expected.append([*trio, m, stats.binom.sf(m - 1, 25, a[list(trio)].prod() ** 2)])
    found = ns.temporal.significant_triangles(ties, alpha=1).to_pandas()
    columns = ["node_1", "node_2", "node_3", "n_obs", "pvalue"]
    np.testing.assert_allclose(found[columns], sorted(expected, key=lambda row: row[-1]), 1e-10)
    kept = ns.temporal.significant_triangles(rows, directed=False)
    assert kept.to_pandas()[columns[:3]].to_numpy().tolist() == [[0, 1, 5]]
    assert "for 364 tests" in kept.describe()
    kept.write(tmp_path / "triangles.csv")
    with pytest.raises(ns.InputError, match="significant_ties"):
        ns.temporal.significant_triangles(ns.temporal.trend(ties.snapshots))


@pytest.mark.parametrize("correction", ["bonferroni", "sidak", "holm", "bh", "by"])
def test_more_trios_than_an_integer_holds(backend, correction):
    log_p = backend.put(np.array([-70.0, -30.0]))
    mask = significant(backend, log_p, 0.05, correction, math.comb(10**8, 3))
    assert to_numpy(mask).tolist() == [True, False]
