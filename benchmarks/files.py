"""Start-up, files beside a pandas script, and NetworkX graphs."""

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

import netspine as ns

from . import pandas_script
from .graphs import heavy_tailed
from .measure import duration, header, race, ratio, row, seconds, versus
from .scale import peak_of_extract

NETSPINE = [sys.executable, "-m", "netspine", "extract", "--quiet", "--device", "cpu"]


def _runner(*command, **environment):
    return lambda: subprocess.run(command, check=True, env={**os.environ, **environment})


def _frame(n, *, text_ids):
    frame = pd.DataFrame(dict(zip(("source", "target", "weight"), heavy_tailed(n), strict=True)))
    if text_ids:
        for end in ("source", "target"):
            frame[end] = "user" + frame[end].astype(str)
    return frame.astype({"weight": "int64"})


def startup(_):
    header("Start-up", "Command", "Time")
    compileall.compile_dir(Path(ns.__file__).parent, quiet=1)  # as an installer does
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder) / "small.csv"
        _frame(1000, text_ids=True).to_csv(small, index=False)
        command = [*NETSPINE, small, "-o", Path(folder) / "out.csv"]
        extract = _runner(*command, NUMBA_CACHE_DIR=str(Path(folder) / "cache"))
        row("`import netspine`", duration(*race(_runner(sys.executable, "-c", "import netspine"))))
        row("`netspine extract`, 1,000 edges, the first time", duration(seconds(extract)))
        row("The same, once compiled", duration(*race(extract)))


def files(n):
    header(
        f"File to backbone file, {n:,} edges",
        *("Input", "`ns.extract`", "pandas", "Speed-up", "As commands", "Speed-up"),
        *("Peak per edge", "Arrow per edge"),
    )
    for ids in ("integer", "text"):
        with tempfile.TemporaryDirectory() as folder:
            frame = _frame(n, text_ids=ids == "text")
            frame.to_csv(f"{folder}/edges.csv", index=False)
            frame.to_parquet(f"{folder}/edges.parquet", index=False)
            del frame
            size = pq.read_table(f"{folder}/edges.parquet").nbytes
            for suffix in ("csv", "parquet"):
                _compare(
                    f"{suffix}, {ids} ids",
                    f"{folder}/edges.{suffix}",
                    f"{folder}/out.{suffix}",
                    n,
                    size,
                )


def _compare(title, path, out, n, size):
    calls = race(
        lambda: ns.extract(path, out, device="cpu"),
        lambda: pandas_script.main(path, out),
        repeats=4,
        patience=20,
    )
    ours, theirs = race(
        _runner(*NETSPINE, path, "-o", out),
        _runner(sys.executable, "-m", "benchmarks.pandas_script", path, out),
        repeats=3,
        patience=20,
    )
    commands = f"{duration(ours)} and {duration(theirs)}", ratio(theirs / ours)
    versus(
        title,
        *calls,
        *commands,
        f"{peak_of_extract(path, out) / n:.0f} bytes",
        f"{size / n:.0f} bytes",
    )


def graphs(n):
    import networkx as nx

    n //= 10
    graph = nx.from_pandas_edgelist(_frame(n, text_ids=True), edge_attr="weight")
    header(f"A NetworkX graph of {n:,} edges", "Step", "netspine", "`G.copy()`", "Speed-up")
    for title, step in {
        "In": lambda: ns.network(graph),
        "In, and all of it out": lambda: ns.network(graph).to_networkx(),
        "In, disparity, and the backbone out": lambda: ns.extract(graph).to_networkx(),
    }.items():
        versus(title, *race(step, graph.copy, repeats=3))
