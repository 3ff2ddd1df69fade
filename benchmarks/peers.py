"""Beside netbone, which pins old libraries and so runs under ``NETBONE_PYTHON``."""

import os
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

import netspine as ns

from .graphs import heavy_tailed
from .measure import header, race, versus

EDGES = 100_000
NETBONE = """
import sys, time, warnings
import netbone, pandas
warnings.simplefilter("ignore")
frame = pandas.read_csv(sys.argv[1])
times = []
for _ in range(2):
    began = time.perf_counter()
    getattr(netbone, sys.argv[2])(frame)
    times.append(time.perf_counter() - began)
print(min(times))
"""


def peers(_):
    python = os.environ.get("NETBONE_PYTHON")
    if not python:
        print("\nSkipped netbone: set NETBONE_PYTHON to an interpreter that has it.")
        return
    header(
        f"From a DataFrame of {EDGES:,} edges to scores",
        "Method",
        "netspine",
        "netbone",
        "Speed-up",
    )
    columns = dict(zip(("source", "target", "weight"), heavy_tailed(EDGES), strict=True))
    frame = pd.DataFrame(columns).astype("int64")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        frame.to_csv(path, index=False)
        for name in ("disparity", "marginal_likelihood", "noise_corrected"):
            theirs = float(subprocess.check_output([python, "-c", NETBONE, path, name]).split()[-1])
            (ours,) = race(lambda name=name: ns.score(frame, name, device="cpu"), repeats=20)
            versus(name, ours, theirs)
