"""The steps at which each node is present."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...backend import Array, Device
from ...backend.dialect import Int, first, inlined, kernel, stride
from .observations import Observations
from .pairs import Pairs
from .runs import offsets_of, owners_of, run_starts
from .steps import Stretches

RULES = ("lifetime", "active", "always")


class Sightings(NamedTuple):
    """Nodes, as int32 codes, and when each was there."""

    node: Array
    when: Stretches


@dataclass(frozen=True, eq=False)
class Presence:
    """Each node's maximal runs of steps, ascending.

    Node i is present in ``[begin[r], end[r])``, for r from ``offsets[i]`` to ``offsets[i + 1]``.

    Attributes
    ----------
    offsets : array of int64
    begin, end : array of int32
    rule : {"lifetime", "active", "always", "table", "snapshots"}
        A rule, or where the presence was listed: in a table, or as each snapshot's nodes.
    """

    offsets: Array
    begin: Array
    end: Array
    rule: str


def by_rule(
    device: Device,
    rule: str,
    pairs: Pairs,
    seen: Observations,
    idle: tuple[Array, Array, Array | None],
    shape: tuple[int, int],
) -> Presence:
    """Presence from the observations, and from `idle` nodes with their steps ``[begin, stop)``.

    `shape` counts the nodes and the steps.
    """
    xp, (n_nodes, n_steps) = device.xp, shape
    if rule == "active":
        return _while_active(device, pairs, seen, idle, n_nodes)
    begin, end = xp.zeros(n_nodes, dtype=np.int32), xp.full(n_nodes, n_steps, dtype=np.int32)
    if rule == "lifetime":
        begin, end = end, begin
        active = seen.step[seen.offsets[:-1]], seen.step[seen.offsets[1:] - 1] + 1
        for node, since, until in ((pairs.source, *active), (pairs.target, *active), idle):
            xp.minimum.at(begin, node, since)
            xp.maximum.at(end, node, since + 1 if until is None else until)
    node, begin, end = device.compress(begin < end, xp.arange(n_nodes, dtype=np.int32), begin, end)
    return Presence(offsets_of(device, node, n_nodes), begin, end, rule)


def from_runs(
    device: Device, rule: str, node: Array, begin: Array, stop: Array | None, n_nodes: int
) -> Presence:
    """Presence from steps ``[begin, stop)`` in any order, which may touch and overlap."""
    opens = _keys(node, begin)
    closes = opens + 1 if stop is None else _keys(node, stop)
    device.sort(opens)
    device.sort(closes)
    # Sorted apart, they still show the gaps: wherever all that opened before has closed.
    fresh = device.xp.ones(len(opens) + 1, dtype=np.bool_)
    fresh[1:-1] = opens[1:] > closes[:-1]
    (opens,), (closes,) = device.compress(fresh[:-1], opens), device.compress(fresh[1:], closes)
    offsets = offsets_of(device, opens >> 32, n_nodes)
    return Presence(offsets, opens.astype(np.int32), closes.astype(np.int32), rule)


def first_absence(
    device: Device, presence: Presence, pairs: Pairs, begin: Array, stop: Array | None
) -> tuple[int, int] | None:
    """The first row with a node that is not present throughout its steps, and that node."""
    absent = device.xp.empty(len(begin), dtype=np.int32)
    runs = presence.offsets, presence.begin, presence.end
    until = begin + 1 if stop is None else stop
    device.run(_find_absent, len(begin), *pairs[:3], begin, until, *runs, absent, cost=4)
    if not bool((absent >= 0).any()):
        return None
    row = int((absent >= 0).argmax())
    return row, int(absent[row])


def _keys(node: Array, step: Array) -> Array:
    return (node.astype(np.int64) << 32) | step


def _while_active(
    device: Device,
    pairs: Pairs,
    seen: Observations,
    idle: tuple[Array, Array, Array | None],
    n_nodes: int,
) -> Presence:
    xp = device.xp
    keys = xp.empty(2 * len(seen.step), dtype=np.int64)
    device.run(_end_keys, len(pairs.source), *pairs[:2], seen.offsets, seen.step, keys)
    device.sort(keys)
    fresh = run_starts(device, keys)
    device.run(_clear_successors, len(keys), keys, fresh)
    # The halves of the keys, in turn, since whole ones would double the peak of memory.
    steps, nodes = keys.view(np.int32)[::2], keys.view(np.int32)[1::2]
    offsets = offsets_of(device, nodes[fresh[:-1]], n_nodes)
    presence = Presence(offsets, steps[fresh[:-1]], steps[fresh[1:]], "active")
    presence.end[:] += 1
    del keys, steps, nodes
    node, begin, stop = idle
    if not len(node):
        return presence
    known = owners_of(device, offsets), presence.begin, presence.end
    more = node, begin, begin + 1 if stop is None else stop
    runs = (xp.concatenate(both) for both in zip(known, more, strict=True))
    return from_runs(device, "active", next(runs), next(runs), next(runs), n_nodes)


@kernel
def _end_keys(
    start: int, stop: int, source: Array, target: Array, offsets: Array, step: Array, keys: Array
) -> None:
    for e in range(first(start), stop, stride()):
        for i in range(offsets[e], offsets[e + 1]):
            keys[2 * i] = (np.int64(source[e]) << 32) | np.int64(step[i])
            keys[2 * i + 1] = (np.int64(target[e]) << 32) | np.int64(step[i])


@kernel
def _clear_successors(start: int, stop: int, keys: Array, fresh: Array) -> None:
    for i in range(first(start), stop, stride()):
        if i > 0 and keys[i] == keys[i - 1] + 1:
            fresh[i] = False


@inlined
def _is_present(
    node: Int, since: Int, until: Int, offsets: Array, begin: Array, end: Array
) -> bool:
    low = offsets[node]
    size = offsets[node + 1] - low
    if size == 0:
        return False
    while size > 1:
        half = size >> 1
        low += half * np.int64(begin[low + half] <= since)
        size -= half
    return (begin[low] <= since) & (until <= end[low])


@kernel
def _find_absent(
    start: int, stop: int, source: Array, target: Array, edge: Array, since: Array, until: Array,
    offsets: Array, begin: Array, end: Array, absent: Array,
) -> None:  # fmt: skip
    for row in range(first(start), stop, stride()):
        absent[row] = -1
        if not _is_present(target[edge[row]], since[row], until[row], offsets, begin, end):
            absent[row] = target[edge[row]]
        if not _is_present(source[edge[row]], since[row], until[row], offsets, begin, end):
            absent[row] = source[edge[row]]
