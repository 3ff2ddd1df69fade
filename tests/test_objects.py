"""Frames, tables and arrays, in and out."""

import copy
import decimal
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import netspine as ns

from .support import T_PVALUES, T, assert_log_close, log, rows

FRAME = pd.DataFrame(T, columns=["source", "target", "weight"])
TABLE = pa.Table.from_pandas(FRAME)
CONTAINERS = {
    "frame": FRAME,
    "objects": FRAME.astype(object),
    "categories": FRAME.astype({"source": "category", "target": "category"}),
    "nullable": FRAME.convert_dtypes(),
    "arrow-backed": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "unnamed": pd.DataFrame(T),
    "indexed": FRAME.set_axis([9, 9, 7, 5, 3, 1]),
    "float32": FRAME.astype({"weight": "float32"}),
    "table": TABLE,
    "chunks": pa.concat_tables([TABLE[:2], TABLE[2:2], TABLE[2:]]),
    "batch": TABLE.to_batches()[0],
    "views": TABLE.cast(
        pa.schema(
            {"source": pa.string_view(), "target": pa.string(), "weight": pa.decimal128(22, 2)}
        )
    ),
    "dict": FRAME.to_dict("list"),
    "series": (FRAME.source, FRAME.target, FRAME.weight),
    "arrays": tuple(np.array(column) for column in zip(*T, strict=True)),
    "lists": tuple(map(list, zip(*T, strict=True))),
    "series of pairs": FRAME.groupby(["source", "target"]).weight.sum(),
    "numbered by Polars": FRAME.set_axis(["column_0", "column_1", "column_2"], axis=1),
    "stacked": FRAME.set_axis(["level_0", "level_1", 0], axis=1),
    "rows": T,
    "grouped": FRAME.groupby(["source", "target"]).sum(),
    "decimals": TABLE.set_column(2, "weight", TABLE["weight"].cast(pa.decimal128(38, 9))),
    "long double": FRAME.astype({"weight": np.longdouble}),
    "records": np.array(T, dtype=[("from", "U1"), ("to", "U1"), ("count", "i4")]),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same(device, name):
    scores = ns.disparity(CONTAINERS[name])
    assert rows(scores) == T
    assert_log_close(scores.log_pvalue, log(T_PVALUES))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", ">i8", "uint64", "float32"])
def test_strided_and_read_only_arrays(device, dtype):
    array = np.array([(ord(a), ord(b), w) for a, b, w in T], dtype=dtype)
    array.setflags(write=False)
    assert_log_close(ns.disparity(tuple(array.T)).log_pvalue, log(T_PVALUES))


def test_inputs_are_never_changed():
    columns = (
        np.array([0, 0, 1, 5], np.int32),
        np.array([1, 1, 1, 0], np.int32),
        np.arange(1.0, 5),
    )
    before = copy.deepcopy(columns)
    for rule in ("sum", "max"):
        ns.lans(columns, duplicates=rule).keep(top=1)
    np.testing.assert_equal(columns, before)


def test_changing_an_export_changes_nothing():
    scores = ns.disparity((np.array([0, 0]), np.array([1, 2]), np.array([1.0, 2.0])))
    before = scores.to_arrow().to_pydict()
    for array in scores.to_numpy().values():
        array[:] = 9
    frame = scores.to_pandas()
    frame.iloc[0, 2:] = 9.0
    assert scores.to_arrow().to_pydict() == before


def test_a_node_is_the_same_in_columns_of_different_types():
    frame = pd.DataFrame({"source": [1, 2], "target": ["2", "x"], "weight": [1, 2]})
    assert ns.network(frame).nodes.tolist() == ["1", "2", "x"]
    mixed = (np.array([2**63 + 1], np.uint64), np.array([2**63 - 1]))
    assert rows(ns.network(mixed)) == [(2**63 + 1, 2**63 - 1, 1)]


def test_editing_a_frame_does_not_reach_its_network():
    if int(pd.__version__.split(".")[0]) < 3:
        pytest.skip("pandas copies on write from version 3")
    frame = FRAME.copy()
    net = ns.network(frame)
    assert np.shares_memory(net.weight, frame.weight.to_numpy())
    frame.loc[0, "weight"] = -1000
    assert rows(net) == T


def test_decimal_weights_are_rounded_correctly():
    weights = pa.array(map(decimal.Decimal, ["15", "0.1"]), pa.decimal128(38, 9))
    assert ns.network(([0, 1], [1, 2], weights)).weight.tolist() == [15, 0.1]


def test_an_integer_label_wins_over_a_position():
    frame = FRAME.set_axis([1, 2, 3], axis=1).assign(other=7)
    assert rows(ns.network(frame, source=1, target=2, weight=3)) == T


@pytest.mark.parametrize(
    "label",
    [
        lambda i: (i, "x"),
        lambda i: uuid.UUID(int=i),
        lambda i: pd.Period(str(2000 + i), "Y"),
        lambda i: pd.Interval(i, i + 1),
        lambda i: pd.Timestamp(2000 + i, 1, 1),
    ],
)
def test_ids_and_columns_of_other_kinds(label, tmp_path):
    edges = [(label(ord(a)), label(ord(b)), w) for a, b, w in T]
    frame = pd.DataFrame(edges, columns=FRAME.columns).assign(band=pd.cut(FRAME.weight, 2))
    backbone = ns.disparity(pd.concat([frame, frame])).keep(top=1)
    kept = backbone.to_pandas().iloc[0]
    assert (kept.source, kept.target, kept.weight, kept.band) == (*edges[0][:2], 20, frame.band[0])
    backbone.write(tmp_path / "out.csv")
    assert ns.read(tmp_path / "out.csv").n_edges == 1


def test_times_of_different_units_are_the_same_nodes():
    days = np.array(["2026-01-01", "2026-01-02", "2026-01-03"], "datetime64[s]")
    assert ns.network((days[:2], days[1:].astype("datetime64[ns]"))).n_nodes == 3


def test_polars_in_and_out():
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(TABLE).with_columns(
        pl.col("source").cast(pl.Categorical), tags=pl.concat_list("source", "target")
    )
    for data in (frame, pa.table(frame)):
        kept = ns.disparity(data).keep(top=1).to_polars()
        assert kept.select("source", "target", "weight", "tags").rows() == [(*T[0], ["a", "b"])]
    assert rows(ns.network(tuple(frame[:, :3].get_columns()))) == T


def test_arrow_keeps_the_direction():
    assert ns.network(ns.network(T, directed=True).to_arrow()).directed


def test_a_typed_time_is_not_the_weight():
    frame = FRAME.rename(columns={"weight": "calls"}).assign(seen=pd.Timestamp("2026-01-01"))
    assert rows(ns.network(frame)) == T


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (42, "cannot make a network from .*int"),
        (([1, 2], [3]), "differ in length"),
        ([(1, 2, 3), (1, 2)], "row 1 .*2 items"),
        (((1, 2, 3), (4, 5, 6)), "rows or columns"),
        (list(np.array([[1, 2, 10], [1, 3, 1], [2, 3, 4]])), "rows or columns"),
        ((pa.array([5, None]).dictionary_encode("encode"), [1, 2]), "row 1 .*source is missing"),
        (([[1], [2]], [[2], [3]]), "cannot be ids"),
        (pd.crosstab(FRAME.source, FRAME.target), "looks like a matrix"),
        (pd.DataFrame(np.eye(3), list("abc"), list("abc")).reset_index(), "looks like a matrix"),
        (([0.5], [1.0]), "row 0 .*source 0.5 is not an exact integer"),
        ((np.array([1.0, 2.0]), np.array([2.0, np.nan])), "row 1 .*target is missing"),
        ((np.array([1e17]), np.array([1.0])), "not an exact integer"),
        ((np.eye(2), np.eye(2)), "one axis"),
        (([1, 2], [2, 3], np.ma.array([1, 2], mask=[0, 1])), "row 1 .*weight is missing"),
        (FRAME.assign(weight=pd.Timestamp("2026-01-01")), "not weights"),
        (FRAME[["source"]], "needs a source and a target"),
    ],
)
def test_what_is_not_an_edge_list(data, message):
    with pytest.raises(ns.InputError, match=message):
        ns.network(data)
