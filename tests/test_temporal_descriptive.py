"""Observation fraction, persistence, trend, stability and the backbones of single steps."""

import itertools
import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netspine as ns
from benchmarks import temporal_descriptive, temporal_graphs
from netspine.backend import to_numpy
from netspine.temporal.core import eligibility

from .support import reference
from .temporal_support import (
    beside_reference,
    eligible_table,
    random_snapshots,
    reference_snapshots,
)

METHODS = ["observation_fraction", "persistence", "trend", "stability"]
RUNS = ["n_runs", "max_run", "mean_run", "persistence"]
EXPECTED = [
    (
        "observation_fraction",
        {},
        {"score": "obs_fraction", "first_obs_time": "first", "last_obs_time": "last"}
        | {"n_obs": "n_obs", "weight": "weight_sum"},
    ),
    ("persistence", {}, {name: name for name in RUNS} | {"score": "persistence"}),
    (
        "persistence",
        {"ineligible": "break", "rank_by": "max_run"},
        {"score": "max_run_break", "persistence": "persistence_break"},
    ),
    ("stability", {}, {"score": "stability"}),
    (
        "trend",
        {"t_test": True},
        {"mean": "trend_mean", "sd": "trend_std", "cv": "trend_cv", "score": "trend_slope"}
        | {"slope_pvalue": "trend_slope_pvalue"},
    ),
]


def close(found, expected, rtol=1e-8, atol=1e-9):
    np.testing.assert_allclose(np.asarray(found, float), np.asarray(expected, float), rtol, atol)


def labelled(table, name):
    return reference(f"temporal/{name}_labels").merge(table.to_pandas())


@pytest.mark.parametrize("name", ["block", "rising", "churn"])
def test_expected_values(device, name):
    snapshots = reference_snapshots(name)
    for method, options, columns in EXPECTED:
        expected, found = beside_reference(ns.temporal.score(snapshots, method, **options), name)
        for ours, theirs in (columns | {"n_eligible": "n_eligible"}).items():
            close(found[ours], expected[theirs])
    expected, found = beside_reference(ns.disparity(snapshots.union), name)
    close(found.pvalue, expected.flat_disparity_p)
    expected, found = beside_reference(ns.temporal.stability(snapshots).steps(), name, "step")
    close(found.pvalue, expected.disparity_p)
    assert found.kept.tolist() == (expected.disparity_p < 0.05).tolist()


def test_published_block_table(device):
    snapshots = reference_snapshots("block")
    assert snapshots.n_edges == 376
    runs = ns.temporal.persistence(snapshots)
    for table, column, digits, published in [
        (snapshots.union, "weight", 1, [118.3, 120.0, 2.3]),
        (ns.temporal.observation_fraction(snapshots), "score", 2, [0.49, 0.50, 0.09]),
        (runs, "score", 2, [0.91, 0.50, 0.06]),
        (runs, "max_run", 2, [11.00, 3.67, 1.17]),
        (ns.temporal.stability(snapshots), "score", 2, [0.43, 0.45, 0.00]),
    ]:
        means = labelled(table, "block").groupby("label")[column].mean()
        assert means[["block", "flicker", "noise"]].round(digits).tolist() == published
    kept = labelled(ns.disparity(snapshots.union).keep(), "block")
    assert kept.label.value_counts().to_dict() == {"block": 6, "flicker": 6}
    edge = runs.to_pandas().query("source == 0 and target == 1").iloc[0]
    assert (edge.max_run, round(edge.persistence, 2)) == (6, 0.82)
    sizes = to_numpy(ns.temporal.step_backbones(snapshots).sizes)
    assert (sizes.min(), sizes.max()) == (2, 8)


def test_published_rising_steps(device):
    kept = labelled(ns.temporal.step_backbones(reference_snapshots("rising")), "rising")
    counts = pd.crosstab(kept.time, kept.label).reindex(range(24), fill_value=0)
    shown = counts.loc[[8, 10, 11, 12, 13, 14, 16, 18, 23]]
    assert shown.rising.tolist() == [0, 0, 0, 0, 2, 3, 3, 4, 4]
    assert shown.steady.tolist() == [0, 1, 0, 2, 3, 1, 1, 2, 3]
    assert counts.rising.loc[9:11].sum() == 0
    assert round(counts.steady.loc[:11].sum() / (59 * 12), 3) == 0.025


@pytest.mark.parametrize(
    ("name", "published"),
    [("block", [0.45, 0.45, 1.00, 0.43, 0.33]), ("rising", [1.00, 0.08, 0.08, 1.00, 1.00])],
)
def test_published_comparison(device, name, published):
    def planted_share(scores):
        table = labelled(scores, name).fillna({"score": -np.inf})
        planted = table.label == name
        k = planted.sum()
        cut = table.score.nlargest(k).iloc[-1]
        above, tied = table.score > cut, table.score == cut
        return round((planted[above].sum() + (k - above.sum()) * planted[tied].mean()) / k, 2)

    snapshots = reference_snapshots(name)
    scores = [
        ns.threshold(snapshots.union),
        ns.temporal.observation_fraction(snapshots),
        ns.temporal.persistence(snapshots, rank_by="max_run"),
        ns.temporal.stability(snapshots),
        ns.temporal.trend(snapshots),
    ]
    assert [planted_share(s) for s in scores] == published


def naive_runs(flags):
    runs = [len(list(run)) for flag, run in itertools.groupby(flags) if flag]
    follows = [b for a, b in itertools.pairwise(flags) if a]
    means = (np.mean(values) if values else np.nan for values in (runs, follows))
    return len(runs), max(runs, default=0), *means


@pytest.mark.parametrize("min_weight", [None, 2])
@pytest.mark.parametrize("presence", ["lifetime", "active"])
def test_counts_and_runs_against_loops(device, monkeypatch, presence, min_weight):
    monkeypatch.setattr(eligibility, "BLOCK", 40)
    snapshots = random_snapshots(3, n_steps=40, presence=presence)
    table = eligible_table(snapshots).assign(observed=lambda t: t.weight > (min_weight or 0))
    fraction = ns.temporal.observation_fraction(snapshots, min_weight=min_weight)
    close(to_numpy(fraction.score), table.groupby("edge")["observed"].mean())
    ends = table.step.where(table.observed).groupby(table.edge).agg(["min", "max"])
    close(fraction.to_pandas()[["first_obs", "last_obs"]], ends.fillna(-1))
    close(fraction.to_pandas()[["first_obs_time", "last_obs_time"]], ends)
    columns = ["source", "target", "time", "weight", "observed"]
    close(fraction.steps().to_pandas()[columns], table[columns])
    histories = [rows.set_index("step").observed for _, rows in table.groupby("edge")]
    for ineligible in ("skip", "break"):
        if ineligible == "break":
            histories = [h.reindex(range(snapshots.n_steps), fill_value=False) for h in histories]
        runs = ns.temporal.persistence(snapshots, ineligible=ineligible, min_weight=min_weight)
        close(runs.to_pandas()[RUNS], [naive_runs(h.tolist()) for h in histories])


@pytest.mark.parametrize("presence", ["lifetime", "active"])
def test_trend_against_scipy(device, monkeypatch, presence):
    monkeypatch.setattr(eligibility, "BLOCK", 40)
    rows = random_snapshots(4, n_nodes=8, n_steps=37, n_rows=200, real=True).to_pandas()
    rows["time"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rows.time**2, "h")
    snapshots = ns.temporal.network(rows, directed=False, presence=presence)
    scores = ns.temporal.trend(snapshots, t_test=True, direction="falling")
    found, table = scores.to_pandas(), eligible_table(snapshots)
    table["fitted"] = scores.steps().to_pandas().fitted
    for edge, steps in table.groupby("edge"):
        line, w = found.loc[edge], steps.weight
        close([line["mean"], line.sd], [w.mean(), w.std(ddof=0)])
        if len(steps) > 2:
            fit = stats.linregress(steps.step, w)
            daily = stats.linregress(snapshots.numeric_times[steps.step], w).slope
            close(line[["score", "slope_pvalue", "time_slope"]], [-fit.slope, fit.pvalue, daily])
            close(steps.fitted, fit.intercept + fit.slope * steps.step)


def history(weights, at=None, **options):
    times = range(len(weights)) if at is None else at
    rows = {"time": list(times), "source": [0] * len(weights), "target": [1] * len(weights)}
    return ns.temporal.network(rows | {"weight": weights}, directed=False, **options)


@pytest.mark.parametrize(
    ("weights", "slope", "pvalue"),
    [
        ([0.1] * 7, 0, 1),
        ([1, 2, 3, 4], 1, 0),
        ([0, 1, 2, 3], 1, 0),
        ([1, 0, 1], 0, 1),
        ([2.0**900, 2.0**901, 3 * 2.0**900], 2.0**900, 0),
        ([1, 3], 2, np.nan),
        ([5], np.nan, np.nan),
    ],
)
def test_exact_lines(device, weights, slope, pvalue):
    line = ns.temporal.trend(history(weights), t_test=True).to_pandas()
    np.testing.assert_array_equal(line[["slope", "slope_pvalue"]], [[slope, pvalue]])


def test_a_short_spell_late_in_a_long_record(device):
    times = np.cumsum(np.random.default_rng(0).integers(1, 9, 3000)) + 10**14
    times[0] = 0
    line = ns.temporal.trend(history([1, 5, 2], times[-3:], times=times))
    x = [Fraction(int(t)) for t in times[-3:]]
    x = [t - sum(x) / 3 for t in x]
    exact = (x[0] + 5 * x[1] + 2 * x[2]) / sum(t * t for t in x)
    close(to_numpy(line.time_slope), [exact], rtol=1e-13, atol=0)


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_changes_no_bit(device, method):
    rows = random_snapshots(5, real=True).to_pandas()
    tables = [
        ns.temporal.score(some, method, directed=True).to_pandas()
        for some in (rows, rows.sample(frac=1, random_state=0))
    ]
    a, b = (table.sort_values(["source", "target"], ignore_index=True) for table in tables)
    pd.testing.assert_frame_equal(a, b, check_exact=True)


@pytest.mark.parametrize("method", [*METHODS, "significant_ties"])
def test_no_edges(device, method):
    snapshots = ns.temporal.network([(0, 1, 1), (1, 2, 2)], time=0, directed=False)
    scores = ns.temporal.score(snapshots, method)
    assert len(scores.to_pandas()) == len(scores.steps()) == scores.keep(top=1).n_edges == 0
    assert scores.summary()
    assert ns.temporal.step_backbones(snapshots).describe()
    assert len(ns.temporal.significant_triangles(snapshots).to_pandas()) == 0


@pytest.mark.parametrize("method", METHODS)
def test_a_single_step(device, method):
    scores = ns.temporal.score(random_snapshots(0, n_steps=1), method)
    assert scores.keep(top=3).n_edges == 3
    assert len(scores.steps().to_pandas()) == scores.network.n_edges
    assert "not a test" in scores.describe()


def test_steps_reach_tables_as_times(device, tmp_path):
    days = pd.to_datetime(["2024-01-01", "2024-01-01", "2024-01-03", "2024-01-03"])
    rows = {"time": days, "source": ["a"] * 4, "target": list("bcbc"), "weight": [2, 1, 99, 1]}
    backbone = ns.temporal.stability(rows, freq="1d").keep(top=2)
    table = backbone.to_pandas()
    assert table.first_kept.tolist() == [2, -1]
    assert table.first_kept_time.tolist() == [days[2], pd.NaT]
    for name in ("kept.csv", "kept.parquet", "kept.graphml", "kept.gexf"):
        backbone.write(tmp_path / name)
    assert "PNAS" in backbone.describe()
    if device == "cpu":
        assert pickle.loads(pickle.dumps(backbone)).to_pandas().equals(table)


def test_step_backbones_are_snapshots(device):
    rows = random_snapshots(6).to_pandas().assign(kind=lambda t: t.source + t.target)
    snapshots = ns.temporal.network(rows, directed=False, freq=1)
    kept = ns.temporal.step_backbones(snapshots, "polya", test_options={"a": 2}, step_top=3)
    for t in range(snapshots.n_steps):
        alone = ns.polya(snapshots.at(t), a=2).keep(top=3).to_pandas()
        pd.testing.assert_frame_equal(kept.at(t).to_pandas(), alone[rows.columns[1:]])
    assert kept.presence_to_pandas().equals(snapshots.presence_to_pandas())
    assert kept.union.total_weight == kept.to_pandas().weight.sum()
    stable = ns.temporal.stability(snapshots, "polya", test_options={"a": 2}, step_top=3)
    fraction = ns.temporal.observation_fraction(kept)
    assert to_numpy(fraction.score).tolist() == [s for s in to_numpy(stable.score) if s]
    for result in (kept, fraction, ns.temporal.trend(kept, freq=2)):
        assert "At each step we kept the best 3 edges" in result.describe()
    nothing = ns.temporal.step_backbones(snapshots, step_alpha=0, step_correction="bh")
    assert (nothing.n_edges, nothing.n_steps) == (0, snapshots.n_steps)
    assert "within each step" in nothing.summary()


def test_only_scalars_reach_the_host(emulated):
    snapshots = random_snapshots(7, n_nodes=30, n_steps=40, n_rows=900, freq=None, device="cuda")
    emulated.downloads.clear()
    backbones = [ns.temporal.score(snapshots, m).keep(top=30) for m in METHODS]
    ties = ns.temporal.significant_ties(snapshots)
    results = [
        *backbones,
        ties.keep(),
        ns.temporal.significant_triangles(ties, 1),
        ns.temporal.step_backbones(snapshots, "marginal_likelihood"),
        ns.temporal.step_backbones(snapshots, step_fraction=0.3),
        ns.temporal.consensus(backbones, min_votes=2),
    ]
    assert all(result.summary() and result.describe() for result in results)
    assert max(emulated.downloads) <= 12


@pytest.mark.parametrize("method", [*METHODS, "significant_ties"])
def test_memory_follows_the_observations(monkeypatch, method):
    monkeypatch.setattr(eligibility, "BLOCK", 4000)
    rows = temporal_graphs.sparse(100_000)
    snapshots = ns.temporal.network(rows, freq=1, directed=False, device="cpu")
    ns.temporal.score(snapshots, method)
    tracemalloc.start()
    ns.temporal.score(snapshots, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (64 - 15) * snapshots.n_observations


def test_the_benchmark_agrees_with_pandas(capsys, monkeypatch):
    monkeypatch.setattr(temporal_descriptive, "race", lambda *runs, **_: [1.0] * len(runs))
    temporal_descriptive.descriptive(6000)
    assert "| 1.00 s | 1.00 s | 1.0x |" in capsys.readouterr().out


@pytest.mark.parametrize("freq", [None, 3600])
@pytest.mark.parametrize(
    "name",
    [
        "Contacts_Hospital.csv.gz",
        "Primary_School.csv.gz",
        "thiers_2012.csv.gz",
        "tij_HT09.dat",
        "tij_InVS13.dat",
    ],
)
def test_contact_logs(data, name, freq):
    log = ns.temporal.read(data / name, time=0, directed=False, device="cpu").to_snapshots(freq)
    for method in METHODS[:3]:
        assert ns.temporal.score(log, method).keep(top=10).n_edges == 10
    ties = ns.temporal.significant_ties(log)
    assert 0 < ties.keep().n_edges < log.n_edges
    assert ns.temporal.significant_triangles(ties).summary()
    if freq:
        assert (
            ns.temporal.stability(log).n_kept.sum() == ns.temporal.step_backbones(log).sizes.sum()
        )
    else:
        with pytest.raises(ns.InputError, match="--freq"):
            ns.temporal.stability(log)


def test_the_trap_of_active_presence(data):
    log = ns.temporal.read(data / "tij_InVS13.dat", time=0, presence="active", device="cpu")
    scores = ns.temporal.observation_fraction(log)
    assert ((scores.score == 1).sum(), ((scores.score == 1) & (scores.n_obs == 1)).sum()) == (
        197,
        88,
    )
    assert "Of 197 edges with a score of 1, 88 had only one eligible step" in scores.summary()
