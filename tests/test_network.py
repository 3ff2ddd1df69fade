"""From rows to a network."""

import math
import statistics

import numpy as np
import pandas as pd
import pytest

import netspine as ns

from . import naive
from .support import T_PVALUES, T, assert_log_close, log, random_graph, rows, values

pytestmark = pytest.mark.usefixtures("device")
MIRRORED = [*T, *((b, a, w) for a, b, w in T)]
RULES = {
    "sum": math.fsum,
    "max": max,
    "min": min,
    "mean": statistics.fmean,
    "first": lambda w: w[0],
}


@pytest.mark.parametrize("real", [False, True])
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("rule", RULES)
def test_merging_agrees_with_a_dict(rule, directed, real):
    for seed in range(4):
        source, target, weight = random_graph(seed, n_nodes=5 * 4**seed, n_rows=400, real=real)
        weight[::17] = 0
        net = ns.network((source, target, weight), directed=directed, duplicates=rule)
        given = list(zip(source.tolist(), target.tolist(), weight.tolist(), strict=True))
        expected = naive.merge(given, directed, RULES[rule])
        assert rows(net) == [(*pair, w) for pair, w in expected.items()]
        assert net.nodes.tolist() == sorted({*source, *target})
        assert net.total_weight == math.fsum(expected.values())
        report = net.report
        assert report.self_loops == (source == target).sum()
        assert report.rows - report.self_loops - report.zero_weights - report.merged == net.n_edges


@pytest.mark.parametrize("name", ["disparity", "lans"])
def test_row_order_and_swapped_ends_change_no_bit(name):
    source, target, weight = random_graph(5, n_rows=300, real=True)

    def by_pair(*columns):
        scores = ns.score(columns, name, directed=False)
        return {
            frozenset(e[:2]): (e[2], p) for e, p in zip(rows(scores), values(scores), strict=True)
        }

    order = np.random.default_rng(0).permutation(300)
    assert by_pair(source, target, weight) == by_pair(target[order], source[order], weight[order])


def test_mirrored_rows_count_once():
    for directed in (None, False):
        net = ns.network(MIRRORED, directed=directed, duplicates="error")
        assert (rows(net), net.total_weight, net.report.mirrored) == (T, 21, 6)
        assert "mirror" in str(net.report)
    assert ns.network(MIRRORED, directed=True).n_edges == 12
    assert rows(ns.network([*MIRRORED, ("b", "a", 1), ("a", "b", 1)]))[0] == ("a", "b", 11)


@pytest.mark.parametrize(
    ("given", "total"),
    [
        ([*T, ("b", "a", 1)], 22),
        ([*T, ("b", "a", 10)], 31),
        ([*MIRRORED[:-1], ("e", "d", 5)], 43),
        ([("a", "b", 1), ("a", "b", 3), ("b", "a", 2), ("b", "a", 2)], 8),
    ],
)
def test_rows_both_ways_need_a_direction(given, total):
    with pytest.raises(
        ns.InputError, match=r"row \d+ .*repeats row 0.*directed=True.*directed=False"
    ):
        ns.network(given)
    assert ns.network(given, directed=False).total_weight == total


def test_a_repeated_row_is_summed_or_refused():
    scores = ns.disparity([*T, ("a", "b", 1)])
    assert rows(scores)[0] == ("a", "b", 11)
    assert math.exp(values(scores)[0]) == pytest.approx(0.0459, abs=5e-5)
    assert "Merged 1 repeated row by summing" in str(scores.report)
    with pytest.raises(ns.InputError, match=r"row 6 .*'a', 'b' repeats row 0"):
        ns.network([*T, ("a", "b", 1)], duplicates="error")


@pytest.mark.parametrize("extra", [("a", "a", 50), ("a", "e", 0)])
def test_loops_and_zeros_change_nothing(extra):
    assert_log_close(ns.disparity([*T, extra]).log_pvalue, log(T_PVALUES))


def test_their_nodes_are_kept():
    assert ns.network([*T, ("x", "x", 1), ("y", "a", 0)]).n_nodes == 7


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (("a", "e", -8), "the weight -8 is negative"),
        (("a", "a", -8), "the weight -8 is negative"),
        (("a", "e", math.nan), "the weight is .*NaN"),
        (("a", "e", None), "the weight is missing"),
        (("a", "e", math.inf), "the weight is infinite"),
        (("a", "e", "heavy"), "the weight 'heavy' is not a number"),
        ((None, "e", 1), "the source is missing"),
        (("a", " ", 1), "the target is blank"),
    ],
)
def test_a_bad_row_is_named(extra, message):
    with pytest.raises(ns.InputError, match=rf"row 6 \(counting from 0\): {message}"):
        ns.network([*T, extra, *T])


def test_nan_in_an_array_is_named():
    with pytest.raises(ns.InputError, match=r"row 1 .*the weight is NaN"):
        ns.network((np.arange(3), np.arange(3) + 1, np.array([1, np.nan, -1])))


def test_sums_that_overflow():
    assert rows(ns.network([(0, 1, 2**62)] * 4)) == [(0, 1, 2.0**64)]
    assert rows(ns.network([(0, 1, 2**60), (0, 1, 1)])) == [(0, 1, 2**60 + 1)]
    with pytest.raises(ns.InputError, match="total weight exceeds"):
        ns.network([(0, 1, 1e308), (1, 2, 1e308)])


@pytest.mark.parametrize(
    "weights", [[-0.3, -0.1, -0.2], [0.1, -1e300, 7.7], [2**61 + 1, -5, 2**61]]
)
def test_extremes_are_exact(weights):
    for rule in (max, min):
        net = ns.network([(0, 1, w) for w in weights], duplicates=rule.__name__, negative="keep")
        assert rows(net) == [(0, 1, rule(weights))]


def test_kept_negative_weights_may_cancel():
    net = ns.network([(0, 1, 2), (1, 2, -3), (0, 1, -2), (1, 2, 1)], negative="keep")
    assert rows(net) == [(1, 2, -2)]


def test_a_cycle_has_four_edges():
    assert ns.network((np.arange(4), np.array([1, 2, 3, 0]))).n_edges == 4


@pytest.mark.parametrize(
    "ids",
    [
        np.array([1234567890123456789, 1234567890123456790, 5]),
        np.array([-(2**63), 2**63 - 1, -1]),
        np.array([2**64 - 1, 2**63, 0], dtype=np.uint64),
        np.array([-7, 2**31 - 1, 0], dtype=np.int32),
        np.array([200, 3, 255], dtype=np.uint8),
        np.array([4.0, 1e15, -2.0]),
        np.array(["007", "7", "NA"]),
    ],
)
def test_ids_come_back_as_given(ids):
    net = ns.network((ids[:2], ids[1:], np.array([1, 2])))
    a, b, c = ids.tolist()
    assert (net.n_nodes, rows(net)) == (3, [(a, b, 1), (b, c, 2)])


def test_many_sparse_ids():
    """More ids than the first hash table holds."""
    source, target = np.random.default_rng(0).integers(-(2**62), 2**62, (2, 5000))
    net = ns.network((source, target))
    assert net.nodes.tolist() == sorted([*source, *target])
    assert [edge[:2] for edge in rows(net)] == list(zip(source, target, strict=True))


def test_other_columns_follow_their_edges():
    frame = pd.DataFrame([("x", "x", 1), *T], columns=["source", "target", "weight"])
    frame["airline"] = ["-", "AA", "B", "C", "D", "E", "F"]
    kept = ns.disparity(frame).keep(0.06).to_pandas()
    assert list(kept) == ["source", "target", "weight", "pvalue", "log_pvalue", "airline"]
    assert kept.to_numpy().tolist() == [
        ["a", "b", 10, pytest.approx(9 / 169), pytest.approx(math.log(9 / 169)), "AA"]
    ]


def test_other_columns_are_blank_where_merged_rows_disagree():
    columns = {
        "source": [0, 1, 0, 1],
        "target": [1, 2, 1, 2],
        "weight": [1, 2, 3, 4],
        "line": ["A", "B", "A", "C"],
        "serial": [2**60 + 1, 5, 2**60 + 1, None],
        "tags": [["x"], ["y"], ["z"], ["y"]],
    }
    net = ns.network(columns)
    assert net.to_arrow().select([3, 4, 5]).to_pydict() == {
        "line": ["A", None],
        "serial": [2**60 + 1, None],
        "tags": [None, ["y"]],
    }
    assert net.to_pandas().serial[0] == 2**60 + 1
    assert "blank where merged rows disagree" in str(net.report)
    assert ns.network(columns, duplicates="first").to_arrow()["line"].to_pylist() == ["A", "B"]


def test_a_users_column_never_hides_ours():
    twice = ns.lans(ns.disparity(T).to_pandas()).to_pandas()
    assert list(twice)[3:] == ["pvalue", "log_pvalue", "pvalue_input", "log_pvalue_input"]
    np.testing.assert_allclose(twice.pvalue_input, T_PVALUES)
