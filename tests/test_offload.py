"""Host edges through a GPU, and what happens when its memory runs out."""

import gc
import pickle
import pkgutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import netspine as ns
from netspine.backend import choice
from netspine.engine import offload
from netspine.engine.offload import Offload

from .support import CONFIGURATIONS, random_graph, rows

ANY_CHUNK = [(name, o) for name, o in CONFIGURATIONS if ns.methods()[name].chunk == "any"]
ROWS = random_graph(0, n_nodes=100, n_rows=3000)


@pytest.fixture(autouse=True)
def small_jobs_count(monkeypatch):
    monkeypatch.delenv("NETSPINE_DEVICE", raising=False)
    monkeypatch.setattr(choice, "GPU_WORTHY_ROWS", 1000)
    monkeypatch.setattr(offload, "LARGEST_CHUNK", 500)
    monkeypatch.setattr(offload, "SMALLEST_CHUNK", 16)


def on_cpu(name="disparity", **options):
    return ns.score(ROWS, name, directed=True, device="cpu", **options)


def assert_same(columns, scores):
    assert list(columns) == list(scores._values)
    for name, expected in scores._values.items():
        assert (type(columns[name]), columns[name].dtype) == (np.ndarray, expected.dtype)
        np.testing.assert_allclose(columns[name], expected, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize(("name", "options"), ANY_CHUNK)
def test_every_method_scores_through_the_device(device, name, options):
    scores = on_cpu(name, **options)
    through = Offload(scores.model, device)
    assert_same(through.score(scores.network._edges), scores)
    assert through.device == device
    copy = pickle.loads(pickle.dumps(through))
    assert copy.device == "cpu"
    assert_same(copy.score(scores.network._edges), scores)


def test_a_chunk_is_on_its_way_before_the_last_is_awaited(emulated):
    from .emulator.streams import timeline

    scores = on_cpu()
    Offload(scores.model, "cuda").score(scores.network._edges)
    one, other = dict.fromkeys(stream for _, stream in timeline)
    chunk = ["upload"] * 3 + ["kernel", "download"]
    both = [(action, stream) for stream in (one, other) for action in chunk]
    assert timeline[:12] == [*both, ("wait", one), ("upload", one)]


def test_threads_share_one_copy_of_the_tables(emulated):
    scores = on_cpu()
    through = Offload(scores.model, "cuda:1")
    with ThreadPoolExecutor(4) as pool:
        for columns in pool.map(through.score, [scores.network._edges] * 8):
            assert_same(columns, scores)
    assert [size for size in emulated.uploads if size] == [scores.model.table.size]


def test_auto_judges_by_the_whole_job(emulated):
    scores = ns.disparity(random_graph(0), directed=True, device="cpu")
    for n_edges, expected in ((None, "cpu"), (1000, "cuda:0")):
        through = Offload(scores.model, "auto", n_edges)
        assert_same(through.score(scores.network._edges), scores)
        assert through.device == expected


def test_chunks_are_halved_until_they_fit_and_no_bit_changes(emulated):
    scores = on_cpu()
    expected = Offload(scores.model, "cuda").score(scores.network._edges)
    emulated.memory.limit = scores.model.table.nbytes + 2000
    through = Offload(scores.model, "auto")
    for _ in range(2):
        np.testing.assert_equal(through.score(scores.network._edges), expected)
        assert (through.device, emulated.memory.refusals) == ("cuda:0", 3)


@pytest.mark.parametrize("spare", [-100, 100])
def test_only_auto_turns_to_the_cpu_if_nothing_fits(emulated, spare):
    scores = on_cpu()
    emulated.memory.limit = scores.model.table.nbytes + spare
    through = Offload(scores.model, "auto")
    assert_same(through.score(scores.network._edges), scores)
    assert (through.device, emulated.memory.used) == ("cpu", 0)
    with pytest.raises(MemoryError, match="cuda:0 has no room"):
        Offload(scores.model, "cuda").score(scores.network._edges)


def test_auto_scores_a_network_that_cannot_fit_through_the_gpu(emulated, monkeypatch):
    monkeypatch.setattr(emulated, "free_bytes", 10_000)
    net = ns.network(ROWS, directed=True)
    scores = ns.disparity(net)
    assert (net.device, scores.scoring.notes) == ("cpu", ("Scored on cuda:0.",))
    assert "did not fit on cuda:0" in str(net.report)
    assert_same(scores._values, on_cpu())
    assert rows(scores.keep(correction="bh")) == rows(on_cpu().keep(correction="bh"))
    emulated.downloads.clear()
    assert_same(ns.lans(net)._values, on_cpu("lans"))
    assert not ns.disparity(net, device="cpu").scoring.notes
    assert not ns.disparity(ns.network(ROWS, directed=True, device="cpu")).scoring.notes
    assert not emulated.downloads


@pytest.mark.parametrize("name", ["disparity", "lans", "gloss"])
def test_auto_survives_any_shortage(emulated, name, tmp_path):
    expected, devices = rows(on_cpu(name).keep(top=900)), set()
    for limit in (0, *(1000 * 2**i for i in range(14))):
        emulated.memory.limit = limit
        backbone = ns.extract(ROWS, tmp_path / "out.csv", method=name, directed=True, top=900)
        assert rows(backbone) == rows(ns.read(tmp_path / "out.csv", directed=True)) == expected
        devices.add(backbone.device)
        del backbone
    assert devices == {"cpu", "cuda:0"}


@pytest.mark.parametrize(
    "stage",
    ["graph.build.survey", "graph.summary.end_sums", "results.scores.significant"],
)
def test_the_gpu_is_emptied_and_still_scores_after_a_shortage(emulated, monkeypatch, stage):
    real = pkgutil.resolve_name(f"netspine.{stage}")

    def fail_on_gpu(where, *arguments):
        if getattr(where, "device", where).name != "cpu":
            emulated.empty(2**30)
        return real(where, *arguments)

    monkeypatch.setattr(f"netspine.{stage}", fail_on_gpu)
    emulated.memory.limit = 10**7
    gc.disable()
    try:
        backbone = ns.extract(ROWS, directed=True)
        assert emulated.memory.used == 0
    finally:
        gc.enable()
    assert (emulated.memory.refusals, backbone.scoring.notes) == (1, ("Scored on cuda:0.",))
    assert rows(backbone) == rows(on_cpu().keep())


def test_a_network_on_a_full_gpu_is_scored_and_left_there(emulated):
    net = ns.network(ROWS, directed=True, device="cuda:1")
    emulated.memory.limit = 5000
    assert_same(ns.disparity(net)._values, on_cpu())
    assert net.device == "cuda:1"


def test_cuda_streams_too_but_never_scores_on_the_cpu(emulated):
    emulated.memory.limit = 10_000
    for data in (ROWS, on_cpu().network):
        net = ns.network(data, directed=True, device="cuda:1")
        assert "did not fit on cuda:1" in str(net.report)
        assert ns.disparity(net).scoring.notes == ("Scored on cuda:1.",)
    with pytest.raises(MemoryError, match="needs all edges on cuda:1"):
        ns.lans(net)


def test_the_host_reads_what_cudf_has_no_room_for(emulated, monkeypatch, tmp_path):
    from .emulator.rapids import MODULES

    for module in MODULES:
        monkeypatch.setitem(sys.modules, module.__name__, module)
    on_cpu().network.write(tmp_path / "in.parquet")
    emulated.memory.limit = 10_000
    assert rows(ns.extract(tmp_path / "in.parquet")) == rows(on_cpu().keep())
