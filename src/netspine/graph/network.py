"""The weighted network."""

from typing import Any

from ..backend import Array, Device
from ..backend.device import Edges
from ..io.frames import to_array
from ..io.table import Column
from .attributes import Attributes, joined
from .export import EdgeTable
from .labels import Labels
from .report import Report, counted
from .weights import WeightFacts


class Network(EdgeTable):
    """A network without loops, zero weights or repeated pairs, from `read` or `network`.

    Attributes
    ----------
    source, target : array of int32
        Each edge's ends, as positions in `nodes`. Edges keep the order of their first rows.
    weight : array of int64 or float64
    directed : bool
    report : Report
        What was read as what, and what was merged or left out.

    The arrays live on `device`, and must not be changed.
    """

    #: If the host holds it only because a GPU could not: the ``device`` that was asked for.
    _through: str | None = None

    def __init__(
        self,
        device: Device,
        source: Array,
        target: Array,
        weight: Array,
        labels: Labels,
        directed: bool,
        attributes: Attributes,
        report: Report,
        facts: WeightFacts,
    ) -> None:
        self.source, self.target, self.weight = source, target, weight
        self.directed, self.report = directed, report
        self._ends, self._weight = (source, target), weight
        self._device, self._labels, self._attributes, self._facts = (
            device,
            labels,
            attributes,
            facts,
        )

    @property
    def n_nodes(self) -> int:
        """The number of nodes, with or without an edge."""
        return len(self._labels)

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return len(self.weight)

    @property
    def total_weight(self) -> float:
        """The sum of the weights, with each undirected edge counted once."""
        return self._facts.count_total or self._facts.total

    @property
    def nodes(self) -> Any:
        """The user's id of each node, in a NumPy array."""
        return to_array(self._labels.values)

    def summary(self) -> str:
        total = f"{self.total_weight:,}" if self._facts.count_total else f"{self.total_weight:,.6g}"
        return (
            f"{'Directed' if self.directed else 'Undirected'} network on {self.device}: "
            f"{counted(self.n_nodes, 'node')}, {counted(self.n_edges, 'edge')}, "
            f"total weight {total}."
        )

    @property
    def _edges(self) -> Edges:
        offset = self.n_nodes if self.directed else 0
        return Edges(self._device, self.source, self.target, self.weight, offset)

    def _columns(self, scores: dict[str, Array] | None = None) -> dict[str, Column]:
        return joined({"weight": self.weight, **(scores or {})}, self._attributes.export())

    def _moved(self, device: Device) -> "Network":
        """This network on `device`, which must be active."""
        source, target, weight = map(device.put, (self.source, self.target, self.weight))
        rest = (self.directed, self._attributes, self.report, self._facts)
        return Network(device, source, target, weight, self._labels.on(device), *rest)
