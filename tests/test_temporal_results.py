"""What all temporal results share: pickling, tables of steps, and methods paragraphs."""

import pickle

import pandas as pd
import polars as pl
import pytest

import netspine as ns
from netspine import temporal

from .temporal_support import random_snapshots

pytestmark = pytest.mark.filterwarnings("ignore::netspine.FitWarning")


def copied(value):
    return pickle.loads(pickle.dumps(value))


@pytest.fixture
def log():
    return random_snapshots(0, n_nodes=20)


def test_methods_pickle_by_name():
    for method in [*ns.methods().values(), *temporal.methods().values()]:
        assert copied(method) is method


@pytest.mark.parametrize("name", temporal.methods())
def test_scores_pickle_and_check_the_options_of_steps(log, name):
    scores = temporal.score(log, name)
    assert copied(scores.keep(top=3)).describe() == scores.keep(top=3).describe()
    if name == "recast":  # it has no steps
        return
    pd.testing.assert_frame_equal(copied(scores).steps().to_pandas(), scores.steps().to_pandas())
    with pytest.raises(ns.InputError, match="has no option"):
        scores.steps(**{"beta" if name == "kalman" else "alpha": 0.05})


def test_other_results_pickle(log):
    by_step = temporal.step_backbones(log)
    for result in [
        by_step, temporal.significant_triangles(log), temporal.consensus(by_step, log.union),
        temporal.kalman(log).steps(), log.to_events(), log.to_spans(),
    ]:  # fmt: skip
        pd.testing.assert_frame_equal(copied(result).to_pandas(), result.to_pandas())


def test_masks_and_no_correction(log):
    scores = temporal.kalman(log)
    heavy = scores.to_pandas().weight > log.union.weight.mean()
    expected = scores.steps(heavy.to_numpy(), alpha=0.5).to_pandas()
    for mask in (heavy, heavy.tolist(), heavy.astype("boolean"), pl.Series(heavy.tolist())):
        table = scores.steps(mask, alpha=0.5, correction=None).to_pandas()
        pd.testing.assert_frame_equal(table, expected)
    with pytest.raises(ns.InputError, match="sort_index"):
        scores.steps(heavy[::-1])


def test_wrong_options(log):
    scores = temporal.kalman(log)
    for call, message in [
        (lambda: temporal.step_backbones(log, alpha=0.05), "give step_alpha="),
        (lambda: temporal.step_backbones(log, test_options=3), "must be a dict"),
        (lambda: temporal.significant_triangles(log, foo=1), "no option 'foo'"),
        (lambda: temporal.plot_edges(log, foo=1), "no option 'foo'"),
        (lambda: temporal.plot_significance(scores, alpha="x"), "alpha must be"),
        (lambda: temporal.plot_significance(scores, alpha=5), "alpha must be"),
        (lambda: log.flatten("duration"), "snapshots hold no durations"),
    ]:
        with pytest.raises(ns.InputError, match=message):
            call()


def test_paragraphs_tell_every_step(log):
    events = temporal.network(log.to_pandas(), directed=False)
    means, spans = events.to_snapshots(1, aggregate="mean"), events.to_spans(2, gap=3)
    for scores, phrases in [
        (ns.disparity(events.flatten("max", window=(2, 7))), ["from 2 and before 7", "largest of"]),
        (ns.disparity(means.flatten()), ["the mean of", "flattened"]),
        (ns.disparity(means.union), ["the mean of", "flattened"]),
        (ns.disparity(means.at(3)), ["the mean of", "step at 3"]),
        (temporal.trend(means, freq=2), ["the mean of", "frequency 2"]),
        (temporal.trend(spans, freq=2), ["duration 2", "gaps of at most 3", "frequency 2"]),
        (temporal.trend(spans.to_events(4)), ["duration 2", "frequency 4"]),
    ]:
        text = scores.keep(top=1).describe()
        assert [text.count(phrase) for phrase in phrases] == [1] * len(phrases), text
        assert sorted(phrases, key=text.index) == phrases
