"""What a fit may know of a network that lies in partitions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..backend import Array, Device
from ..backend.cpu import CPU
from ..backend.device import Edges
from ..backend.sums import EndSums
from ..graph.network import Network
from ..graph.report import Report
from ..graph.summary import Summary
from ..graph.weights import WeightFacts
from .partitions import Partition, Partitioned
from .runner import Runner, each

_STAGE = "Adding up strengths"


@dataclass(frozen=True)
class Outline:
    """The size of a network that is not in memory. `n_nodes` counts those with an edge."""

    n_nodes: int
    n_edges: int
    directed: bool
    report: Report
    _facts: WeightFacts
    device: str = "cpu"

    @property
    def total_weight(self) -> float:
        return self._facts.count_total or self._facts.total

    @property
    def _device(self) -> Device:
        return CPU

    def summary(self) -> str:
        network: Any = self
        return Network.summary(network)

    __repr__ = summary


@dataclass(frozen=True, eq=False)
class StreamedSummary(Summary):
    _partitioned: Partitioned
    _runner: Runner

    @classmethod
    def of(cls, whole: Partitioned, runner: Runner) -> "StreamedSummary":
        n_edges = sum(partition.n_edges for partition in whole.partitions)
        outline: Any = Outline(whole.n_codes, n_edges, whole.directed, whole.report, whole.facts)
        return cls(outline, whole, runner)

    def chunks(self) -> Iterator[Edges]:
        return each("Fitting", self._partitioned.partitions, Partition.edges)

    @cached_property
    def ends(self) -> Array:
        groups = self._runner.groups(self._partitioned.partitions)
        shares = self._runner.map(
            _STAGE, _add_up, groups, self.n_ends, self._partitioned.facts.count_total
        )
        sums = next(shares)
        for share in shares:
            sums.merge(share)
        return sums.table()


def _add_up(partitions: Sequence[Partition], n_ends: int, whole_total: int | None) -> EndSums:
    sums = EndSums(CPU, max(p.n_edges for p in partitions), n_ends, whole_total)
    for edges in each(_STAGE, partitions, Partition.edges):
        sums.add(edges)
    return sums
