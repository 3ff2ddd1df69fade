"""The last passes: score each partition, cut it, and write what is kept."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..backend import Array
from ..backend.cpu import CPU
from ..backend.device import Edges
from ..engine.offload import Offload
from ..graph.attributes import joined
from ..graph.weights import survey
from ..io.parquet import DIRECTED
from ..progress import announce
from ..results.corrections import significant
from ..results.cut import Cut, plain_mask
from ..results.provenance import Selection
from .conforming import CARRIED, SOURCE, TARGET
from .cutoffs import TESTED, Best, corrected_level, stored_values
from .output import Destination, write_part
from .partitions import Partition, Partitioned, table_of
from .runner import Runner, ahead
from .store import Place

_STEPWISE = ("holm", "hochberg", "bh", "by")
_STAGE = "Writing"


@dataclass(frozen=True)
class Scorer:
    """Scores a partition that has no values yet. `tested` gives those that a correction takes."""

    model: Offload | None = None
    tested: Offload | None = None

    def values(self, partition: Partition, edges: Edges) -> dict[str, Array]:
        if partition.values is not None:
            return stored_values(partition)
        assert self.model
        values = self.model.score(edges)
        return values | {TESTED: self.tested.score(edges)["log_pvalue"]} if self.tested else values


@dataclass(frozen=True)
class Keeper:
    """Cuts a partition by the `selection`, or by the `level` or `best` that was found for it."""

    scorer: Scorer
    selection: Selection
    directed: bool
    is_real: bool
    level: float | None = None
    best: Best | bool | None = None

    def mask(self, partition: Partition, values: dict[str, Array]) -> Array:
        selection, tested = self.selection, values.pop(TESTED, values.get("log_pvalue"))
        if isinstance(self.best, Best):
            return self.best.mask(partition)
        if self.best is not None:
            return np.full(partition.n_edges, self.best)
        if self.level is not None:
            return tested <= self.level
        if selection.rule == "alpha":
            return significant(CPU, tested, selection.value, selection.correction, selection.m or 0)
        return plain_mask(CPU, values, selection)


@dataclass
class Kept:
    """What some partitions kept."""

    linked: Array
    n_edges: int = 0
    weights: list[float] = field(default_factory=list)
    smallest_log_p: float = math.inf
    parts: list[Place] = field(default_factory=list)

    def add(self, other: "Kept") -> None:
        self.linked |= other.linked
        self.n_edges += other.n_edges
        self.weights += other.weights
        self.smallest_log_p = min(self.smallest_log_p, other.smallest_log_p)
        self.parts += other.parts


def keep(
    runner: Runner, whole: Partitioned, scorer: Scorer, cut: Cut, selection: Selection,
    destination: Destination, most: int,
) -> Kept:  # fmt: skip
    """Write the backbone. `most` values may be in memory at once."""
    partitions, keeper = whole.partitions, Keeper(scorer, selection, whole.directed, whole.is_real)
    n_edges = sum(partition.n_edges for partition in partitions)
    ranks = selection.rule in ("top", "fraction")
    if ranks and cut.count(n_edges) in (0, n_edges):
        keeper = replace(keeper, best=cut.count(n_edges) > 0)
    elif ranks or (selection.correction in _STEPWISE and 0 < selection.value < 1 and n_edges):
        if partitions[0].values is None:
            partitions = list(runner.map("Scoring", _score, partitions, scorer, runner.scratch))
        keeper = replace(keeper, scorer=Scorer())
        if ranks:
            best = Best.find(runner, partitions, cut.count(n_edges), most)
            keeper = replace(keeper, best=best)
        else:
            rule = selection.value, selection.correction, selection.m or 0
            keeper = replace(keeper, level=corrected_level(runner, partitions, *rule, most))

    kept = Kept(np.zeros(whole.n_codes, dtype=np.bool_))
    if not destination.is_folder:
        destination.write(_tables(partitions, keeper, kept))
        return kept
    with destination.parts() as (folder, parts):
        groups = runner.groups(partitions, 2)
        for share in runner.map(_STAGE, _write_parts, groups, keeper, whole.n_codes, folder):
            kept.add(share)
        parts += kept.parts
    return kept


def _score(partition: Partition, scorer: Scorer, scratch: Place) -> Partition:
    values = table_of(scorer.values(partition, partition.edges()))
    return replace(partition, values=scratch.fresh("values").write(values))


def _write_parts(
    partitions: Sequence[Partition], keeper: Keeper, n_codes: int, folder: Place
) -> Kept:
    kept = Kept(np.zeros(n_codes, dtype=np.bool_))
    kept.parts += map(
        functools.partial(write_part, folder=folder), _tables(partitions, keeper, kept)
    )
    return kept


def _tables(partitions: Sequence[Partition], keeper: Keeper, kept: Kept) -> Iterator[Any]:
    """The kept edges of each partition, which are counted in `kept`."""
    for done, table in enumerate(ahead(_table(part, keeper, kept) for part in partitions)):
        announce(_STAGE, done / len(partitions))
        yield table


def _table(partition: Partition, keeper: Keeper, kept: Kept) -> Any:
    edges = partition.edges()
    values = keeper.scorer.values(partition, edges)
    rows = np.flatnonzero(keeper.mask(partition, values))
    weight = edges.weight[rows].astype(np.float64 if keeper.is_real else np.int64, copy=False)
    own = {"weight": weight}
    if "log_pvalue" in values:
        own["pvalue"] = np.exp(values["log_pvalue"][rows])
        kept.smallest_log_p = values["log_pvalue"].min(initial=kept.smallest_log_p)
    own |= {name: column[rows] for name, column in values.items()}
    kept.linked[edges.source[rows]] = kept.linked[edges.target[rows]] = True
    kept.n_edges += len(rows)
    kept.weights.append(survey(CPU, weight).total)

    columns = partition.columns(edges, rows)
    ends = {name: columns.pop(name) for name in (SOURCE, TARGET)}
    carried = {name.removeprefix(CARRIED): column for name, column in columns.items()}
    metadata = {DIRECTED: str(keeper.directed).lower()}
    return table_of(ends | joined(own, carried)).replace_schema_metadata(metadata)
