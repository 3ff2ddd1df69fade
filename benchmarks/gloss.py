"""GloSS on weights up to 1,000, in yardsticks: NumPy's disparity filter on ten times the edges."""

import numpy as np

import netspine as ns

from .disparity_baseline import disparity
from .graphs import heavy_tailed
from .measure import duration, header, race, row

LAWS = {
    "Log-normal": lambda rng, n: np.ceil(rng.lognormal(0.5, 1.3, n)),
    "Wide log-normal": lambda rng, n: np.ceil(rng.lognormal(3.0, 1.5, n)),
    "Zipf, exponent 2": lambda rng, n: rng.zipf(2.0, n),
    "Uniform": lambda rng, n: rng.integers(1, 1001, n),
    "1 to 3, and a few of 1,000": lambda rng, n: np.where(
        np.arange(n) < 30, 1000, rng.integers(1, 4, n)
    ),
}


def gloss(n):
    edges = heavy_tailed(n)
    (yardstick,) = race(lambda: disparity(*edges))
    n //= 10
    title = f"GloSS on {n:,} edges (a yardstick is {duration(yardstick)})"
    header(title, "Weights", "Undirected", "Yardsticks", "Directed", "Yardsticks")
    links = {directed: heavy_tailed(n, directed=directed)[:2] for directed in (False, True)}
    for name, draw in LAWS.items():
        weight = np.minimum(draw(np.random.default_rng(0), n), 1000)
        nets = [ns.network((*links[d], weight), directed=d, device="cpu") for d in links]
        times = race(*(lambda net=net: ns.gloss(net) for net in nets), repeats=3)
        row(name, *(cell for t in times for cell in (duration(t), f"{t / yardstick:.1f}")))
