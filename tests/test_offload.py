"""Host edges through a GPU, and what happens when its memory runs out."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import netspine as ns
from netspine.backend import choice
from netspine.engine import offload
from netspine.engine.offload import Offload

from .support import CONFIGURATIONS, random_graph, rows, values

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
