"""Parquet, and writing files."""

import errno
import os

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import netspine as ns
from netspine.io import writers

from .support import T, rows

AWKWARD = [('<b>&"', "=1+1", 0.1), ("a,b", "tab\there", 1e-300), ("é\nü", "007", 3.0)]
TABLE = pa.Table.from_pandas(pd.DataFrame(T, columns=["source", "target", "weight"]))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "tsv.zst", "parquet", "CSV"])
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
    with pytest.raises(ns.InputError, match="row 1 of part-2.parquet .*negative"):
        ns.read(tmp_path)
    pq.write_table(TABLE.select([0, 1]), tmp_path / "part-2.parquet")
    with pytest.raises(ns.InputError, match="part-2.parquet has other columns"):
        ns.read(tmp_path)


def test_a_saved_pandas_index_is_not_the_weight(tmp_path):
    frame = pd.DataFrame({"source": [1, 2], "target": [2, 3]}, index=[70, 31])
    frame.to_parquet(tmp_path / "edges.parquet")
    assert rows(ns.read(tmp_path / "edges.parquet")) == [(1, 2, 1), (2, 3, 1)]


def test_truncated_parquet(tmp_path):
    pq.write_table(TABLE, path := tmp_path / "edges.parquet")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ns.InputError, match="edges.parquet cannot be read as Parquet"):
        ns.read(path)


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
    monkeypatch.setattr(writers, "write_delimited", write_half)
    with pytest.raises(raised):
        ns.network(T).write(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_replacing_keeps_links_and_permissions(tmp_path):
    (real := tmp_path / "real.csv").touch(mode=0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    ns.network(T).write(link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, rows(ns.read(real))) == (True, 0o600, T)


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
