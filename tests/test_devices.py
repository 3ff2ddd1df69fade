"""Choosing a device, and staying on it."""

import sys

import numpy as np
import pytest

import netspine as ns
from netspine.backend import choice, choose_device, cuda, cuda_compiler, to_numpy

from .support import CONFIGURATIONS, T, random_graph, rows, values


def on_gpu(name, *arrays):
    gpu = choose_device(name)
    with gpu.active():
        return tuple(map(gpu.put, arrays))


@pytest.mark.parametrize(("name", "options"), CONFIGURATIONS)
def test_only_scalars_go_to_the_host(emulated, name, options):
    source, target, weight = random_graph(0, n_nodes=300, n_rows=3000)
    given = dict(
        zip(
            ["source", "target", "weight", "tag"],
            on_gpu("cuda:1", source, target, weight, source),
            strict=True,
        )
    )
    scores = ns.score(given, name, directed=False, **options)
    backbones = [scores.keep(top=500), scores.keep(threshold=0.2)]
    if scores.scoring.traits.kind == "pvalue":
        backbones += [scores.keep(correction=c) for c in ("bh", "holm", "sidak")]
        scores.adjusted_log_pvalue("by")
    assert all(b.device == "cuda:1" and b.summary() for b in backbones)
    assert max(emulated.downloads) <= 12
    expected = ns.score((source, target, weight), name, directed=False, device="cpu", **options)
    np.testing.assert_allclose(values(scores), values(expected), rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("name", "options"), CONFIGURATIONS)
def test_grouping_ends_for_the_cache_changes_no_bit(backend, monkeypatch, name, options, directed):
    if backend.name == "cpu":
        pytest.skip("only GPUs group their ends")
    net = ns.network(random_graph(0, n_nodes=1100, n_rows=50_000), directed=directed)
    expected = values(ns.score(net, name, **options))
    monkeypatch.setattr(backend, "_cache_bytes", 64 if directed else 2000)
    np.testing.assert_array_equal(values(ns.score(net, name, **options)), expected)


def test_cupy_in_and_out(emulated):
    source, target, weight = random_graph(0)
    given = on_gpu("cuda:1", source * 10**12, target * 10**12, weight / 4)
    columns = ns.disparity(given, directed=True).keep(top=5).to_cupy()
    assert max(emulated.downloads) <= 12
    assert {array.device.id for array in columns.values()} == {1}
    on_cpu = ns.disparity(given, directed=True, device="cpu").keep(top=5)
    assert on_cpu.device == "cpu"
    for name, expected in on_cpu.to_numpy().items():
        np.testing.assert_allclose(to_numpy(columns[name]), expected, rtol=1e-13)
    with pytest.raises(ns.InputError, match="'source' holds string"):
        ns.network(T).to_cupy()


def test_cupy_columns_of_merged_rows(emulated):
    arrays = on_gpu("cuda:1", *np.array([[0, 0, 1], [1, 1, 2], [1, 2, 3], [7, 7, 8], [4, 5, 6]]))
    net = ns.network(
        dict(zip(["source", "target", "weight", "same", "other"], arrays, strict=True))
    )
    assert net.to_arrow().select([3, 4]).to_pydict() == {"same": [7, 8], "other": [None, 6]}


def test_a_network_moves_between_devices(emulated):
    net = ns.network(
        {"source": [0, 0, 1], "target": [0, 1, 5], "weight": [1, 2, 3], "k": list("abc")}
    )
    for name in ("cuda:0", "cuda:1", "cpu"):
        net = ns.network(net, device=name)
        assert (net.device, rows(net)) == (name, [(0, 1, 2), (1, 5, 3)])
        assert ns.threshold(net).keep(top=1).to_arrow()["k"].to_pylist() == ["c"]


def test_auto_moves_only_jobs_that_pay_and_fit(emulated, monkeypatch):
    assert ns.network(T).device == "cpu"
    monkeypatch.setattr(choice, "GPU_WORTHY_ROWS", 6)
    assert ns.network(T).device == "cuda:0"
    monkeypatch.setattr(emulated, "free_bytes", 100)
    assert ns.network(T).device == "cpu"


def test_a_gpu_that_cannot_compile_is_not_used(emulated, monkeypatch):
    def fail(*_):
        raise RuntimeError("no libnvrtc")

    monkeypatch.setattr(cuda_compiler, "launch", fail)
    monkeypatch.setattr(choice, "GPU_WORTHY_ROWS", 0)
    assert ns.network(T).device == "cpu"
    with pytest.raises(ns.DeviceError, match=r"cannot run a kernel \(no libnvrtc\)"):
        ns.network(T, device="cuda")


def test_without_cupy_auto_is_quiet_and_cuda_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    monkeypatch.setattr(choice, "GPU_WORTHY_ROWS", 0)
    cuda.open_gpu.cache_clear()
    assert ns.network(T).device == "cpu"
    with pytest.raises(ns.InputError, match="needs CuPy.*cu13"):
        ns.network(T, device="cuda")


def test_bad_device_names(emulated, monkeypatch):
    with pytest.raises(ns.InputError, match="no cuda:7; the number of visible GPUs is 2"):
        ns.network(T, device="cuda:7")
    monkeypatch.setenv("NETSPINE_DEVICE", "gpu")
    with pytest.raises(ns.InputError, match="NETSPINE_DEVICE must be"):
        ns.network(T)


def test_the_emulator_is_strict(emulated):
    (array,) = on_gpu("cuda:1", np.arange(3))
    with pytest.raises(RuntimeError, match="outside"):
        array + 1
    with choose_device("cuda:0").active(), pytest.raises(ValueError, match="not current"):
        array + 1
    gpu = choose_device("cuda:1")
    with gpu.active():
        for misuse in (
            lambda: np.asarray(array),
            lambda: array + np.arange(3),
            lambda: gpu.run(cuda._touch, 1, array.sum()),
        ):
            with pytest.raises(TypeError):
                misuse()
        for missing in (lambda: emulated.errstate, lambda: emulated.minimum.accumulate):
            with pytest.raises(AttributeError):
                missing()
        with pytest.raises(IndexError, match="outside an array"):
            gpu.run(cuda._touch, 4, emulated.zeros(3))
