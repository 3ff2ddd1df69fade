"""Threads, forks, caches and start-up."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import netspine as ns
from benchmarks import baselines
from netspine.backend import cpu, strings
from netspine.backend.factorize import factorize
from netspine.backend.threads import parallel_map
from netspine.io import text_ids

from .support import CONFIGURATIONS, random_graph, values


def python(code, **environment):
    path = os.pathsep.join([str(Path(ns.__file__).parents[1]), environment.pop("path", "")])
    environment = {**os.environ, "PYTHONPATH": path, **environment}
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()


@pytest.mark.parametrize(("name", "options"), CONFIGURATIONS)
def test_threads_and_chunks_change_no_bit(name, options, monkeypatch):
    real = ns.methods()[name].configure(options).traits.weights != "counts"
    edges = random_graph(0, n_nodes=900, n_rows=20_000, real=real)
    results = []
    for threads, chunk in ((1, 1 << 17), (5, 333)):
        monkeypatch.setenv("NETSPINE_THREADS", str(threads))
        monkeypatch.setattr(cpu, "CHUNK", chunk)
        results.append(
            ns.score(edges, name, directed=False, **options).keep(fraction=0.9).to_arrow()
        )
    assert results[0] == results[1]


@pytest.mark.parametrize("scale", [1, 10**12])
def test_a_million_rows_agree_with_pandas(scale):
    """Enough rows for threads to meet, and for fingerprints to collide."""
    source, target, weight = random_graph(1, n_nodes=20_000, n_rows=10**6)
    frame = pd.DataFrame({"source": source, "target": target, "weight": weight})
    frame = frame[source != target].groupby(["source", "target"], sort=False).sum().reset_index()
    net = ns.network((source * scale, target * scale, weight), directed=True)
    pd.testing.assert_frame_equal(net.to_pandas(), frame * [scale, scale, 1])
    arcs = (frame.source.to_numpy(), frame.target.to_numpy() + 20_000, frame.weight.to_numpy(float))
    np.testing.assert_allclose(ns.disparity(net).pvalue, baselines.disparity(*arcs), rtol=1e-9)
    np.testing.assert_allclose(ns.lans(net).pvalue, baselines.lans(*arcs), rtol=1e-12)


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
@pytest.mark.parametrize("collide", [False, True])
def test_many_strings_get_the_codes_that_arrow_gives(kind, collide, monkeypatch):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("ab\0é"), n)) for n in rng.integers(0, 20, 3000)]
    ids = pa.array(words, kind).take(rng.integers(3000, size=20_000))
    ids = pa.chunked_array([ids[7:900], ids[:0], ids[900:], pa.array(["a"], kind)])
    expected = text_ids.encode_ids(ids)
    monkeypatch.setattr(text_ids, "MANY", 1)
    if collide:
        monkeypatch.setattr(strings, "factorize", lambda device, h: factorize(device, [h[0] % 999]))
    labels, codes = text_ids.encode_ids(ids)
    assert labels == expected[0]
    np.testing.assert_array_equal(codes, expected[1])


def _total(seed):
    return values(
        ns.disparity(random_graph(seed, n_nodes=9000, n_rows=400_000), directed=True)
    ).sum()


def test_callers_on_several_threads():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(_total, range(3))) == list(map(_total, range(3)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_does_not_hang():
    expected = _total(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(_total, [0]).get(timeout=60) == expected


def test_an_interrupt_stops_the_other_threads(monkeypatch):
    monkeypatch.setenv("NETSPINE_THREADS", "2")
    started = []

    def task(item):
        started.append(item)
        if threading.current_thread() is caller:
            raise KeyboardInterrupt
        threading.Event().wait(0.01)

    caller = threading.current_thread()
    with pytest.raises(KeyboardInterrupt):
        parallel_map(task, range(1000))
    assert len(started) < 500


def test_import_is_light():
    heavy = "{'numba', 'cupy', 'pandas', 'scipy', 'networkx', 'igraph', 'polars', 'typer'}"
    assert python(f"import sys, netspine; print({heavy} & set(sys.modules))") == "set()"


def test_cached_kernels_run_without_the_compiler():
    program = (
        "import sys, netspine as ns\n"
        "rows = [(0, 1, 2), (0, 1, 2), (1, 2, 1), (2, 10**12, 3)]\n"
        "print([ns.score(rows, m).keep(top=1).n_edges for m in ns.methods()], end=' ')\n"
        "print('numba.np.arraymath' in sys.modules)"
    )
    python(program)
    assert python(program) == f"{[1] * len(ns.methods())} False"


def test_the_cache_sees_an_edit_to_a_callee_in_another_file(tmp_path):
    (tmp_path / "outer.py").write_text(
        "from netspine.backend.dialect import kernel\nfrom inner import value\n"
        "@kernel\ndef fill(start, stop, out):\n    out[0] = value()\n"
    )
    program = (
        "import numpy, outer; from netspine.backend.cpu import CPU\n"
        "out = numpy.zeros(1); CPU.run(outer.fill, 1, out); print(out[0])"
    )
    for value in ("1.0", "22.0"):
        (tmp_path / "inner.py").write_text(
            "from netspine.backend.dialect import scalar\n"
            f"@scalar\ndef value():\n    return {value}\n"
        )
        assert python(program, path=str(tmp_path), NUMBA_CACHE_DIR=str(tmp_path / "cache")) == value
    assert len(list((tmp_path / "cache").rglob("*.nbi"))) == 2


def test_threads_that_insert_the_same_ids_at_once(monkeypatch):
    """Each thread gets the same new ids, so that they keep meeting at empty slots."""
    ids = np.random.default_rng(0).integers(2**62, size=cpu.CHUNK)
    ends = (np.tile(ids, 16), np.tile(ids[::-1] + 1, 16))
    monkeypatch.setenv("NETSPINE_THREADS", "8")
    for _ in range(8):
        net = ns.network(ends, directed=True)
        assert (net.n_nodes, net.n_edges, set(net.weight)) == (2 * len(ids), len(ids), {16})
