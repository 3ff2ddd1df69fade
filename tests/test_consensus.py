"""The edges on which several backbones agree."""

import networkx as nx
import pytest

import netspine as ns

from .support import random_graph
from .temporal_support import reference_snapshots


def naive(backbones, min_votes):
    edges = {}
    for backbone in backbones:
        for a, b, weight in backbone.to_pandas()[["source", "target", "weight"]].values.tolist():
            key = (a, b) if backbone.directed else frozenset((a, b))
            edges.setdefault(key, [a, b, weight, 0])[3] += 1
    return [row for row in edges.values() if row[3] >= min_votes]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("label", [int, str])
def test_against_a_loop(device, directed, label):
    backbones = []
    for seed in range(3):
        *ends, weight = random_graph(seed, n_nodes=9 + 2 * seed, n_rows=90, real=seed == 1)
        rows = zip(*(map(label, end + 3 - seed) for end in ends), weight.tolist(), strict=True)
        backbones.append(ns.disparity(list(rows), directed=directed).keep(fraction=0.8))
    for min_votes in (1, 2, None):
        agreed = ns.temporal.consensus(backbones, min_votes=min_votes)
        assert agreed.to_pandas().values.tolist() == naive(backbones, min_votes or 3)
    assert set(agreed.nodes) == {node for backbone in backbones for node in backbone.nodes}


def test_static_and_temporal_backbones(device, tmp_path):
    snapshots = reference_snapshots("block")
    agreed = ns.temporal.consensus(
        ns.disparity(snapshots.union).keep(),
        ns.temporal.persistence(snapshots, rank_by="max_run").keep(top=6),
        ns.temporal.step_backbones(snapshots),
    )
    assert agreed.to_pandas().votes.tolist() == [3] * 6
    assert agreed.n_nodes == 30
    for words in ("disparity filter", "longest run", "At each step", "all 3 backbones", "PNAS"):
        assert words in agreed.describe()
    agreed.write(tmp_path / "agreed.graphml")
    assert ns.threshold(agreed).keep(top=2).n_edges == 2
    nothing = ns.disparity(snapshots.union).keep(top=0)
    assert ns.temporal.consensus(nothing, nothing).n_edges == 0
    assert "longest run" in ns.temporal.consensus(agreed, nothing, min_votes=1).describe()


def test_labels_of_any_kind_and_other_devices(emulated):
    a = ns.network(nx.Graph([(1, (2, 3)), (1, 4), (4, "x")]), device="cuda")
    b = ns.network([(4, 1, 7), (4, 5, 1)], directed=False, device="cpu")
    for pair in ([a, b], [b, a]):
        agreed = ns.temporal.consensus(pair, min_votes=1)
        assert agreed.to_pandas().values.tolist() == naive(pair, 1)
        assert agreed.device == pair[0].device


def test_errors():
    net = ns.network([(1, 2, 3), (2, 3, 1)], directed=False)
    for given, options, message in [
        ([net], {}, "two or more"),
        ([net, ns.disparity(net)], {}, r"keep\(\)"),
        ([net, ns.network([(1, 2)], directed=True)], {}, "directed"),
        ([net, ns.network([("1", "2")], directed=False)], {}, "no node in common.* 1, .* '1'"),
        ([net, net], {"min_votes": 3}, "from 1 to 2"),
    ]:
        with pytest.raises(ns.InputError, match=message):
            ns.temporal.consensus(*given, **options)
