"""What a careful user would write with NumPy and SciPy. They check nothing, and take dense ids."""

import numpy as np
import pandas as pd
from scipy import sparse, special, stats

from .disparity_baseline import disparity, node_tables


def disparity_backbone(source, target, weight):
    p = disparity(source, target, weight)
    kept = np.flatnonzero(p <= 0.05)
    return source[kept], target[kept], weight[kept], p[kept]


def binomial(source, target, weight, trials_per_unit, xp=np, betainc=special.betainc):
    """Marginal likelihood with 1 trial per unit of weight, and noise-corrected with 2."""
    n = int(max(source.max(), target.max())) + 1
    strength = xp.bincount(source, weight, n) + xp.bincount(target, weight, n)
    total = float(weight.sum())
    trials = trials_per_unit * total
    chance = strength.take(source)
    chance *= strength.take(target)
    chance /= 2 * total * trials
    return betainc(weight, trials + 1 - weight, chance, out=chance)


def polya(source, target, weight, tables, a):
    strength, degree = tables

    def at(end):
        k = degree[end]
        p = stats.betabinom.sf(weight - 1, strength[end], 1 / a, np.maximum(k - 1, 1) / a)
        return np.where(k > 1, p, 1.0)

    return np.minimum(at(source), at(target))


def unit_polya(source, target, weight, xp=np, gammaln=special.gammaln):
    """The closed form at a = 1, which loses digits at large strengths."""
    strength, degree = node_tables(source, target, weight, xp)
    constant = gammaln(strength + 1) - gammaln(strength + degree)

    def at(end):
        rest = strength.take(end) - weight
        return gammaln(rest + degree.take(end)) - gammaln(rest + 1) + constant.take(end)

    return xp.exp(xp.minimum(at(source), at(target)))


def lans(source, target, weight):
    ends = np.concatenate([source, target])
    levels = weight.astype(np.int64)
    if not np.array_equal(levels, weight):
        levels = np.unique(weight, return_inverse=True)[1]
    keys = ends * (levels.max() + 1) + np.tile(levels, 2)
    order = np.argsort(keys)
    keys = keys[order]
    run_stops = np.flatnonzero(np.append(keys[1:] != keys[:-1], True)) + 1
    degree = np.bincount(ends)
    node = keys[run_stops - 1] // (levels.max() + 1)
    share = (np.cumsum(degree)[node] - run_stops) / degree[node]
    p = np.empty(len(ends))
    p[order] = np.repeat(share, np.diff(run_stops, prepend=0))
    return np.minimum(*p.reshape(2, -1))


def binomial_polya(source, target, weight):
    strength, degree = node_tables(source, target, weight)

    def at(end):
        return special.betainc(weight, strength.take(end) - weight + 1, 1 / degree.take(end))

    return np.minimum(at(source), at(target))


def continuous_polya(source, target, weight, a):
    strength, degree = node_tables(source, target, weight)

    def at(end):
        k = degree.take(end)
        p = special.betainc(np.maximum(k - 1, 1) / a, 1 / a, 1 - weight / strength.take(end))
        return np.where(k > 1, p, 1.0)

    return np.minimum(at(source), at(target))


def sparse_id_backbone(source, target, weight):
    codes, ids = pd.factorize(np.concatenate([source, target]))
    source, target, weight, p = disparity_backbone(*codes.reshape(2, -1), weight)
    return ids[source], ids[target], weight, p


def merged_backbone(source, target, weight):
    pair = np.minimum(source, target), np.maximum(source, target)
    matrix = sparse.csr_array((np.where(source == target, 0.0, weight), pair))
    matrix.eliminate_zeros()
    merged = matrix.tocoo()
    return disparity_backbone(merged.row, merged.col, merged.data)
