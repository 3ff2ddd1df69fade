"""What snapshots, events and spans have in common: they are tables of edges with times."""

import os
from abc import abstractmethod
from typing import Any

from ..backend import Array, to_numpy
from ..errors import InputError
from ..graph.attributes import joined
from ..graph.export import Tabular
from ..graph.network import Network
from ..io import writers
from ..io.arrow import take
from ..io.graphs import Graph
from ..io.table import Column, Nodes
from .data.flatten import flatten
from .data.log import Log


class Form(Tabular):
    """A temporal network.

    Its table has the columns time (or start and end), source, target, weight, and the user's.
    """

    @abstractmethod
    def _rows(self) -> Log:
        """The rows of the table. The device must be active."""

    @property
    def n_nodes(self) -> int:
        """The number of nodes, with or without an edge."""
        return len(self._labels)

    def flatten(self, aggregate: str = "sum", *, window: tuple[Any, Any] | None = None) -> Network:
        """A static network, with the columns ``n_obs`` (rows), ``first`` and ``last`` (times).

        Parameters
        ----------
        aggregate : {"sum", "count", "mean", "min", "max", "duration"}
            How a pair's rows give its weight. For spans, ``"duration"`` is the length of their
            union: in the times' own unit, or in seconds for dates.
        window : (start, end), optional
            Takes only what lies in [start, end), and clips spans to it. None means no limit.

        Examples
        --------
        >>> import netspine as ns
        >>> rows = {"t": [1, 2, 5], "from": ["a", "a", "b"], "to": ["b", "b", "c"]}
        >>> ns.temporal.network(rows).flatten().to_pandas()
          source target  weight  n_obs  first  last
        0      a      b       2      2      1     2
        1      b      c       1      1      5     5
        """
        with self._device.active():
            return flatten(self._rows(), aggregate, window)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the table as .csv or .tsv (perhaps .gz or .zst), .parquet or .arrow.

        The file appears whole or not at all, and never takes the place of the input.
        """
        writers.write(self, path, self.report.files)

    def _to_graph(self) -> Graph:
        raise InputError(
            "graph files hold no times. Write a table, such as .csv or .parquet, or the flatten()"
        )

    def _to_multigraph(self) -> Graph:
        with self._device.active():
            log = self._rows()
            source, target = map(to_numpy, log.pairs.row_ends(self._device))
            nodes = Nodes(self._labels.values, self._labels.attributes)
            return Graph(self.directed, nodes, source, target, _values(log))

    def _table(self, *, plain: bool = False) -> dict[str, Column]:
        labels = self._plain_labels() if plain else self._labels.values
        with self._device.active():
            log = self._rows()
            source, target = (take(labels, end) for end in log.pairs.row_ends(self._device))
            values = _values(log)
        times = {name: values.pop(name) for name in _ticks(log)}
        return {**times, "source": source, "target": target, **values}

    def _heading(self, form: str) -> str:
        return f"{'Directed' if self.directed else 'Undirected'} {form} on {self.device}"


def _ticks(log: Log) -> dict[str, Array]:
    start, end, _ = log.when
    return {"time": start} if end is None else {"start": start, "end": end}


def _values(log: Log) -> dict[str, Column]:
    """The times, the weight and the user's columns."""
    own = {name: log.clock.column(ticks) for name, ticks in _ticks(log).items()}
    weight = log.device.xp.ones(len(log), dtype="int64") if log.weight is None else log.weight
    return joined({**own, "weight": weight}, log.attributes.export())
