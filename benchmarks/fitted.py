"""The methods that fit a model. NEMtropy runs under ``NEMTROPY_PYTHON``, if that is set."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import netspine as ns

from .disparity_baseline import disparity
from .graphs import heavy_tailed
from .measure import duration, header, race, row, versus
from .scale import peak_from_arrays

NEMTROPY = """
import sys, time, warnings
import numpy as np
from NEMtropy import UndirectedGraph
warnings.simplefilter("ignore")
degree, strength = np.load(sys.argv[1])
times = []
for _ in range(2):
    graph = UndirectedGraph(degree_sequence=degree, strength_sequence=strength)
    began = time.perf_counter()
    graph.solve_tool(model="ecm_exp", method="newton", initial_guess="strengths_minor")
    times.append(time.perf_counter() - began)
print(graph.error, min(times))
"""


def fitted(n):
    edges = heavy_tailed(n)
    (yardstick,) = race(lambda: disparity(*edges))
    title = f"Fitting and scoring {n:,} edges (a yardstick is {duration(yardstick)})"
    header(title, "Method", "Classes", "Time", "Yardsticks", "Peak per edge", "Error")
    for name, shape in [
        ("ecm", {}),
        ("ecm", {"exponent": 2.1, "seed": 1}),
        ("ecm", {"directed": True}),
        ("crem", {"real": True}),
        ("crem", {"real": True, "directed": True}),
    ]:
        edges, directed = heavy_tailed(n, **shape), shape.get("directed", False)
        net = ns.network(edges, directed=directed, device="cpu")
        scores = ns.score(net, name)
        (time,) = race(lambda net=net, name=name: ns.score(net, name), repeats=3)
        _, peak = peak_from_arrays(edges, name, directed)
        row(
            ", ".join(
                [name, *(k if v is True else f"{k} {v}" for k, v in shape.items() if k != "seed")]
            ),
            f"{scores.model.fit.classes:,}",
            duration(time),
            f"{time / yardstick:.1f}",
            f"{peak / n:.0f} bytes",
            f"{constraint_error(scores):.0e}",
        )
    for form in ("exact", "continuous"):
        net = ns.network(heavy_tailed(n, real=form != "exact"), device="cpu")
        (time,) = race(lambda net=net, form=form: ns.polya(net, a="ml", form=form), repeats=3)
        row(f'polya, a="ml", {form}', "", duration(time), f"{time / yardstick:.1f}", "", "")
    _beside_nemtropy()


def constraint_error(scores, sample=20):
    """The worst expected degree or strength of some nodes, summed plainly over all their pairs."""
    net, model, worst = scores.network, scores.model, 0.0
    is_ecm = hasattr(model, "y")
    z, other = np.atleast_2d(model.z), np.atleast_2d(model.y if is_ecm else model.rate)
    assert not model.level[model.z > 0].any()
    sides = [[net.source], [net.target]] if net.directed else [[net.source, net.target]]
    for side, ends in enumerate(sides):
        k, s = (sum(np.bincount(e, w, net.n_nodes) for e in ends) for w in (None, net.weight))
        linked = np.flatnonzero(k)
        extremes = [linked[np.argsort(x[linked])[-sample:]] for x in (k, s / np.maximum(k, 1))]
        for i in np.concatenate([linked[:: len(linked) // sample], *extremes]):
            partners = z[side - 1] > 0
            partners[i] = False
            zz, theirs = z[side, i] * z[side - 1, partners], other[side - 1, partners]
            gap = 1 - other[side, i] * theirs if is_ecm else other[side, i] + theirs
            chance = zz / (zz + (gap if is_ecm else 1))
            worst = max(worst, abs(chance.sum() / k[i] - 1), abs((chance / gap).sum() / s[i] - 1))
    return worst


def _beside_nemtropy():
    if not (python := os.environ.get("NEMTROPY_PYTHON")):
        print("\nSkipped NEMtropy: set NEMTROPY_PYTHON to an interpreter that has it.")
        return
    columns = ("Graph", "netspine", "NEMtropy", "Speed-up", "NEMtropy's absolute error")
    header("ECM on 1,000 nodes and 10,000 edges", *columns)
    for shape in ({"exponent": 2.5}, {"exponent": 3.5, "seed": 1}):
        source, target, weight = edges = heavy_tailed(10_000, **shape)
        ends = np.concatenate([source, target])
        table = np.array([np.bincount(ends), np.bincount(ends, np.tile(weight, 2))])
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder) / "table.npy", table[:, table[0] > 0])
            output = subprocess.check_output([python, "-c", NEMTROPY, path])
        error, theirs = map(float, output.split()[-2:])
        (ours,) = race(lambda edges=edges: ns.ecm(edges, device="cpu"), repeats=20)
        versus(f"Exponent {shape['exponent']}", ours, theirs, f"{error:.0e}")
