"""The enhanced configuration model and CReM: values, convergence, sums and validity."""

import numpy as np
import pytest
from scipy import stats

import netspine as ns
from benchmarks.graphs import heavy_tailed
from netspine.backend import to_numpy
from netspine.statistical._maximum_entropy import fit, grid

from . import naive
from .support import T, assert_log_close, log, random_graph, reference, values
from .test_real_networks import NETWORKS

pytestmark = pytest.mark.filterwarnings("ignore::netspine.EqualWeightsWarning")
both_models = pytest.mark.parametrize("name", ["ecm", "crem"])


def assert_constraints_hold(scores, tolerance, sample=None):
    """Sum each node's pairs afresh, from the public parameters alone."""
    net, model = scores.network, scores.model
    source, target, weight = (to_numpy(x) for x in (net.source, net.target, net.weight))
    sides = [(source,), (target,)] if net.directed else [(source, target)]
    for side, ends in enumerate(sides):
        degree = sum(np.bincount(end, minlength=net.n_nodes) for end in ends)
        strength = sum(np.bincount(end, weight, net.n_nodes) for end in ends)
        nodes = np.arange(net.n_nodes)
        if sample:
            extremes = [np.argsort(x)[-sample:] for x in (degree, strength / np.maximum(degree, 1))]
            nodes = np.concatenate([nodes[:: net.n_nodes // sample], *extremes])
        for batch in np.array_split(nodes, 1 + len(nodes) * net.n_nodes // 10**6):
            chance, mean = naive.pair_laws(model, batch, side)
            np.testing.assert_allclose(chance.sum(axis=1), degree[batch], rtol=tolerance)
            np.testing.assert_allclose((chance * mean).sum(axis=1), strength[batch], rtol=tolerance)


def tiny_graph(seed):
    """Of any density, with weights that are mostly 1, small or heavy-tailed."""
    rng = np.random.default_rng(seed)
    n, directed = rng.integers(2, 10), bool(seed % 2)
    arcs = (rng.random((n, n)) < rng.uniform(0.15, 1)) & ~np.eye(n, dtype=bool)
    arcs[0, 1] = True
    source, target = np.nonzero(arcs if directed else np.triu(arcs))
    weight = [
        1 + (rng.random(len(source)) < 0.2) * rng.choice([1, 4, 1000]),
        rng.integers(1, 6, len(source)),
        np.ceil(rng.lognormal(0.5, 2, len(source))),
    ][seed % 3]
    return ns.network((source, target, weight), directed=directed)


@both_models
@pytest.mark.parametrize("solver", ["auto", "fixed_point", "newton"])
@pytest.mark.parametrize("graph", ["lesmis", "directed"])
def test_reference_graphs(device, graph, solver, name):
    frame = reference(graph)
    scores = ns.score(frame.iloc[:, :3], name, directed=graph == "directed", solver=solver)
    assert_log_close(scores.log_pvalue, log(frame[name]), 1e-8)
    assert list(scores.model.fit.iterations) == [solver.replace("auto", "fixed_point")]


@both_models
@pytest.mark.parametrize("graph", reference("boundary").graph.unique())
def test_boundary_graphs(device, graph, name):
    frame = reference("boundary").query("graph == @graph")
    scores = ns.score(frame[["source", "target", "weight"]], name, directed=frame.directed.any())
    frame = frame[(frame.source != frame.target) & (frame.weight > 0)]
    assert_log_close(scores.log_pvalue, log(frame[name]), 1e-8)


@pytest.mark.parametrize(("name", "kept"), [("ecm", 72), ("crem", 91)])
def test_the_fit_is_on_record(name, kept):
    scores = ns.score(reference("lesmis").iloc[:, :3], name)
    backbone, record = scores.keep(correction="none"), scores.model.fit
    assert (backbone.n_edges, record.classes, record.grid) == (kept, 49, False)
    assert 0 < record.residual <= record.tolerance == 1e-10
    assert record.passes > sum(record.iterations.values()) > 0
    assert "strengths to a relative error of" in backbone.describe()
    assert "strengths to a relative error of" in scores.summary()
    assert scores.keep().selection.m == 77 * 76 // 2


@pytest.mark.parametrize("batch", range(4))
def test_a_thousand_tiny_graphs(batch):
    for seed in range(250 * batch, 250 * (batch + 1)):
        net = tiny_graph(seed)
        for scores in (ns.ecm(net), ns.crem(net)):
            assert_constraints_hold(scores, 1e-8)
        arcs = np.zeros((net.n_nodes,) * 2, dtype=bool)
        arcs[net.source, net.target] = True
        arcs |= arcs.T & (not net.directed)
        level = np.atleast_2d(scores.model.level)
        live = np.outer(arcs.any(axis=1), arcs.any(axis=0)) & ~np.eye(len(arcs), dtype=bool)
        forced = np.sign(level[0][:, None] + level[-1][None, :])
        np.testing.assert_array_equal(forced[live], naive.forced_pairs(arcs)[live])


@pytest.mark.parametrize("file", [*NETWORKS, "USairport500.txt"])
def test_real_networks(data, file):
    if file in NETWORKS:
        net = ns.read(data / file, **NETWORKS[file][0])
    else:
        net = ns.network(tuple(np.loadtxt(data / file, skiprows=1, dtype=np.int64).T))
    sample = 30 if net.n_nodes > 1000 else None
    assert_constraints_hold(ns.crem(net), 1e-8, sample)
    if (net.weight == np.round(net.weight)).all():
        # The public y is rounded to a float64, which shows where weights are in the trillions.
        assert_constraints_hold(ns.ecm(net), max(1e-8, 1e-15 * net.weight.max()), sample)


@both_models
@pytest.mark.parametrize("directed", [False, True])
def test_a_heavy_tailed_network_on_the_grid(name, directed):
    scores = ns.score(
        heavy_tailed(300_000, directed=directed, real=name == "crem"), name, directed=directed
    )
    assert scores.model.fit.grid
    assert "checked on a sample" in scores.describe()
    assert_constraints_hold(scores, 1e-6, sample=30)


def ego_network(directed):
    """A hub with an edge to everyone. Its heavy leaves need y > 1."""
    source, target, weight = random_graph(3, n_nodes=500, n_rows=2500)
    spokes = np.ceil(np.random.default_rng(0).lognormal(1, 2, 560))
    columns = [(source, np.full(560, 560)), (target, np.arange(560)), (weight, spokes)]
    return ns.network(tuple(map(np.concatenate, columns)), directed=directed)


@both_models
@pytest.mark.parametrize("solver", ["auto", "newton"])
@pytest.mark.parametrize("directed", [False, True])
def test_the_grid_agrees_with_exact_sums(device, monkeypatch, directed, solver, name):
    net = ego_network(directed)
    exact = ns.score(net, name)
    assert_constraints_hold(exact, 1e-8)
    monkeypatch.setattr(fit, "GRID_FROM", 0)
    monkeypatch.setattr(fit, "COARSE_FROM", 0)
    monkeypatch.setattr(grid, "CROWDED", 30)
    scores = ns.score(net, name, solver=solver)
    assert scores.model.fit.grid
    assert_log_close(scores.log_pvalue, values(exact), 1e-5)
    assert (values(scores) != values(exact)).any()


def test_a_grid_that_is_too_coarse_is_refined_or_refused(monkeypatch):
    edges = heavy_tailed(10_000)
    monkeypatch.setattr(fit, "GRID_FROM", 0)
    monkeypatch.setattr(fit, "WIDTH", 5.0)
    assert_constraints_hold(ns.ecm(edges), 1e-6)
    assert_constraints_hold(ns.ecm(edges, tolerance=1e-9), 1e-9)
    monkeypatch.setattr(fit, "REFINEMENTS", 0)
    with pytest.raises(ns.ConvergenceError):
        ns.ecm(edges)


def test_only_scalars_leave_the_grid(emulated, monkeypatch):
    monkeypatch.setattr(fit, "GRID_FROM", 0)
    monkeypatch.setattr(fit, "COARSE_FROM", 0)
    net = ns.network(random_graph(0, n_nodes=1500, n_rows=3000), directed=True, device="cuda:1")
    assert ns.ecm(net).model.fit.grid
    assert max(emulated.downloads) <= 12


@both_models
@pytest.mark.parametrize("heavy", [10**4, 10**6, 10**8])
def test_light_edges_beside_a_very_heavy_one(device, name, heavy):
    """A triangle's pairs are all certain, and each must have its own weight as its mean."""
    weights = np.array([heavy, 3, 7])
    scores = ns.score(([0, 1, 2], [1, 2, 0], weights), name)
    expected = (weights - 1) * np.log1p(-1 / weights) if name == "ecm" else [-1, -1, -1]
    assert_log_close(scores.log_pvalue, expected, 1e-6)


@pytest.mark.parametrize("heavy", [10**5, 10**8, 10**11, 10**15])
@pytest.mark.parametrize(
    ("name", "directed", "light"),
    [
        ("ecm", True, [(1, 2, 1), (2, 0, 2), (0, 2, 5), (2, 1, 2)]),
        ("crem", True, [(1, 2, 1), (2, 0, 2), (0, 2, 5), (2, 1, 2)]),
        ("crem", False, [(0, 2, 4), (0, 3, 1), (1, 3, 3)]),
    ],
)
def test_two_heavy_edges_give_right_light_ones_or_an_error(name, directed, light, heavy):
    """The heavy pairs' own laws aside, the result hardly depends on how heavy they are."""

    def light_values(heavy):
        pair = [(0, 1, heavy), (1, 0, 3 * heavy) if directed else (2, 3, 3 * heavy)]
        return values(ns.score(light + pair, name, directed=directed))[: len(light)]

    if heavy > 10**9:
        with pytest.raises(ns.ConvergenceError, match="too few digits"):
            light_values(heavy)
    else:
        assert_log_close(light_values(heavy), light_values(10**7), max(1e-6, 30 / heavy))


@both_models
def test_weights_too_far_apart_for_a_float_are_refused(name):
    with pytest.raises(ns.ConvergenceError, match="too few digits"):
        ns.score([(0, 1, 10**14), (1, 2, 3), (2, 0, 7)], name)
    with pytest.raises(ns.InputError, match="run from 1e-200 to 2|as counts"):
        ns.score([(0, 1, 1e-200), (1, 2, 1), (2, 3, 2)], name)
    star = ns.score([(0, 1, 10**14), (0, 2, 3)], name)
    assert to_numpy(star.pvalue)[0] == pytest.approx(np.exp(-1))


def test_newton_takes_over_when_the_fixed_point_stalls():
    edges = [*T[1:], ("a", "b", 10**6)]
    assert list(ns.ecm(edges).model.fit.iterations) == ["fixed_point", "newton"]
    with pytest.raises(ns.ConvergenceError, match="solver='newton'"):
        ns.ecm(edges, solver="fixed_point", max_iterations=50)


@both_models
def test_a_fit_that_misses_its_tolerance_raises(name):
    with pytest.raises(ns.InputError, match=r"1 iteration its relative residual is \d") as caught:
        ns.score(T, name, max_iterations=1)
    assert caught.value.residual > 1e-3


@pytest.mark.parametrize("unit", [1e-300, 0.01, 1e290])
def test_only_crem_takes_any_unit(unit):
    scaled = [(a, b, w * unit) for a, b, w in T]
    assert_log_close(ns.crem(scaled).log_pvalue, values(ns.crem(T)))
    with pytest.raises(ns.InputError, match=r"reads weights as counts.*crem"):
        ns.ecm(scaled)


@both_models
def test_the_order_of_rows_and_nodes_changes_no_bit(name):
    source, target, weight = heavy_tailed(3000, directed=True)
    order = np.random.default_rng(0).permutation(3000)
    shuffled = (1000 - source[order], 1000 - target[order], weight[order])
    expected = values(ns.score((source, target, weight), name, directed=True))[order]
    np.testing.assert_array_equal(values(ns.score(shuffled, name, directed=True)), expected)


@both_models
@pytest.mark.parametrize("directed", [False, True])
def test_samples_of_the_model_have_no_excess_of_small_pvalues(name, directed):
    rng = np.random.default_rng(0)
    observed = random_graph(0, n_nodes=200, n_rows=4000)
    chance, mean = naive.pair_laws(ns.score(observed, name, directed=directed).model)
    chance = chance if directed else np.triu(chance)
    found = []
    for _ in range(10):
        source, target = np.nonzero(rng.random(chance.shape) < chance)
        scale = mean[source, target]
        weight = rng.geometric(1 / scale) if name == "ecm" else rng.exponential(scale)
        scores = ns.score((source, target, weight), name, directed=directed)
        assert scores.keep().n_edges <= 1
        found.append(scores.pvalue)
    tests = 10 * np.count_nonzero(chance)
    for alpha in (0.05, 1e-2, 1e-3, 1e-4):
        assert (np.concatenate(found) <= alpha).sum() <= stats.binom.isf(1e-3, tests, alpha)
    assert (np.concatenate(found) <= 0.01).sum() > 0.005 * tests
