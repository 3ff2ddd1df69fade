"""The descriptive temporal scores against pandas, and their peaks of memory.

pandas starts from its best form: a frame sorted by edge and step, with integer codes for the edges
and nodes, and each node's lifetime at hand. It never lists the steps at which an edge is absent.
"""

import tracemalloc
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import netspine as ns

from .measure import duration, header, race, row, versus
from .temporal_graphs import dense, sparse


class Tables(NamedTuple):
    rows: pd.DataFrame
    edges: pd.DataFrame
    nodes: pd.DataFrame

    @classmethod
    def of(cls, snapshots):
        union, presence = snapshots.union, snapshots.presence
        edges = pd.DataFrame({"source": union.source, "target": union.target})
        edge = np.repeat(edges.index, np.diff(snapshots.offsets))
        rows = pd.DataFrame({"edge": edge, "step": snapshots.step, "weight": snapshots.weight})
        nodes = pd.DataFrame({"begin": presence.begin, "end": presence.end})
        return cls(rows.join(edges, on="edge"), edges, nodes.astype(np.int64))

    def eligible(self):
        """Each edge's first eligible step, and their number."""
        begin, end = (self.nodes[c].to_numpy() for c in ("begin", "end"))
        source, target = (self.edges[c].to_numpy() for c in ("source", "target"))
        since = np.maximum(begin[source], begin[target])
        return since, np.minimum(end[source], end[target]) - since

    def by_edge(self, **columns):
        return self.rows.assign(**columns).groupby("edge", sort=False)


def observation_fraction(tables):
    seen = tables.by_edge().step.agg(["size", "first", "last"])
    return seen.assign(score=seen["size"] / tables.eligible()[1])


def persistence(tables):
    edge, step = tables.rows.edge.to_numpy(), tables.rows.step.to_numpy()
    opens = np.flatnonzero(np.r_[True, (edge[1:] != edge[:-1]) | (step[1:] != step[:-1] + 1), True])
    runs = pd.DataFrame(
        {"edge": edge[opens[:-1]], "length": np.diff(opens), "end": step[opens[1:] - 1]}
    )
    groups = runs.groupby("edge", sort=False)
    found, (since, n) = groups.length.agg(["size", "max", "sum"]), tables.eligible()
    chances = found["sum"] - (groups.end.last() == since + n - 1)
    return found.assign(
        score=(found["sum"] - found["size"]) / chances, mean=found["sum"] / found["size"]
    )


def trend(tables):
    rows, (since, n) = tables.rows, tables.eligible()
    sums = tables.by_edge(ww=rows.weight**2, xw=rows.step * rows.weight)[
        ["weight", "ww", "xw"]
    ].sum()
    slope = (sums.xw - (since + (n - 1) / 2) * sums.weight) / np.where(
        n > 1, n * (n * n - 1) / 12, np.nan
    )
    mean = sums.weight / n
    sd = (sums.ww / n - mean**2).clip(lower=0) ** 0.5
    return pd.DataFrame({"score": slope, "mean": mean, "sd": sd, "cv": sd / mean})


def stability(tables):
    rows = tables.rows
    at = rows.step.to_numpy(np.int64) * len(tables.nodes)
    weight = pd.Series(np.tile(rows.weight, 2))
    ends = weight.groupby(np.concatenate([at + rows.source, at + rows.target]), sort=False)
    p = ((1 - weight / ends.transform("sum")) ** (ends.transform("size") - 1)).to_numpy()
    kept = rows.loc[
        np.minimum(p[: len(rows)], p[len(rows) :]) <= 0.05 * (1 + 1e-12), ["edge", "step"]
    ]
    found = kept.groupby("edge", sort=False).step.agg(["size", "first", "last"])
    found = found.reindex(tables.edges.index)
    return found.assign(score=found["size"].fillna(0) / tables.eligible()[1])


def peak(function, snapshots):
    """The bytes for each observed edge-step, with those that the snapshots hold."""
    union, presence = snapshots.union, snapshots.presence
    held = [snapshots.offsets, snapshots.step, snapshots.weight, union.source, union.target]
    held += [union.weight, union.nodes, presence.offsets, presence.begin, presence.end]
    tracemalloc.start()
    function()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{(most + sum(array.nbytes for array in held)) / snapshots.n_observations:.0f} bytes"


def descriptive(n):
    for shape in (dense, sparse):
        snapshots = ns.temporal.network(shape(n), freq=1, directed=False, device="cpu")
        title = f"{shape.__name__}: {snapshots.n_edges:,} edges, {snapshots.n_steps:,} steps"
        header(f"Descriptive scores, {title}", "Method", "netspine", "pandas", "Speed-up", "Peak")
        tables = Tables.of(snapshots)
        for baseline in (observation_fraction, persistence, trend, stability):
            ours = partial(ns.temporal.score, snapshots, baseline.__name__)
            np.testing.assert_allclose(ours().score, baseline(tables).score, rtol=1e-6, atol=1e-9)
            times = race(ours, partial(baseline, tables))
            versus(f"`{baseline.__name__}`", *times, peak(ours, snapshots))
        del tables
        alone = [
            ("step_backbones", {"step_correction": "bh"}),
            ("step_backbones", {"step_fraction": 0.1}),
        ]
        # Where every edge is at every step, the hubs leave significant ties without a fit.
        alone += [("significant_ties", {}), ("significant_triangles", {})] * (shape is sparse)
        for name, options in alone:
            ours = partial(getattr(ns.temporal, name), snapshots, **options)
            ours()
            label = ", ".join([f"`{name}`", *(f"{k}={v}" for k, v in options.items())])
            row(label, duration(*race(ours, repeats=3)), "", "", peak(ours, snapshots))
