"""Slow and obvious references, in exact or high-precision arithmetic."""

from collections import defaultdict
from fractions import Fraction

import mpmath as mp
import numpy as np
from scipy import stats
from scipy.sparse import csgraph

from netspine.backend import to_numpy

mp.mp.dps = 60


def merge(rows, directed, rule=sum):
    """``{(source, target): weight}`` in order of first appearance."""
    weights = {}
    for a, b, w in rows:
        if a != b and w != 0:
            pair = (b, a) if not directed and (b, a) in weights else (a, b)
            weights.setdefault(pair, []).append(w)
    return {pair: rule(ws) for pair, ws in weights.items()}


def at_ends(rows, directed):
    """For each edge: its weight, and all the weights at its source and at its target."""
    outgoing = defaultdict(list)
    incoming = defaultdict(list) if directed else outgoing
    for a, b, w in rows:
        outgoing[a].append(w)
        incoming[b].append(w)
    return [(w, outgoing[a], incoming[b]) for a, b, w in rows]


def _share_of_others(w, weights):
    total = sum(map(Fraction, weights))
    rest = (total - Fraction(w)) / total
    return mp.mpf(rest.numerator) / rest.denominator


def disparity(w, weights):
    return mp.log(_share_of_others(w, weights)) * (len(weights) - 1) if len(weights) > 1 else 0


def polya(w, weights, a):
    if len(weights) == 1:
        return 0
    if a == 0:
        return binomial_log_sf(w, sum(weights), mp.mpf(1) / len(weights))
    return beta_binomial_log_sf(w, sum(weights), 1 / mp.mpf(a), (len(weights) - 1) / mp.mpf(a))


def continuous_polya(w, weights, a):
    if len(weights) == 1:
        return 0
    with mp.workdps(700):
        rest = _share_of_others(w, weights)
        alpha = 1 / mp.mpf(a)
        return mp.log(mp.betainc((len(weights) - 1) * alpha, alpha, 0, rest, regularized=True))


def lans(w, weights, ties):
    heavier = sum(x > w or (x == w and ties == "inclusive") for x in weights)
    return mp.log(mp.mpf(heavier) / len(weights))


def binomial_log_sf(w, n, p):
    p = mp.mpf(p)
    term = total = mp.binomial(n, w) * p**w * (1 - p) ** (n - w)
    for x in range(w, n):
        term *= (n - x) * p / ((x + 1) * (1 - p))
        total += term
        if term < total * 1e-30:
            break
    return mp.log(total)


def beta_binomial_log_sf(w, n, alpha, beta):
    alpha, beta = mp.mpf(alpha), mp.mpf(beta)
    term = total = mp.binomial(n, w) * mp.beta(w + alpha, n - w + beta) / mp.beta(alpha, beta)
    for x in range(w, n):
        term *= (n - x) * (x + alpha) / ((x + 1) * (n - x - 1 + beta))
        total += term
    return mp.log(total)


def adjust(pvalues, correction, m):
    """Adjusted p-values, straight from their definitions."""
    ranked = sorted(pvalues)
    harmonic = sum(1 / t for t in range(1, m + 1))

    def adjusted(p):
        r = ranked.index(p)
        below, above = list(enumerate(ranked))[: r + 1], list(enumerate(ranked))[r:]
        return {
            "bonferroni": m * p,
            "sidak": float(1 - (1 - mp.mpf(p)) ** m),
            "holm": max((m - i) * q for i, q in below),
            "hochberg": min((m - i) * q for i, q in above),
            "bh": min(m * q / (i + 1) for i, q in above),
            "by": min(m * q / (i + 1) for i, q in above) * harmonic,
        }[correction]

    return [min(1.0, adjusted(p)) for p in pvalues]


def forced_pairs(adjacency):
    """+1 where every graph with these degrees has an arc, -1 where none has, and else 0.

    A pair can change only along a cycle of alternately absent and present arcs.
    """
    n, off = len(adjacency), ~np.eye(len(adjacency), dtype=bool)
    none = np.zeros((n, n), dtype=bool)
    arcs = np.block([[none, ~adjacency & off], [adjacency.T, none]])
    part = csgraph.connected_components(arcs, connection="strong")[1]
    return np.where((part[:n, None] != part[None, n:]) & off, 2 * adjacency - 1, 0)


def pair_laws(model, nodes=slice(None), side=0):
    """The chance of an edge and its mean weight, from `nodes` to all; from the fitted parameters.

    With ``side=1``, a directed model's pairs run from all to `nodes`.
    """

    def both(values):
        values = np.atleast_2d(to_numpy(values)).astype(np.longdouble)
        return values[side][nodes, None], values[side - 1][None, :]

    zz, level = np.multiply(*both(model.z)), np.add(*both(model.level))
    own = np.equal(*both(np.broadcast_to(np.arange(zz.shape[1]), (2, zz.shape[1]))))
    is_ecm = hasattr(model, "y")
    gap = 1 - np.multiply(*both(model.y)) if is_ecm else np.add(*both(model.rate))
    possible = (level >= 0) & (zz > 0) & ~own
    assert (gap[possible] > 0).all()
    gap = np.where(possible, gap, 1)
    chance = np.where(level > 0, 1, zz / (zz + (gap if is_ecm else 1))) * possible
    return chance.astype(float), (1 / gap).astype(float)


def polya_log_likelihood(ends, a, continuous):
    """Of the ends from `at_ends`."""
    w, s, k = np.array([(w, sum(x), len(x)) for w, *xs in ends for x in xs if len(x) > 1], float).T
    if continuous:
        return stats.beta.logpdf(w / s, 1 / a, (k - 1) / a).sum()
    return stats.betabinom.logpmf(w, s, 1 / a, (k - 1) / a).sum()
