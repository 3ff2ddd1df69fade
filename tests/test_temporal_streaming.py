"""The streamed Kalman backbone keeps what the one in memory does."""

import io

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import netspine as ns
from netspine.cli import application
from netspine.cli import temporal as command

from .test_streaming import SMALL, assert_same, write_parts

pytestmark = pytest.mark.filterwarnings("ignore::netspine.FitWarning")


def events_of(seed=0, *, n_rows=2000, labels=None, real=False):
    """By time, with loops, zeros, repeats, both directions, and pairs that are always heavy."""
    rng = np.random.default_rng(seed)
    source, target = (rng.geometric(0.12, n_rows) for _ in range(2))
    weight = rng.integers(0, 5, n_rows) * np.where((source + target) % 7 == 0, 12, 1)
    frame = pd.DataFrame(
        {
            "time": np.sort(rng.choice([*range(9), 12, 13, 19], n_rows)),
            "source": source,
            "target": target,
            "weight": weight * rng.random(n_rows) if real else weight,
        }
    )
    frame.loc[[0, n_rows - 1], ["source", "target"]] = [[99, 99], [30, 30]]
    if labels:
        frame = frame.assign(source=frame.source.map(labels), target=frame.target.map(labels))
    return frame


def assert_same_record(output, record, backbone):
    assert_same(output, record, backbone)
    assert record.describe() == backbone.describe()
    assert record.summary().splitlines()[:-1] == backbone.summary().splitlines()


@pytest.fixture
def check(tmp_path):
    def check(frame, suffix="parquet", **options):
        folder, output = tmp_path / "events", tmp_path / "out.parquet"
        if not folder.exists():
            write_parts(frame, folder, suffix)
        record = ns.temporal.extract(folder, output, **SMALL, **options)
        assert_same_record(output, record, ns.temporal.extract(frame, **options))
        return record

    return check


@pytest.mark.parametrize(
    "options",
    [
        {"directed": False},
        {"directed": True, "freq": 2, "origin": -1, "correction": "none"},
        {"directed": False, "freq": 2.5, "aggregate": "count", "mode": "filter", "fraction": 1},
        {"directed": True, "aggregate": "mean", "ends": "sidak", "null": "length", "top": 40},
        {"directed": False, "presence": "always", "times": range(25), "q": 0.5, "fraction": 1},
        {"directed": False, "test": "polya", "test_options": {"a": 0.5}, "correction": "holm"},
        {"directed": True, "test": "polya", "discrete": "random", "seed": 3, "fraction": 1},
        {"directed": False, "test": "gloss", "freq": 5, "half_life": 1, "fraction": 1},
    ],
    ids=str,
)
def test_options(check, options):
    assert check(events_of(), **options).n_edges


@pytest.mark.parametrize("labels", ["n{}".format, lambda i: (i - 9) * 10**12])
def test_ids_and_other_columns(check, labels):
    frame = events_of(labels=labels)
    frame["kind"] = np.where(frame.time == 3, "rail", "road")
    check(frame, "csv", directed=False, test="polya", discrete="random", fraction=1)


def dated(frame, step="5D"):
    return pd.Timestamp("2024-03-01") + frame.time * pd.Timedelta(step)


@pytest.mark.parametrize(
    ("times", "options"),
    [
        (lambda f: dated(f, "125h"), {"freq": "month"}),
        (lambda f: dated(f).dt.strftime("%d/%m/%Y"), {"freq": "week"}),  # at first in either order
        (lambda f: dated(f).dt.tz_localize("Europe/Paris").astype(str), {"freq": "250h"}),
        (lambda f: dated(f, "1h").astype(str).str.removesuffix(" 00:00:00"), {"freq": "2h"}),
        (lambda f: f.time * 40_000, {"freq": "day", "unit": "s", "timezone": "Asia/Tokyo"}),
        (lambda f: f.time.astype(str).replace("19", "18.5"), {}),
    ],
)
def test_every_block_reads_times_alike(check, times, options):
    frame = events_of(real=True)
    check(frame.assign(time=times(frame)), "csv", directed=False, fraction=1, **options)


@pytest.mark.parametrize("whole", [True, False])
def test_mirrors_count_once_only_if_all_rows_have_one(check, whole):
    frame = events_of().query("source < target and weight > 0")
    frame = pd.concat([frame, frame.rename(columns={"source": "target", "target": "source"})])
    if not whole:
        frame = frame[:-1]
        with pytest.raises(ns.InputError, match="Choose directed=True"):
            check(frame)
    record = check(frame, fraction=1, **({} if whole else {"directed": False}))
    assert bool(record.report.mirrored) == whole


@pytest.mark.parametrize(
    "options", [{"directed": True}, {"directed": False, "ends": "sidak", "test": "polya"}]
)
def test_a_step_larger_than_memory(check, options):
    frame = events_of(n_rows=6000)
    frame["source"] += frame.index % 9 * 20
    check(frame.assign(time=frame.time.clip(3, 12)), freq=4, origin=1, fraction=1, **options)


def test_nothing_but_loops(check):
    assert not check(events_of().query("source == target")).n_edges


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"weight": 1, "time": np.arange(2000)}, {}, "nothing to compare"),
        ({"weight": -1}, {}, "row 0.*negative"),
        ({"weight": lambda f: f.weight / 7}, {"test": "polya"}, r"the edge 'n\d+', 'n\d+' weighs"),
        ({"time": "01/02/2024"}, {}, "day/month or month/day"),
        ({"time": lambda f: f.time * 10**4}, {"freq": 1}, "Choose longer steps"),
        ({"time": None}, {}, "the time is missing"),
    ],
)
def test_bad_input(check, tmp_path, change, options, message):
    with pytest.raises(ns.InputError, match=message):
        check(events_of(labels="n{}".format).assign(**change), directed=True, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["events"]


@pytest.mark.parametrize(
    "options",
    [
        *({"method": name} for name in ns.temporal.methods() if name != "kalman"),
        {"q": "fit"},
        {"null": "simulate"},
        {"absent": "floor"},
        {"test": "marginal_likelihood"},
        {"presence": "active"},
        {"presence": pd.DataFrame({"time": [0], "node": [1]})},
        {"start": "a", "end": "b"},
    ],
)
@pytest.mark.parametrize("extract", [ns.temporal.extract, ns.cluster.extract])
def test_what_needs_memory_says_so_at_once(extract, options):
    with pytest.raises(ns.InputError, match="needs the whole network in memory"):
        extract("none.csv", "out", **SMALL, **{"method": "kalman", **options})


def test_spans_need_memory(check):
    with pytest.raises(ns.InputError, match="holds spans"):
        check(events_of().rename(columns={"time": "start"}).assign(end=30))


def test_any_method_runs_in_memory(tmp_path):
    options = {"method": "persistence", "directed": True, "top": 5}
    ns.temporal.extract(events_of(), tmp_path / "out.csv", **options)
    assert len(pd.read_csv(tmp_path / "out.csv")) == 5


def test_the_command_line(tmp_path, monkeypatch):
    (frame := events_of()).to_csv(file := tmp_path / "events.csv", index=False)

    def run(*more):
        return CliRunner().invoke(
            application(), ["temporal", str(file), "--directed", "--freq=2", *more]
        )

    printed = pd.read_csv(io.StringIO(run("--memory-limit=1MB").stdout))
    assert len(printed) == ns.temporal.extract(frame, directed=True, freq=2).n_edges > 0
    for more in ("--method=hmm", "--method=flatten", "--all"):
        assert "in memory" in str(run("--memory-limit=1MB", more).exception)
    monkeypatch.setattr(command, "should_stream", lambda *_: True)
    assert run("-o", str(tmp_path / "parts")).exit_code == 0
    assert ns.read(tmp_path / "parts").n_edges == len(printed)
    assert run("--method=persistence").exit_code == 0
