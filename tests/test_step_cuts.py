"""Cutting every step at once gives what cutting each on its own gives."""

import numpy as np
import pytest

import netspine as ns
from netspine.backend import to_numpy
from netspine.results.corrections import CORRECTIONS, significant
from netspine.results.cut import Cut
from netspine.temporal.core.stacking import StepTest
from netspine.temporal.core.step_cuts import StepCut, kept_observations, significant_by_step

from .support import CONFIGURATIONS
from .temporal_support import random_snapshots

CASES = [
    ("disparity", {}, {}),
    ("disparity", {}, {"alpha": 0.6, "correction": "bh"}),
    ("disparity", {"ends": "min"}, {"alpha": 0.6, "correction": "holm"}),
    ("disparity", {}, {"threshold": 0.3}),
    ("disparity", {}, {"top": 0}),
    ("marginal_likelihood", {}, {}),
    ("marginal_likelihood", {}, {"correction": "none"}),
    ("noise_corrected", {"form": "bayesian"}, {}),
    ("lans", {}, {}),
    ("lans", {}, {"top": 7}),
    ("threshold", {}, {"fraction": 0.7}),
    ("threshold", {}, {"threshold": 3}),
]


@pytest.mark.filterwarnings("ignore::netspine.EqualWeightsWarning")
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("name", "options", "cut"), CASES)
def test_each_step_is_cut_as_if_alone(backend, name, options, cut, directed):
    snapshots = random_snapshots(2, n_nodes=25, n_steps=4, n_rows=200, directed=directed, freq=0.75)
    step_cut = StepCut.of(**{f"step_{rule}": value for rule, value in cut.items()})
    kept = to_numpy(kept_observations(snapshots, StepTest.of(name, options), step_cut))
    step = to_numpy(snapshots.step)
    for t in np.unique(step):
        alone = ns.score(snapshots.at(t), name, **options).keep(**cut)
        assert kept[step == t].tolist() == to_numpy(alone.mask).tolist()


@pytest.mark.parametrize(("name", "options"), CONFIGURATIONS)
def test_stability_of_every_method(name, options):
    snapshots = random_snapshots(3, n_steps=3, device="cpu")
    cuts = [{"top": 5}]
    if ns.methods()[name].configure(options).traits.kind == "pvalue":
        cuts += [{}, {"alpha": 0.7, "correction": "hochberg"}]
    for cut in cuts:
        given = {f"step_{rule}": value for rule, value in cut.items()}
        steps = ns.temporal.stability(snapshots, name, test_options=options, **given).steps()
        observed = steps.to_pandas().query("weight > 0")
        for t, rows in observed.groupby("step"):
            alone = ns.score(snapshots.at(t), name, **options).keep(**cut)
            assert rows.kept.tolist() == alone.mask.tolist()


@pytest.mark.parametrize("correction", ["none", *CORRECTIONS])
def test_corrections_within_steps(backend, correction):
    rng = np.random.default_rng(0)
    step = rng.integers(1, 30, size=300).astype(np.int32)
    log_p = np.log(np.ceil(rng.random(300) ** (step / 4) * 400) / 400)
    rows = np.bincount(step, minlength=32)
    for alpha, m in [(0.05, None), (0.3, rows + 3), (0.9, rows * 100), (1e-9, None), (1, None)]:
        given = backend.put(log_p), backend.put(step), 32, alpha, correction
        mask = to_numpy(significant_by_step(backend, *given, m if m is None else backend.put(m)))
        for t in np.unique(step):
            tests = int((rows if m is None else m)[t])
            alone = significant(backend, backend.put(log_p[step == t]), alpha, correction, tests)
            assert mask[step == t].tolist() == to_numpy(alone).tolist()


@pytest.mark.parametrize("fraction", [0, 1e-300, 0.07, 0.1 + 0.2, 1 / 3, 0.123456789012, 1])
def test_fractions_round_alike(fraction):
    cut = Cut.of(fraction=fraction)
    for sizes in (np.arange(301), np.array([0, 10**9, 2**31 - 1])):
        assert cut.counts(np, sizes).tolist() == [cut.count(int(n)) for n in sizes]


def test_errors_name_the_step_options():
    with pytest.raises(ns.InputError, match="only one of step_alpha and step_top"):
        StepCut.of(step_alpha=0.1, step_top=3)
    with pytest.raises(ns.InputError, match=r"step_top= \(--step-top\)"):
        StepCut.of().sentence(StepTest.of("threshold", None))
