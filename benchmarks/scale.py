"""Peak memory and time per edge as networks grow. Each figure has a process of its own (Linux)."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import netspine as ns

from .graphs import heavy_tailed
from .measure import header, race, row


def _status(field):
    lines = Path("/proc/self/status").read_text(encoding="utf-8").splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def _child(folder, method):
    def run(edges):
        return ns.score(edges, method, directed=False, device="cpu").keep()

    run(heavy_tailed(400_000, repeats=True))  # the compiler's memory is not the job's
    run(heavy_tailed(400_000, real=True)) if method in ("disparity", "lans") else None
    before = _status("VmRSS")
    Path("/proc/self/clear_refs").write_text("5", encoding="utf-8")
    edges = tuple(np.load(Path(folder) / f"{i}.npy") for i in range(3))
    (time,) = race(lambda: run(edges), repeats=3)
    print(json.dumps([time, _status("VmHWM") - before]))


def scale(n):
    header(
        "From raw arrays to backbone, per edge", "Rows", "Method", "Input", "Time", "Peak memory"
    )
    every = ("disparity", "marginal_likelihood", "polya", "lans")
    for size, methods, title, options in [
        (n, every, "Counts", {}),
        (n, ("disparity", "lans"), "Real weights", {"real": True}),
        (n, ("disparity",), "Loops and repeats", {"repeats": True, "exponent": 2.2}),
        (10 * n, every, "Counts", {}),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            for i, column in enumerate(heavy_tailed(size, **options)):
                np.save(Path(folder) / f"{i}.npy", column)
            for method in methods:
                command = [sys.executable, "-m", __name__, folder, method]
                time, peak = json.loads(subprocess.check_output(command))
                row(
                    f"{size:,}",
                    method,
                    title,
                    f"{time / size * 1e9:.1f} ns",
                    f"{peak / size:.1f} bytes",
                )


if __name__ == "__main__":
    _child(*sys.argv[1:])
