"""Snapshots that are given as a graph for each step."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...backend import Array
from ...errors import InputError
from ...extras import is_instance
from ...io.clock import TimeOptions
from ...io.graph_objects import from_networkx_steps
from ...io.table import ReadOptions, Table, TimeKeys
from ...io.time_roles import TimeRoles
from ...io.times import Times, read_times
from .arguments import time_table
from .log import Log, Schedule, Sightings
from .record import Record
from .steps import Steps, Stretches

#: The column that holds each edge's position among the graphs.
STEP = "(step)"


def holds_graphs(data: Any) -> bool:
    """Whether `data` is a dict or a list of NetworkX graphs."""
    graphs = data.values() if isinstance(data, Mapping) else data
    if not isinstance(data, Mapping | list | tuple) or not len(data):
        return False
    return all(is_instance(graph, "networkx", "Graph") for graph in graphs)


class Graphs:
    """Graphs by their times; in a list, those are 0, 1, 2, ..."""

    def __init__(self, data: Any, options: ReadOptions, clock: TimeOptions) -> None:
        if options.timed != TimeKeys():
            raise InputError(
                "the graphs' times are their keys, so no column can be chosen for them"
            )
        graphs = dict(data) if isinstance(data, Mapping) else dict(enumerate(data))
        keys = time_table("the graphs' keys", list(graphs))
        self.times = read_times(keys, TimeRoles("time"), clock)
        ticks = self.times.start
        order = np.argsort(ticks, kind="stable")
        if len(same := np.flatnonzero(np.diff(ticks[order]) == 0)):
            a, b = (list(graphs)[i] for i in order[same[0] : same[0] + 2])
            raise InputError(f"the keys {a!r} and {b!r} are the same time")
        self.options = replace(options, timed=TimeKeys(STEP))
        self.table: Table
        self.table, self._nodes, self._steps = from_networkx_steps(graphs, STEP, options)

    def times_of(self, steps: Array) -> Times:
        """The times of rows, from their column `STEP`."""
        return self.times._replace(start=self.times.start[steps])

    def scheduled(self, log: Log) -> Log:
        """The log of these graphs, with their times and their nodes."""
        put, ticks = log.device.put, self.times.start
        present = Sightings(put(self._nodes), Stretches(put(ticks[self._steps])))
        record = Record("snapshots", None, None, "sum", "snapshots", len(ticks))
        return replace(log, schedule=Schedule(Steps(put(np.sort(ticks))), present, record))
