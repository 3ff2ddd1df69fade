"""NetworkX, igraph and matrices, in and out."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import netspine as ns

from .support import T_PAIRS, T_PVALUES, T, assert_log_close, log, pairs, rows

nx = pytest.importorskip("networkx")
igraph = pytest.importorskip("igraph")

GRAPH = nx.Graph((a, b, {"weight": w}) for a, b, w in T)
MATRIX = nx.to_numpy_array(GRAPH)
LABELLED = {
    "networkx": GRAPH,
    "multigraph": nx.MultiGraph([(a, b, {"weight": w / 2}) for a, b, w in T * 2]),
    "view": GRAPH.subgraph("edcba"),
    "igraph": igraph.Graph.TupleList(T, weights=True),
    "frame": nx.to_pandas_adjacency(GRAPH)[list("cadbe")],
}
NUMBERED = {
    "dense": MATRIX,
    "triangle": np.triu(MATRIX),
    "masked": np.ma.masked_invalid(np.where(MATRIX > 0, MATRIX, np.nan)),
    "frame": pd.DataFrame(MATRIX),
    "rows": np.array([(ord(a) - 97, ord(b) - 97, w) for a, b, w in T]),
    "igraph": igraph.Graph.Weighted_Adjacency(MATRIX, mode="undirected"),
    **{
        kind: getattr(sparse, kind)(MATRIX)
        for kind in ("csr_array", "csc_matrix", "lil_array", "dok_array", "dia_array")
    },
}


@pytest.mark.parametrize(
    ("group", "name"), [*(("labelled", n) for n in LABELLED), *(("numbered", n) for n in NUMBERED)]
)
def test_every_graph_gives_the_same(device, group, name):
    scores = ns.disparity((LABELLED if group == "labelled" else NUMBERED)[name])
    label = dict(enumerate("abcde")).get if group == "numbered" else str
    found = {
        frozenset(map(label, edge[:2])): p
        for edge, p in zip(rows(scores), scores.to_numpy()["log_pvalue"], strict=True)
    }
    assert (len(found), scores.directed) == (6, False)
    assert_log_close(np.array([found[pair] for pair in T_PAIRS]), log(T_PVALUES))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_networkx_comes_back_whole(device, kind):
    token, data = object(), {"deep": [1]}
    graph = kind()
    graph.add_node("alone", colour="red", size=2**70)
    graph.add_edge((0, 1), token, weight=9, payload=data, source="survey")
    graph.add_edge((0, 1), 1, weight=2.5)
    graph.add_edge((0, 1), "1", weight=1)
    before = nx.to_dict_of_dicts(graph.copy())
    back = ns.disparity(graph).keep(top=2).to_networkx()
    assert (type(back), list(back.nodes(data=True))) == (kind, list(graph.nodes(data=True)))
    assert list(back.edges) == [((0, 1), token), ((0, 1), 1)]
    edge = back.edges[(0, 1), token]
    assert edge["payload"] is data
    assert (edge["weight"], edge["source_2"]) == (9, "survey")
    assert set(back.edges[(0, 1), 1]) == {"weight", "pvalue", "log_pvalue"}
    assert edge["pvalue"] == pytest.approx((1 - 9 / 12.5) ** 2)
    assert nx.to_dict_of_dicts(graph) == before
    assert ns.network(graph).to_pandas().target.tolist() == [token, 1, "1"]
    with pytest.raises(ns.InputError, match="two nodes would both be written as '1'"):
        ns.network(graph).to_arrow()


def test_ties_among_labels_that_cannot_be_compared():
    edges = [(0, "x"), (0, (1, 2)), (0, 7), (0, None.__class__)]
    kept = []
    for order in (edges, edges[::-1]):
        with pytest.warns(ns.EqualWeightsWarning):
            kept.append(set(pairs(ns.threshold(nx.Graph(order)).keep(top=2))))
    assert kept[0] == kept[1]


def test_weights_of_networkx():
    graph = nx.MultiGraph(
        [(0, 1, {"calls": 3, "km": 5.0}), (1, 0, {"km": 5.0}), (1, 2, {"calls": 2, "km": 1.0})]
    )
    net = ns.network(graph, weight="calls")
    assert (rows(net), net.to_pandas().km.tolist()) == ([(0, 1, 4), (1, 2, 2)], [5, 1])
    assert "Edges without a weight count 1; there are 1." in str(net.report)
    assert rows(ns.network(graph, weight=False)) == [(0, 1, 2), (1, 2, 1)]
    with pytest.raises(ns.InputError, match="'calls', 'km' could be the weight"):
        ns.network(graph)
    for weight, problem in ((-1, "negative"), (math.nan, "NaN"), ("x", "not a number")):
        with pytest.raises(ns.InputError, match=rf"edge \('a', 'z'\): .*{problem}"):
            ns.network(nx.compose(GRAPH, nx.Graph([("a", "z", {"weight": weight})])))


def test_the_argument_overrides_a_graphs_direction():
    assert pairs(ns.network(GRAPH, directed=True)) == {
        (a, b): w for a, b, w in GRAPH.to_directed().edges(data="weight")
    }
    assert pairs(ns.network(GRAPH.to_directed(), directed=False)) == T_PAIRS
    assert ns.network(GRAPH.to_directed()).directed


@pytest.mark.parametrize(
    "graph", [nx.Graph(), nx.empty_graph(3), igraph.Graph(3), np.zeros((4, 4))]
)
def test_graphs_without_edges(graph, tmp_path):
    backbone = ns.disparity(graph).keep()
    assert (
        backbone.to_networkx().number_of_nodes()
        == backbone.to_igraph().vcount()
        == backbone.n_nodes
    )
    for suffix in ("gexf", "graphml", "mtx"):
        backbone.write(tmp_path / f"empty.{suffix}")
        assert ns.read(tmp_path / f"empty.{suffix}").n_nodes == backbone.n_nodes


def test_igraph_comes_back_whole():
    graph = igraph.Graph.TupleList(T, weights=True, directed=True)
    graph.vs["colour"], graph.es["line"] = list("vwxyz"), list("ABCDEF")
    back = ns.disparity(graph).keep(top=1).to_igraph()
    assert (back.is_directed(), back.vs["name"], back.vs["colour"]) == (
        True,
        list("abcde"),
        list("vwxyz"),
    )
    assert (back.get_edgelist(), back.es["weight"], back.es["line"]) == ([(0, 1)], [10], ["A"])
    assert ns.network(graph).nodes_to_pandas().to_dict("list") == {
        "node": list("abcde"),
        "colour": list("vwxyz"),
    }


def test_matrices_come_back(device):
    scores = ns.disparity(sparse.csr_array(MATRIX))
    np.testing.assert_array_equal(scores.to_scipy().toarray(), MATRIX)
    assert scores.to_scipy("pvalue")[1, 0] == pytest.approx(9 / 169)
    arcs = np.array([[0, 2, 0], [3, 1, 0], [0, 0, 0]])
    assert ns.network(arcs, directed=True).to_scipy().toarray().tolist() == [
        [0, 2, 0],
        [3, 0, 0],
        [0, 0, 0],
    ]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.array([[0, 2], [3, 0]]), {}, "row 1, column 0: .*directed=True"),
        (np.array([[0, np.nan], [1, 0]]), {}, "row 0, column 1: the weight is NaN"),
        (np.ones((4, 5)), {}, "neither a square matrix nor rows"),
        (np.ones((4, 4), complex), {}, "real numbers"),
        (sparse.csr_array((4, 5)), {}, "is square, but this one is 4 x 5"),
        (sparse.coo_array((10**12, 10**12)), {}, "the limit is"),
        (pd.DataFrame(np.eye(3)), {}, "could be a matrix or rows"),
        (nx.Graph([("", "a")]), {}, "label is blank"),
        (GRAPH, {"source": 0}, "cannot be chosen"),
    ],
)
def test_what_is_not_a_network(data, options, message):
    with pytest.raises(ns.InputError, match=message):
        ns.network(data, **options)
