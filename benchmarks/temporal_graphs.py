"""Seeded temporal networks of about n observed edge-steps, as rows in order of time."""

import numpy as np

from .graphs import heavy_tailed


def dense(n, *, n_steps=100, seed=0):
    """Every edge at every step, with exponential weights."""
    source, target, _ = heavy_tailed(n // n_steps, seed=seed)
    return {
        "time": np.repeat(np.arange(n_steps), len(source)),
        "source": np.tile(source, n_steps),
        "target": np.tile(target, n_steps),
        "weight": np.random.default_rng(seed).exponential(size=n_steps * len(source)),
    }


def patchy(n, *, n_steps=100, seed=0):
    """Like `dense`, with twice the edges, each at a random half of the steps."""
    rows = dense(2 * n, n_steps=n_steps, seed=seed)
    kept = np.random.default_rng([seed, 1]).random(len(rows["time"])) < 0.5
    return {name: column[kept] for name, column in rows.items()}


def sparse(n, *, n_steps=10_000, per_edge=10, seed=0):
    """Each edge at a few steps of its own, in a spell of random length, with counts as weights."""
    rng = np.random.default_rng(seed)
    source, target, _ = heavy_tailed(n // per_edge, seed=seed)
    length = n_steps * rng.uniform(0.05, 1, len(source))
    onset = (n_steps - length) * rng.random(len(source))
    edge = np.concatenate([np.arange(len(source)), rng.integers(len(source), size=n - len(source))])
    time = (onset[edge] + length[edge] * rng.random(n)).astype(np.int64)
    order = np.argsort(time, kind="stable")
    weight = np.ceil(rng.lognormal(0.5, 1.3, n))
    return {
        "time": time[order],
        "source": source[edge[order]],
        "target": target[edge[order]],
        "weight": weight,
    }
