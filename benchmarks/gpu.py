"""Check every method on a GPU against the CPU, and time it: ``python -m benchmarks.gpu``.

It needs only numpy, scipy, numba, cupy, pyarrow and pandas, and exits with 1 if a check fails.
"""

import argparse
import math
import subprocess
import sys
from functools import partial

import numpy as np

import netspine as ns
from netspine.backend import choose_device, to_numpy
from netspine.backend.dialect import first, inlined, kernel, stride
from netspine.backend.hashing import mix, slot_of
from netspine.engine.selfcheck import check_against_cpu

from . import baselines
from .measure import duration, header, machine, race, ratio, row

#: What each edge may take while the network is built.
BYTES_PER_EDGE = 72


@inlined
def _uniform(counter):
    return float(np.int64(mix(np.uint64(counter)) >> np.uint64(11)) + 1) * 2.0**-53


@inlined
def _node(counter, n_nodes):
    u = _uniform(counter)
    rank = np.uint64(np.int64(n_nodes * u * u * u) + 1)
    return slot_of(mix(rank), n_nodes)


@kernel
def _draw(start, stop, before, n_nodes, source, target, weight):
    for e in range(first(start), stop, stride()):
        counter = 3 * (before + e)
        source[e] = np.int32(_node(counter + 1, n_nodes))
        target[e] = np.int32(_node(counter + 2, n_nodes))
        weight[e] = np.floor(math.exp(-0.7 * math.log(_uniform(counter + 3))))


def draw(device, n, edges_per_node=10, *, n_nodes=None, start=0):
    """Rows with power-law degrees and weights, made on the device; from row `start` on."""
    columns = [device.xp.empty(n, dtype=dtype) for dtype in (np.int32, np.int32, np.float64)]
    device.run(_draw, n, start, max(n_nodes or n // edges_per_node, 2), *columns)
    return tuple(columns)


def check(device, n):
    """Whether the device agrees with the CPU, and with itself from run to run."""
    results = [(c.name, c.passed) for c in check_against_cpu(device.name, n)]
    source, target, weight = draw(device, n)
    rows = (source.astype(np.int64) * 10**9, target.astype(np.int64) * 10**9, weight * 0.1)
    nets = [ns.network(rows, directed=False, device=d) for d in (device.name, device.name, "cpu")]
    scores = [ns.disparity(net) for net in nets]

    def same(arrays):
        one, *others = map(to_numpy, arrays)
        return all(np.array_equal(one, other) for other in others)

    results.append(("merged real weights, to the bit", same(net.weight for net in nets)))
    results.append(("a second run, to the bit", same(s.log_pvalue for s in scores[:2])))
    for cut in ({}, {"correction": "bh"}, {"correction": "holm"}):
        results.append((f"keep({cut})", same(s.keep(**cut).mask for s in scores)))
    results.append(("ties", same(ns.lans(net).keep(fraction=0.05).mask for net in nets)))
    header(f"Against the CPU, on {n:,} rows", "Check", "Result")
    for name, passed in results:
        row(name, "ok" if passed else "FAILED")
    return all(passed for _, passed in results)


def time_methods(device, n, edges_per_node):
    xp = device.xp
    if xp is np:
        from scipy import special
    else:
        from cupyx.scipy import special

    def timed(function):
        def run():
            function()
            device.synchronize()

        try:
            return race(run, repeats=3, patience=20)[0]  # the first run also compiles
        except MemoryError:
            return None

    def report(title, ours, theirs=None):
        times = [timed(ours), *([timed(theirs)] if theirs else [])]
        cells = ["out of memory" if t is None else duration(t) for t in times]
        gain = ratio(times[1] / times[0]) if theirs and all(times) else ""
        row(title, *[*cells, ""][:2], gain)

    rows = draw(device, n, edges_per_node)
    net = ns.network(rows, directed=False, device=device.name)
    size = f"{net.n_edges:,} edges and {net.n_nodes:,} nodes"
    del net
    header(
        f"{size} on {getattr(device, 'model', device)}",
        "Step",
        "netspine",
        "Plain CuPy",
        "Speed-up",
    )
    report("Building the network", lambda: ns.network(rows, directed=False, device=device.name))
    net = ns.network(rows, directed=False, device=device.name)
    rows = (net.source, net.target, net.weight)
    report("Disparity", lambda: ns.disparity(net), lambda: baselines.disparity(*rows, xp))
    for name, trials in (("marginal_likelihood", 1), ("noise_corrected", 2)):
        report(
            name,
            lambda name=name: ns.score(net, name),
            lambda trials=trials: baselines.binomial(*rows, trials, xp, special.betainc),
        )
    report(
        "Pólya, a = 1",
        lambda: ns.polya(net),
        lambda: baselines.unit_polya(*rows, xp, special.gammaln),
    )
    report("Pólya, a = 0.25", lambda: ns.polya(net, a=0.25))
    report("LANS", lambda: ns.lans(net))
    scores = ns.disparity(net, ends="min")
    report("keep(alpha=0.05)", scores.keep)
    report("keep(correction='bh')", lambda: scores.keep(correction="bh"))


def time_fits(device, n):
    """The methods that fit a model."""
    header(f"Fitting and scoring {n:,} rows", "Method", "Time")
    source, target, weight = draw(device, n)
    for title, name, directed, size, options in [
        ("ECM", "ecm", False, n, {}),
        ("ECM, directed", "ecm", True, n, {}),
        ("CReM", "crem", False, n, {}),
        ("Pólya, fitted", "polya", False, n, {"a": "ml"}),
        ("GloSS, on a tenth of them", "gloss", False, n // 10, {}),
    ]:
        rows = (source[:size], target[:size], device.xp.minimum(weight[:size], 1000.0))
        net = ns.network(rows, directed=directed, duplicates="max", device=device.name)

        def run(net=net, name=name, options=options):
            ns.score(net, name, **options)
            device.synchronize()

        row(title, duration(race(run, repeats=3, patience=20)[0]))


def time_kalman(device, n, n_steps=100):
    """The Kalman backbone of about `n` edge-steps."""
    source, target, _ = draw(device, n // n_steps)
    xp = device.xp
    rows = {
        "time": xp.repeat(xp.arange(n_steps, dtype=np.int32), len(source)),
        "source": xp.tile(source, n_steps),
        "target": xp.tile(target, n_steps),
        "weight": draw(device, n_steps * len(source))[2],
    }
    log = ns.temporal.network(rows, freq=1, directed=False, device=device.name)
    del rows
    header(f"{log.n_observations:,} edge-steps", "Method", "Time")
    (time,) = race(lambda: ns.temporal.kalman(log).keep().n_edges, repeats=3, patience=20)
    row("Kalman backbone", duration(time))


def time_from_host(device, n):
    """What `auto` weighs: the start of a process, and the copy to the device."""
    header("From host arrays to the disparity backbone", "Rows", device.name, "cpu")
    program = "import netspine as ns; ns.extract([(0, 1, 1), (1, 2, 2)], device={!r})"
    commands = [[sys.executable, "-c", program.format(name)] for name in (device.name, "cpu")]
    times = race(
        *(partial(subprocess.run, c, check=True) for c in commands), repeats=3, patience=60
    )
    row("2, in a new process", *map(duration, times))
    for size in (n // 1000, n // 100, n // 10):
        rows = tuple(map(to_numpy, draw(device, size)))

        def extract(name, rows=rows):
            return ns.extract(rows, directed=False, device=name).to_numpy()

        row(
            f"{size:,}",
            *map(duration, race(partial(extract, device.name), partial(extract, "cpu"), repeats=3)),
        )


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--edges", type=float, help="by default 1e9, or as many as fit")
    arguments = parser.parse_args(argv)
    try:
        device = choose_device(arguments.device)
    except ns.DeviceError as error:
        parser.error(str(error))
    n = int(arguments.edges or min(10**9, device.free_bytes() // BYTES_PER_EDGE))
    print(machine())
    with device.active():
        passed = check(device, min(n, 3_000_000))
        for edges_per_node in (10, 200):
            time_methods(device, n, edges_per_node)
        time_fits(device, n // 10)
        time_kalman(device, n)
        time_from_host(device, n)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
