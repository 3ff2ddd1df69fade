"""cuDF, cuGraph and CuPy's matrices: against stand-ins, and for real where they are installed."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import netspine as ns

from .support import T_PAIRS, T, pairs, random_graph, rows


class Gpu:
    def __init__(self, device, downloads):
        self.device, self.downloads = device, downloads

    def __getattr__(self, module):
        return pytest.importorskip(module)

    def frame(self, **columns):
        return self.cudf.DataFrame.from_arrow(pa.table(columns))


@pytest.fixture
def gpu(request, backend, monkeypatch):
    if backend.name == "cpu":
        pytest.skip("needs a GPU")
    if request.node.callspec.params["device"] == "cuda":
        return Gpu(backend, [0])
    from .emulator import arrays, rapids

    for module in rapids.MODULES:
        monkeypatch.setitem(sys.modules, module.__name__, module)
    return Gpu(backend, arrays.cupy.downloads)


def columns(ids):
    source, target, weight = random_graph(0, n_nodes=300, n_rows=3000)
    ends = [
        pa.array([f"n{i}" for i in end] if ids != "integers" else end) for end in (source, target)
    ]
    if ids == "categories":
        ends = [end.dictionary_encode() for end in ends]
    return {
        "source": ends[0],
        "target": ends[1],
        "weight": weight,
        "note": list(map(str, source)),
        "id": target,
    }


@pytest.mark.parametrize("ids", ["integers", "text", "categories"])
def test_a_frame_never_leaves_the_gpu(gpu, ids):
    options = {"directed": False}
    frame = ns.lans(gpu.frame(**columns(ids)), **options).keep(top=400).to_cudf()
    assert max(gpu.downloads) <= 12
    expected = ns.lans(pa.table(columns(ids)), device="cpu", **options).keep(top=400).to_arrow()
    found = frame.to_arrow().to_pydict()
    for name in ("source", "target", "weight", "note", "id"):
        assert found[name] == expected[name].to_pylist()
    np.testing.assert_allclose(found["pvalue"], expected["pvalue"], rtol=1e-13)


def test_host_results_go_to_cudf_and_back(gpu):
    assert gpu.cudf
    assert rows(ns.network(ns.network(T, device="cpu").to_cudf(), device="cpu")) == T


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"source": [1, None]}, "the source is missing"),
        ({"target": ["x", None]}, "the target is missing"),
        ({"target": ["x", " "]}, "the target is blank"),
        ({"weight": [1, None]}, "the weight is missing"),
        ({"weight": [1, -1]}, "the weight -1 is negative"),
    ],
)
def test_bad_rows_of_a_frame(gpu, bad, message):
    with pytest.raises(ns.InputError, match=f"row 1 .*{message}"):
        ns.network(gpu.frame(**{"source": [1, 2], "target": [2, 3], "weight": [1, 2], **bad}))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("ids", ["integers", "text"])
def test_cugraph_out_and_in(gpu, ids, directed):
    net = ns.network(gpu.frame(**columns(ids)), directed=directed)
    backbone = ns.disparity(net).keep(top=50)
    back = ns.network(backbone.to_cugraph())
    assert max(gpu.downloads) <= 12
    assert (back.directed, back.device, pairs(back)) == (directed, net.device, pairs(backbone))
    assert back.n_nodes == net.n_nodes or ids == "text"


def test_cupy_matrices_never_leave_the_gpu(gpu):
    net = ns.network(random_graph(0), directed=False)
    dense = gpu.device.put(net.to_scipy().toarray())
    gpu.downloads[:] = [0]
    backs = [ns.network(matrix) for matrix in (dense, net.to_cupy_sparse())]
    assert max(gpu.downloads) <= 12
    for back in backs:
        assert back.device == net.device
        assert (back.to_scipy() != net.to_scipy()).nnz == 0


def test_parquet_is_read_on_the_gpu(gpu, tmp_path):
    assert gpu.cudf
    ns.network(T, directed=True, device="cpu").write(tmp_path / "0.parquet")
    gpu.downloads[:] = [0]
    net = ns.read(tmp_path)
    assert max(gpu.downloads) <= 12
    assert (rows(net), net.directed, net.report.notes) == (T, True, (f"Read on {net.device}.",))
    net.to_pandas().set_index(["source", "target"]).to_parquet(tmp_path / "0.parquet")
    assert rows(ns.read(tmp_path)) == T
    pq.write_table(
        pa.table({"source": ["a"], "target": ["b"], "weight": [-1]}), tmp_path / "0.parquet"
    )
    with pytest.raises(ns.InputError, match="row 0 .*negative"):
        ns.read(tmp_path)


@pytest.mark.parametrize(
    ("body", "on_gpu"),
    [
        ("a,b,10\nb,c,2.5\n", True),
        ("1,2,10\n2,3,1\n", True),
        ("NA,null,1\nNAN, NA ,2\n", True),
        ("1,x,1\n007,7,2\n", True),
        ("a,b,1\n\nb,c,-8\n", True),
        ("a,b,1\n,c,2\n", True),
        ("a,b,1\nb,a,2\n", True),
        ("e\u0301,a,1\n\u00e9,b,2\n", False),
        ("007,7,1\n7,8,2\n", False),
        ("1234567890123456789,1234567890123456790,1\n", False),
        ('"a,1",b,1\nb,c,2\n', False),
        ("a,b,1\n" * 99 + "b,c,1,5\n", False),
        ("a,b,1\n" * 99 + "b,c\n", False),
        ("a,b,1\nb,c,12x\n", False),
        ("a,b,1\n,,\nb,c,2\n", False),
    ],
)
def test_text_is_read_by_the_same_rules(gpu, tmp_path, body, on_gpu):
    assert gpu.cudf
    (path := tmp_path / "edges.csv").write_text("source,target,weight\n" + body, "utf-8")

    def outcome(device):
        try:
            net = ns.read(path, device=device)
        except ns.InputError as error:
            return str(error)
        assert bool(net.report.notes) == (on_gpu and device is None)
        return rows(net)

    assert outcome(None) == outcome("cpu")


def test_a_missing_library_says_how_to_install_it(emulated, monkeypatch):
    monkeypatch.setitem(sys.modules, "cudf", None)
    with pytest.raises(ns.InputError, match="needs cudf.*rapids-cu13"):
        ns.network(T).to_cudf()
    assert pairs(ns.network(T, device="cuda")) == T_PAIRS
