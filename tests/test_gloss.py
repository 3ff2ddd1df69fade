"""GloSS against reference values and whole-number arithmetic, by every route that it can take."""

import collections
import functools
import math
import pickle
import re

import numpy as np
import pytest

import netspine as ns
from benchmarks.graphs import heavy_tailed
from netspine import progress
from netspine.backend import cpu, to_numpy
from netspine.graph.summary import Summary
from netspine.statistical.gloss import budget, fitting, masses, transforms

from .support import T, assert_log_close, log, random_graph, reference, rows, values
from .test_real_networks import NETWORKS


def exact_log_pvalues(edges, directed):
    """The definition, on counts of sequences of weights, which are Python's exact integers."""
    lightest = min(w for *_, w in edges)
    counts = collections.Counter(int(w - lightest) for *_, w in edges)
    ends = collections.defaultdict(list)
    for a, b, w in edges:
        ends[a, 0].append(int(w - lightest))
        ends[b, directed].append(int(w - lightest))
    length = max(map(sum, ends.values())) + 1
    ways = [np.array([1] + [0] * (length - 1), dtype=object)]
    while len(ways) < max(map(len, ends.values())):
        ways.append(np.zeros(length, dtype=object))
        for v, count in counts.items():
            ways[-1][v:] += count * ways[-2][: length - v]

    @functools.cache
    def rest(end):
        k, s = len(ends[end]), sum(ends[end])
        return [ways[k - 1][s - v] if v <= s else 0 for v in counts]

    def log_pvalue(a, b, w):
        terms = zip(counts.items(), rest((a, 0)), rest((b, directed)), strict=True)
        mass = {v: count * x * y for (v, count), x, y in terms}
        tail = sum(m for v, m in mass.items() if v >= w - lightest)
        return math.log(tail) - math.log(sum(mass.values()))

    return [log_pvalue(*edge) for edge in edges]


def prefer_transforms(monkeypatch):
    monkeypatch.setattr(transforms, "BATCH", 4096)
    for name in ("_SMALL", "_EDGE_COST"):
        monkeypatch.setattr(fitting, name, 0.0)
    for name in ("_POINT_COST", "_BATCH_COST"):
        monkeypatch.setattr(transforms, name, 0.0)


def prefer_convolutions(monkeypatch):
    monkeypatch.setattr(fitting, "_SMALL", math.inf)


@pytest.fixture(params=[prefer_transforms, prefer_convolutions], ids=["transforms", "direct"])
def route(request, monkeypatch):
    request.param(monkeypatch)


def stages_of(function):
    stages = []
    with progress.listen(lambda stage, _: stages.append(stage)):
        return function(), stages


def suggestion(data, **options):
    with pytest.raises(ns.InputError, match=r"step=(\S+) \(--step \1\)") as refusal:
        ns.gloss(data, **options)
    return float(re.search(r"step=(\S+)", str(refusal.value))[1])


#: Weights up to `top`, given a random generator and a factor that each edge has from its nodes.
LAWS = {
    "uniform": lambda rng, x, top: rng.integers(1, top + 1, len(x)),
    "zipf": lambda rng, x, top: rng.zipf(1.7, len(x)),
    "correlated": lambda rng, x, top: np.ceil(rng.exponential(x)),
    "outliers": lambda rng, x, top: np.where(
        np.arange(len(x)) < 2, top, rng.integers(1, 4, len(x))
    ),
    "lattice": lambda rng, x, top: 5 * rng.integers(1, top // 5, len(x)) + (np.arange(len(x)) < 3),
    "nearly all lightest": lambda rng, x, top: np.where(x < 20, 1, rng.integers(1, top, len(x))),
    "nearly all heaviest": lambda rng, x, top: np.where(x < 50, top - rng.poisson(1, len(x)), 1),
    "two kinds": lambda rng, x, top: 1 + rng.binomial(top, 1 / (1 + x)),
}


def weighted(law, n_edges, top, *, directed=False, seed=0):
    rng = np.random.default_rng(seed)
    source, target, _ = heavy_tailed(n_edges, directed=directed, seed=seed)
    factor = rng.lognormal(0, 1.2, max(source.max(), target.max()) + 1)
    weight = np.minimum(LAWS[law](rng, factor[source] * factor[target], top), top)
    return ns.network((source, target, weight), directed=directed)


@pytest.mark.filterwarnings("ignore::netspine.EqualWeightsWarning")
def test_reference_values(device, route):
    graphs = [(reference("lesmis"), False), (reference("directed"), True)]
    graphs += [(g, bool(g.directed.iloc[0])) for _, g in reference("boundary").groupby("graph")]
    for frame, directed in graphs:
        scores = ns.gloss(frame[["source", "target", "weight"]], directed=directed)
        frame = frame[(frame.source != frame.target) & (frame.weight > 0)]
        assert_log_close(scores.log_pvalue, log(frame.gloss), 1e-11)
    assert ns.gloss(graphs[0][0].iloc[:, :3]).keep().n_edges == 3


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("law", LAWS)
def test_small_graphs_exactly(device, route, law, directed):
    net = weighted(law, 250, 40, directed=directed, seed=directed)
    assert_log_close(ns.gloss(net).log_pvalue, exact_log_pvalues(rows(net), directed))


@pytest.mark.parametrize("law", LAWS)
def test_transforms_agree_with_convolutions_at_hubs(law, monkeypatch):
    net = weighted(law, 10_000, 60, seed=2)
    prefer_transforms(monkeypatch)
    scores, stages = stages_of(lambda: ns.gloss(net))
    assert "Transforming" in stages
    prefer_convolutions(monkeypatch)
    assert_log_close(scores.log_pvalue, values(ns.gloss(net)))


def test_weights_near_a_lattice(device, monkeypatch):
    """The characteristic function is then close to 1 at high frequencies too."""
    net = weighted("lattice", 20_000, 60)
    prefer_transforms(monkeypatch)
    log_p = ns.gloss(net).log_pvalue
    prefer_convolutions(monkeypatch)
    assert_log_close(log_p, values(ns.gloss(net, device="cpu")), 1e-10)


def test_a_tail_that_underflows(device, route):
    """Two hubs share one heavy edge, and all their others are as light as can be."""
    light = [(hub, 10 + i, 1) for hub in (0, 1) for i in range(150)]
    others = [(1000 + i, 2000 + i, 2) for i in range(30_000)]
    edges = [(0, 1, 140), *light, *others]
    expected = exact_log_pvalues(edges, False)
    assert expected[0] < -1000
    assert_log_close(ns.gloss(edges).log_pvalue, expected)


@pytest.mark.parametrize(
    ("at_hubs", "elsewhere", "last_stage"),
    [
        ([1] * 30, [2, 3] * 1000, "Transforming"),
        ([1, 2, 3] * 9, ([1] * 49 + [3]) * 100, "Convolving"),
    ],
    ids=["a new tilt", "convolution"],
)
def test_what_one_transform_gets_wrong_is_redone(
    device, monkeypatch, at_hubs, elsewhere, last_stage
):
    prefer_transforms(monkeypatch)
    edges = [(0, 1, 60), *((hub, 10 + i, w) for hub in (0, 1) for i, w in enumerate(at_hubs))]
    edges += [(100 + i, 10_000 + i, w) for i, w in enumerate(elsewhere)]
    expected = exact_log_pvalues(edges, False)
    scores, stages = stages_of(lambda: ns.gloss(edges))
    assert_log_close(scores.log_pvalue, expected)
    assert [s for s in stages if s not in ("Checking", "Scoring")][-1] == last_stage
    monkeypatch.setattr(masses, "TOLERANCE", math.inf)
    assert np.abs(values(ns.gloss(edges)) - expected).max() > 1e-6


def test_hubs_of_huge_degree():
    """With weights 1 and 2, two hubs give a closed form. Powers of 200,000 keep their digits."""
    n, rng = 200_000, np.random.default_rng(0)
    weight = np.append(2, rng.choice([1, 2], 2 * n, p=[0.7, 0.3]))
    source = np.append(0, np.repeat([0, 1], n))
    target = np.append(1, 2 + np.arange(2 * n))
    heavy, odds = (weight == 2), (weight == 2).sum() / (weight == 1).sum()
    # F(s - 1) / F(s) is s / ((k - s) * odds) for a binomial law of k - 1 draws.
    ratio = odds
    for s in (1 + heavy[1 : n + 1].sum(), 1 + heavy[n + 1 :].sum()):
        ratio *= s / ((n + 1 - s) * odds)
    log_p = ns.gloss((source, target, weight)).log_pvalue
    assert_log_close(log_p[:1], [math.log(ratio / (1 + ratio))], 1e-12)
    assert not log_p[1:].any()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("law", ["uniform", "zipf", "correlated"])
def test_pvalues_are_valid_on_shuffled_weights(law, directed):
    net = weighted(law, 30_000, 200, directed=directed)
    shuffled = np.random.default_rng(1).permutation(net.weight)
    scores = ns.gloss((net.source, net.target, shuffled), directed=directed)
    for alpha in (0.001, 0.01, 0.05, 0.25, 0.5):
        expected = alpha * net.n_edges
        assert (scores.pvalue <= alpha).sum() < expected + 4 * math.sqrt(expected)
    assert (scores.pvalue <= 0.05).mean() > 0.03


def test_rows_threads_and_chunks_change_no_bit(monkeypatch):
    class InChunks(Summary):
        def chunks(self):
            (edges,) = super().chunks()
            for part in (slice(0, 0), slice(0, 1), slice(1, 9000), slice(9000, None)):
                yield edges._replace(
                    source=edges.source[part], target=edges.target[part], weight=edges.weight[part]
                )

    net = weighted("correlated", 20_000, 1000)
    expected = values(ns.gloss(net))
    monkeypatch.setenv("NETSPINE_THREADS", "5")
    monkeypatch.setattr(cpu, "CHUNK", 3333)
    backwards = ns.gloss((net.target[::-1] * 7, net.source[::-1] * 7, net.weight[::-1]))
    np.testing.assert_array_equal(values(backwards)[::-1], expected)
    summary = InChunks(net)
    model = pickle.loads(pickle.dumps(ns.methods()["gloss"].fit(summary)))
    parts = [model.score(edges)["log_pvalue"] for edges in summary.chunks()]
    np.testing.assert_array_equal(np.concatenate(parts), expected)


def test_transforms_stay_on_the_gpu(emulated):
    net = weighted("correlated", 10_000, 300)
    scores, stages = stages_of(lambda: ns.gloss(net, device="cuda:1"))
    assert "Transforming" in stages
    assert max(emulated.downloads, default=0) <= 12
    assert_log_close(scores.log_pvalue, values(ns.gloss(net)))


@pytest.mark.parametrize(("origin", "unit"), [(7, 1), (0, 10**12), (2**52, 6), (1e6, 3.0)])
def test_the_origin_and_the_unit_change_nothing(device, origin, unit):
    moved = [(a, b, origin + unit * w) for a, b, w in T]
    np.testing.assert_array_equal(values(ns.gloss(moved)), values(ns.gloss(T)))


def test_a_step_rounds_the_weights_and_says_so(device):
    net = ns.network(random_graph(0, real=True), directed=True)
    lightest = to_numpy(net.weight).min()
    rounded = [(a, b, math.floor((w - lightest) / 0.7 + 0.5)) for a, b, w in rows(net)]
    scores = ns.gloss(net, step=0.7)
    assert_log_close(scores.log_pvalue, exact_log_pvalues(rounded, True))
    backbone = scores.keep(fraction=1.0)
    assert rows(backbone) == rows(net)
    assert all("steps of 0.7" in text for text in (backbone.summary(), backbone.describe()))
    assert not values(ns.gloss(net, step=1e9)).any()
    assert "rounded to steps" not in ns.gloss(T).summary()


@pytest.mark.parametrize(
    ("weights", "step"),
    [
        ([0.5, 1.25, 2.0], None),
        ([1, 2, 10**12], None),
        ([1, 2, 1e300], None),
        ([1e-320, 2e-320, 4e-320], None),
        ([0.5, 1.3, 2.00000001], 1e-9),
        ([0.5, 1.25, 2.0], 5e-324),
    ],
)
def test_a_suggested_step_works(device, weights, step):
    triangle = [(i, (i + 1) % 3, w) for i, w in enumerate(weights)]
    assert (values(ns.gloss(triangle, step=suggestion(triangle, step=step))) <= 0).all()


def test_a_long_job_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr(budget, "_LIMIT", (2e8, 0))
    monkeypatch.setattr(budget, "_QUICK", (2e7, 0))
    net = weighted("uniform", 5000, 20_000)
    with pytest.raises(ns.InputError, match="needs a step, because it would take"):
        ns.gloss(net)
    assert values(ns.gloss(net, step=suggestion(net))).any()


@pytest.mark.filterwarnings("ignore::netspine.EqualWeightsWarning")
@pytest.mark.parametrize("edges", [[(0, 1, 0.5), (1, 2, 0.5), (2, 0, 0.5)], [(0, 1, 1), (2, 3, 5)]])
def test_nothing_to_compare(device, edges):
    assert not values(ns.gloss(edges)).any()


@pytest.mark.parametrize("step", [0, -1, math.inf, math.nan, "fine", True])
def test_bad_steps(step):
    with pytest.raises(ns.InputError, match="step must be"):
        ns.gloss(T, step=step)


@pytest.mark.filterwarnings("ignore::netspine.EqualWeightsWarning")
@pytest.mark.parametrize("name", NETWORKS)
def test_real_networks(data, name):
    net = ns.read(data / name, **NETWORKS[name][0])
    needs_step = name.startswith(("foodweb", "trade", "migration", "netscience"))
    log_p = values(ns.gloss(net, step=suggestion(net) if needs_step else None))
    assert (np.isfinite(log_p) & (log_p <= 0)).all()


def test_decimal_halves_go_up():
    source, target, weight = random_graph(0)
    net = ns.network((source, target, 5 * weight), directed=False)
    cents = ns.gloss((net.source, net.target, net.weight / 100), step=0.1)
    np.testing.assert_array_equal(values(cents), values(ns.gloss(net, step=10)))


def test_a_star_needs_no_tables():
    leaves = np.arange(1, 100_000)
    assert not values(ns.gloss((0 * leaves, leaves, leaves))).any()
