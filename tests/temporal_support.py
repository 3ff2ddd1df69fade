"""Temporal networks that many tests use."""

import numpy as np
import pandas as pd

import netspine as ns

from .support import random_graph, reference


def reference_snapshots(name):
    """The network "block", "rising" or "churn"."""
    edges, presence, times = (
        reference(f"temporal/{name}_{part}") for part in ("edges", "presence", "times")
    )
    return ns.temporal.network(edges, presence=presence, times=times.time.to_numpy())


def beside_reference(table, name, level="edge"):
    """The expected values of a network's edges or steps, and those of `table` in the same order."""
    expected = reference(f"temporal/{name}_{level}_expected")
    keys = ["source", "target", *["time"] * (level == "step")]
    return expected, expected[keys].merge(table.to_pandas(), how="left", on=keys)


def random_snapshots(seed, *, n_nodes=12, n_steps=10, n_rows=300, real=False, **options):
    source, target, weight = random_graph(seed, n_nodes=n_nodes, n_rows=n_rows, real=real)
    time = np.random.default_rng([seed, 1]).integers(n_steps, size=n_rows)
    rows = {"time": time, "source": source, "target": target, "weight": weight}
    return ns.temporal.network(rows, **{"freq": 1, "directed": False, **options})


def eligible_table(snapshots):
    """Every eligible edge-step, with weight 0 where absent, by joining the public tables."""
    edges = snapshots.union.to_pandas()[["source", "target"]].reset_index(names="edge")
    present = snapshots.presence_to_pandas()
    table = edges.merge(present.rename(columns={"node": "source"}))
    table = table.merge(present.rename(columns={"node": "target"}))
    table = table.merge(snapshots.to_pandas()[["source", "target", "time", "weight"]], how="left")
    table["step"] = pd.Index(snapshots.times).get_indexer(table.time)
    return table.fillna({"weight": 0}).sort_values(["edge", "step"], ignore_index=True)
