"""Parquet, and writing files."""

import errno
import os

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import netspine as ns
from netspine.io import writers

from .support import T, random_graph, rows

AWKWARD = [('<b>&"', "=1+1", 0.1), ("a,b", "tab\there", 1e-300), ("é\nü", "007", 3.0)]
TABLE = pa.Table.from_pandas(pd.DataFrame(T, columns=["source", "target", "weight"]))


@pytest.mark.parametrize(
    "suffix", ["csv", "tsv", "csv.gz", "tsv.zst", "parquet", "arrow", "feather", "CSV"]
)
@pytest.mark.parametrize("edges", [T, AWKWARD, [(2**63 - 1, -5, 7)]])
def test_round_trip(tmp_path, suffix, edges):
    scores = ns.lans(edges)
    scores.write(path := tmp_path / f"out.{suffix}")
    assert ns.read(path).to_arrow().to_pydict() == scores.to_arrow().to_pydict()
    assert list(tmp_path.iterdir()) == [path]


def test_plain_values_are_not_quoted(tmp_path):
    ns.network(T[:2]).write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == b"source,target,weight\na,b,10\na,c,1\n"


def test_parquet_keeps_the_direction(tmp_path):
    ns.network(T, directed=True).write(tmp_path / "out.parquet")
    assert ns.read(tmp_path / "out.parquet").directed


def test_a_folder_or_glob_of_parquet(tmp_path):
    pq.write_table(TABLE[:4], tmp_path / "part-0.parquet")
    pq.write_table(TABLE[4:].select([2, 1, 0]), tmp_path / "part-1.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert rows(ns.read(tmp_path)) == rows(ns.read(tmp_path / "part-*.parquet")) == T
    pq.write_table(TABLE[:2].set_column(2, "weight", [[1.0, -1.0]]), tmp_path / "part-2.parquet")
    with pytest.raises(ns.InputError, match="row 1 of .*part-2.parquet .*negative"):
        ns.read(tmp_path)
    pq.write_table(TABLE.select([0, 1]), tmp_path / "part-2.parquet")
    with pytest.raises(ns.InputError, match="part-2.parquet has other columns"):
        ns.read(tmp_path)


def test_partitioned_parquet_keeps_its_keys(tmp_path):
    pq.write_to_dataset(
        TABLE.append_column("airline", [list("xyxyxy")]), tmp_path, ["source", "airline"]
    )
    for path in (tmp_path, tmp_path / "*" / "*" / "*.parquet"):
        net = ns.read(path)
        assert sorted(zip(rows(net), net.to_pandas().airline, strict=True)) == list(
            zip(T, "xyxyxy", strict=True)
        )


def test_partition_keys_have_types_and_are_not_weights(tmp_path):
    table = pa.table({"source": [1, 2], "target": [2, 3], "bucket": [0, 7]})
    pq.write_to_dataset(table, tmp_path / "whole", ["source", "bucket"])
    assert rows(ns.read(tmp_path / "whole")) == [(1, 2, 1), (2, 3, 1)]
    pq.write_to_dataset(table.set_column(0, "source", [[1, None]]), tmp_path / "holed", ["source"])
    with pytest.raises(ns.InputError, match="the source is missing"):
        ns.read(tmp_path / "holed")


def test_a_saved_pandas_index_is_not_the_weight(tmp_path):
    frame = pd.DataFrame({"source": [1, 2], "target": [2, 3]}, index=[70, 31])
    frame.to_parquet(tmp_path / "edges.parquet")
    assert rows(ns.read(tmp_path / "edges.parquet")) == [(1, 2, 1), (2, 3, 1)]


def test_the_input_is_never_overwritten(tmp_path):
    ns.network(T).write(path := tmp_path / "edges.csv")
    os.link(path, alias := tmp_path / "alias.csv")
    for destination in (path, alias):
        with pytest.raises(ns.InputError, match="is the input"):
            ns.disparity(path).keep().write(destination)
    assert rows(ns.read(path)) == T


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), ns.InputError),
        (KeyboardInterrupt, KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch, failure, raised):
    def write_half(table, sink, *_):
        sink.write(b"source,tar")
        raise failure

    (path := tmp_path / "out.csv").write_text("old")
    monkeypatch.setitem(writers._TABLE_WRITERS, ".csv", write_half)
    with pytest.raises(raised):
        ns.network(T).write(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_replacing_keeps_links_and_permissions(tmp_path):
    (real := tmp_path / "real.csv").touch(mode=0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    ns.network(T).write(link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, rows(ns.read(real))) == (True, 0o600, T)


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "arrow", "graphml", "gexf", "mtx"])
def test_a_full_disk(tmp_path, suffix):
    resource = pytest.importorskip("resource")
    scores = ns.disparity(random_graph(0, n_nodes=300, n_rows=3000), directed=True)
    (path := tmp_path / f"out.{suffix}").write_text("old")
    scores.write(tmp_path / f"whole.{suffix}")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for size in (2000, (tmp_path / f"whole.{suffix}").stat().st_size - 1):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            with pytest.raises(ns.InputError, match="cannot write .*too large"):
                scores.write(path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert (len(list(tmp_path.iterdir())), path.read_text()) == (2, "old")


@pytest.mark.parametrize(
    "suffix", ["csv.gz", "tsv.zst", "parquet", "arrow", "graphml", "gexf", "mtx", "gexf.gz"]
)
@pytest.mark.parametrize("share", [0.1, 0.5, 0.98])
def test_a_truncated_file_is_refused(tmp_path, suffix, share):
    ns.network(random_graph(0, n_rows=900), directed=True).write(path := tmp_path / f"net.{suffix}")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(ns.InputError, match=f"net.{suffix}"):
        ns.read(path, directed=True)


def test_a_flipped_bit_in_our_parquet_is_noticed(tmp_path):
    ns.network(random_graph(0, n_rows=900, real=True), directed=True).write(
        path := tmp_path / "net.parquet"
    )
    content = bytearray(path.read_bytes())
    content[pq.read_metadata(path).row_group(0).column(2).data_page_offset + 200] ^= 1
    path.write_bytes(content)
    with pytest.raises(ns.InputError, match="checksum"):
        ns.read(path)


def test_destinations_that_cannot_be_written(tmp_path):
    for path, message in [
        (tmp_path, "is a folder"),
        (tmp_path / "no" / "out.csv", "does not exist"),
    ]:
        with pytest.raises(ns.InputError, match=message):
            ns.network(T).write(path)
    with pytest.raises(ns.InputError, match="use Parquet"):
        ns.network({"from": [1], "to": [2], "tags": [["x"]]}).write(tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())
