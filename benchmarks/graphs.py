"""Seeded heavy-tailed networks."""

import numpy as np


def heavy_tailed(n_edges, *, directed=False, real=False, seed=0, exponent=2.5, repeats=False):
    """Source, target and weight of exactly `n_edges` rows, in random order.

    A Chung-Lu graph on about ``n_edges / 10`` nodes, whose degrees follow a power law and whose
    int64 ids are shuffled. Weights are log-normal, rounded up to whole numbers unless `real`.
    No pair repeats and there are no loops, unless `repeats`.
    """
    rng = np.random.default_rng(seed)
    n_nodes = max(n_edges // 10, 50)
    ids = rng.permutation(n_nodes)
    power = (exponent - 1) / (exponent - 2)

    def draw(n):
        return ids[(n_nodes * rng.random(n) ** power).astype(np.int64)]

    if repeats:
        source, target = draw(n_edges), draw(n_edges)
    else:
        pairs = np.empty(0, np.int64)
        while len(pairs) < n_edges:
            n = int(1.1 * (n_edges - len(pairs))) + 100
            a, b = draw(n), draw(n)
            if not directed:
                a, b = np.minimum(a, b), np.maximum(a, b)
            pairs = np.sort(np.concatenate([pairs, (a * n_nodes + b)[a != b]]))
            pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
        rng.shuffle(pairs)
        source, target = np.divmod(pairs[:n_edges], n_nodes)
        if not directed:
            swap = rng.random(n_edges) < 0.5
            source, target = np.where(swap, target, source), np.where(swap, source, target)
    weight = rng.lognormal(0.5, 1.3, n_edges)
    return source, target, weight if real else np.ceil(weight)
