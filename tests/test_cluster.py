"""A real scheduler and two worker processes, on loopback."""

import json
import os
import signal
import subprocess
import sys
import time

import dask.dataframe as dd
import pytest
from distributed import Client, LocalCluster

import netspine as ns
from netspine.progress import listen

from .support import CONFIGURATIONS
from .test_streaming import SMALL, assert_same, frame_of, write_parts
from .test_temporal_streaming import assert_same_record, events_of

# One process runs them all, and so starts only one cluster.
pytestmark = [pytest.mark.xdist_group("cluster"), pytest.mark.filterwarnings("ignore")]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    folder = tmp_path_factory.mktemp("dask")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **options) as own,
        Client(own, set_as_default=False) as connection,
    ):
        yield connection


@pytest.mark.parametrize(("name", "options"), CONFIGURATIONS)
def test_every_method(client, tmp_path, name, options):
    real = ns.methods()[name].configure(options).traits.weights != "counts" and name != "gloss"
    frame = frame_of(real=real, labels="n{}".format if len(name) % 2 else None)
    cut = {"fraction": 0.2} if name in ("threshold", "lans", "gloss", "ecm", "crem") else {}
    options = {"method": name, "directed": bool(options), **options, **cut}
    folder = write_parts(frame, tmp_path / "edges")
    record = ns.cluster.extract(folder, tmp_path / "out", client=client, **SMALL, **options)
    assert_same(tmp_path / "out", record, ns.extract(frame, **options))
    assert record.n_edges
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges", "out"]


def test_a_dataframe_with_skewed_and_empty_partitions(client, tmp_path):
    frame = frame_of(labels="n{}".format, spread=2.5).assign(kind="road")
    lazy = dd.from_pandas(frame, npartitions=6).loc[lambda f: (f.index < 5) | (f.index > 900)]
    options = {"directed": False, "correction": "bh"}
    record = ns.cluster.extract(lazy, tmp_path / "out", client=client, **options)
    assert_same(tmp_path / "out", record, ns.extract(frame.drop(range(5, 901)), **options))
    with pytest.raises(ns.InputError, match=r"partition \d of the DataFrame, row 0.*negative"):
        ns.cluster.extract(lazy.assign(weight=-1), tmp_path / "out", client=client, directed=True)
    with pytest.raises(ns.InputError, match="is the input"):
        ns.cluster.extract(
            dd.read_parquet(tmp_path / "out")[["source", "target", "weight"]],
            tmp_path / "out",
            client=client,
        )
    assert ns.read(tmp_path / "out").n_edges == record.n_edges > 0


@pytest.mark.parametrize("stage", ["Merging", "Writing"])
def test_killing_a_worker_changes_nothing(client, tmp_path, stage):
    frame = frame_of(n_nodes=3000, n_rows=40_000)
    folder, killed = write_parts(frame, tmp_path / "edges"), []
    client.wait_for_workers(2)
    victim = next(iter(client.run(os.getpid).values()))

    def kill(name, _):
        if name == stage and not killed:
            os.kill(victim, signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
            killed.append(victim)

    options = {"method": "marginal_likelihood", "directed": False}
    with listen(kill):
        record = ns.cluster.extract(
            folder, tmp_path / "out", client=client, memory_limit="4MB", **options
        )
    assert killed
    assert_same(tmp_path / "out", record, ns.extract(frame, **options))


def command(client, tmp_path, *more):
    client.wait_for_workers(2)
    return [
        sys.executable,
        "-m",
        "netspine",
        "extract",
        tmp_path / "edges",
        "--directed",
        "-o",
        tmp_path / "out",
        *more,
    ]


def test_the_command_line(client, tmp_path):
    write_parts(frame := frame_of(), tmp_path / "edges", "csv")
    (tmp_path / "scheduler.json").write_text(json.dumps({"address": client.scheduler.address}))
    subprocess.run(
        command(client, tmp_path, "--scheduler-file", tmp_path / "scheduler.json"), check=True
    )
    assert ns.read(tmp_path / "out").n_edges == ns.extract(frame, directed=True).n_edges


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_killing_the_job_leaves_no_output(client, tmp_path, name, clustered):
    write_parts(frame_of(n_nodes=3000, n_rows=100_000), tmp_path / "edges")
    where = ["--scheduler", client.scheduler.address] if clustered else ["--scratch", tmp_path]
    with subprocess.Popen(command(client, tmp_path, "--memory-limit", "1MB", *where)) as job:
        while not list(tmp_path.glob(".netspine-*/part-*")):
            assert job.poll() is None
            time.sleep(0.01)
        job.send_signal(getattr(signal, name))
    assert job.returncode == (143 if name == "SIGTERM" else -9)
    assert [path.name for path in tmp_path.iterdir() if path.name[0] != "."] == ["edges"]
    assert name == "SIGKILL" or clustered or not list(tmp_path.glob(".*"))


def test_what_a_cluster_needs(client, tmp_path):
    folder = write_parts(frame_of(), tmp_path / "edges")
    for data, output, options, message in [
        (folder, "out", {}, "no Dask client"),
        (folder, "out", {"scheduler_file": tmp_path / "none.json"}, "no such scheduler file"),
        (folder, "out.csv", {"client": client}, "folder of Parquet parts"),
        (frame_of(), "out", {"client": client}, "a path or a Dask DataFrame"),
    ]:
        with pytest.raises(ns.InputError, match=message):
            ns.cluster.extract(data, tmp_path / output, **options)


@pytest.mark.parametrize("lazy", [False, True])
def test_the_kalman_backbone(client, tmp_path, lazy):
    frame = events_of(labels="n{}".format if lazy else None)
    data = write_parts(frame, tmp_path / "events")
    if lazy:
        data = dd.from_pandas(frame, npartitions=6).loc[lambda f: (f.index < 5) | (f.index > 900)]
        frame = frame.drop(range(5, 901))
    options = {"method": "kalman", "time": "time", "freq": 2, "directed": lazy}
    record = ns.cluster.extract(data, tmp_path / "out", client=client, **SMALL, **options)
    assert_same_record(tmp_path / "out", record, ns.temporal.extract(frame, **options))
    assert record.n_edges
