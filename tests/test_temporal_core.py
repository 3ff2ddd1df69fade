"""Eligibility, and static methods at every step."""

import numpy as np
import pandas as pd
import pytest

import netspine as ns
from netspine.backend import to_numpy
from netspine.temporal.core import eligibility, stacking

from .support import CONFIGURATIONS, assert_log_close, values
from .temporal_support import eligible_table, random_snapshots


@pytest.mark.parametrize("presence", ["lifetime", "active", "always"])
def test_eligible_steps(backend, monkeypatch, presence):
    monkeypatch.setattr(eligibility, "BLOCK", 50)
    snapshots = random_snapshots(0, n_nodes=25, n_steps=70, n_rows=900, presence=presence)
    expected = eligible_table(snapshots)
    blocks = list(eligibility.eligible_steps(snapshots))
    step, item = (np.concatenate([to_numpy(b[c]) for b in blocks]) for c in (2, 3))
    assert step.tolist() == expected.step.tolist()
    weight = np.where(item < 0, 0, to_numpy(snapshots.weight)[item])
    assert weight.tolist() == expected.weight.tolist()
    lengths = [to_numpy(r.end - r.begin) for r in eligibility.eligible_runs(snapshots)]
    opens = (expected.step.diff() != 1) | (expected.edge.diff() != 0)
    assert np.concatenate(lengths).tolist() == opens.groupby(opens.cumsum()).size().tolist()


@pytest.mark.filterwarnings("ignore::netspine.EqualWeightsWarning")
@pytest.mark.parametrize(
    "shape",
    [
        {"n_nodes": 12, "n_rows": 3000},
        {"n_nodes": 25, "n_rows": 200, "directed": True},
        {"n_nodes": 900, "n_rows": 100},
    ],
    ids=["dense", "blocks", "sparse"],
)
@pytest.mark.parametrize(("name", "options"), CONFIGURATIONS)
def test_each_step_is_scored_as_if_alone(backend, monkeypatch, name, options, shape):
    monkeypatch.setattr(eligibility, "BLOCK", 90)
    snapshots = random_snapshots(1, n_steps=4, **shape)
    columns = stacking.step_values(snapshots, stacking.StepTest.of(name, options))
    found, step = to_numpy(next(iter(columns.values()))), to_numpy(snapshots.step)
    for t in range(4):
        assert_log_close(found[step == t], values(ns.score(snapshots.at(t), name, **options)))


def test_weights_that_a_test_cannot_use():
    rows = pd.DataFrame({"time": [0, 0, 1], "source": list("aab"), "target": list("bcc")})
    for weight, name, message in [
        ([1, 1, 1], "disparity", "same weight.*--freq"),
        ([1, 2, 0.5], "polya", "'b', 'c' weighs 0.5"),
        ([1.25, 2, 1], "gloss", "at the step at 0, the GloSS filter needs a step"),
    ]:
        snapshots = ns.temporal.network(rows.assign(weight=weight), freq=1)
        with pytest.raises(ns.InputError, match=message):
            stacking.step_values(snapshots, stacking.StepTest.of(name, {}))
