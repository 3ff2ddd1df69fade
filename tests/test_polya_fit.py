"""The Pólya filter's most likely reinforcement."""

import numpy as np
import pytest

import netspine as ns

from . import naive
from .support import assert_log_close, log, random_graph, reference, rows

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("name", ["lesmis", "directed"])
def test_reference_values(name):
    frame, facts = reference(name), reference("graphs").set_index("graph").loc[name]
    net = ns.network(frame.iloc[:, :3], directed=bool(facts.directed))
    scores = ns.polya(net, a="ml")
    assert scores.model.a == pytest.approx(facts.polya_a_ml, rel=1e-10)
    assert_log_close(scores.log_pvalue, log(frame.polya_ml))
    assert f"gave a = {facts.polya_a_ml:.6g}." in scores.keep(correction="bh").describe()
    continuous = ns.polya(net, a="ml", form="continuous")
    assert continuous.model.a == pytest.approx(facts.polya_a_ml_continuous, rel=1e-10)


def two_peaks(n_even):
    """Hubs that share huge strengths almost evenly, and small nodes that do not."""
    even = [(0, 1 + i, 10**6 + 3000 * (-1) ** i) for i in range(n_even)]
    return even + [(1000 + i // 2, 2000 + i, 1 + 7 * (i % 2)) for i in range(40)]


@pytest.mark.parametrize("form", ["exact", "continuous"])
@pytest.mark.parametrize(
    "edges",
    [*(random_graph(0, spread=spread) for spread in (0.7, 2, 5)), two_peaks(2), two_peaks(20)],
)
def test_no_other_value_is_more_likely(edges, form):
    net = ns.network(edges, directed=True)
    ends, a = naive.at_ends(rows(net), True), ns.polya(net, a="ml", form=form).model.a
    rivals = [*np.logspace(-6, 4, 41), 0.999 * a, 1.001 * a]
    best, *others = (naive.polya_log_likelihood(ends, x, form != "exact") for x in [a, *rivals])
    assert best >= max(others) - 1e-7


def test_the_limits_of_the_search():
    even = ns.polya([(0, 1, 5), (0, 2, 5), (0, 3, 6)], a="ml")
    assert "a = 0, the limit of the search" in even.summary()
    assert ns.polya([(0, 1, 5), (2, 3, 6)], a="ml").model.a == 0
    huge = [(0, i + 1, 10**10 + 10**5 * x) for i, x in enumerate([0, 7, -6, 1])]
    assert 1e-9 < ns.polya(huge, a="ml").model.a < 1e-8
    apart = ns.polya([(0, 1, 1e300), (0, 2, 1e-300)], a="ml", form="continuous")
    assert apart.model.a == pytest.approx(600 * np.log(10), rel=1e-5)
