"""Whole commands: start-up, and file to file beside a pandas script."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from .graphs import heavy_tailed
from .measure import duration, header, race, row, seconds, versus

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
        "Input",
        "`netspine extract`",
        "pandas script",
        "Speed-up",
    )
    for ids in ("integer", "text"):
        frame = _frame(n, text_ids=ids == "text")
        for suffix in ("csv", "parquet"):
            with tempfile.TemporaryDirectory() as folder:
                path, out = Path(folder) / f"edges.{suffix}", Path(folder) / f"out.{suffix}"
                getattr(frame, f"to_{suffix}")(path, index=False)
                ours = _runner(*NETSPINE, path, "-o", out)
                theirs = _runner(sys.executable, "-m", "benchmarks.pandas_script", path, out)
                versus(f"{suffix}, {ids} ids", *race(ours, theirs, repeats=4, patience=20))
