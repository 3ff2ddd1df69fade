"""From rows to a network: encode the ids, check the weights, drop loops and merge repeats."""

from typing import Any

import numpy as np

from ..backend import Array, Device
from ..backend.repeats import find_repeats
from ..io.columns import EdgeColumns
from ..progress import announce
from .attributes import Attributes
from .labels import Labels, encode
from .merge import Repeats, is_mirrored, merge_weights
from .network import Network
from .report import Report
from .weights import survey, validate


def build(
    device: Device, columns: EdgeColumns, *, directed: bool | None, duplicates: str, negative: str
) -> Network:
    """Make the network on `device`, which must be active. The columns are not changed."""
    announce("Building the network")
    labels, *ends = encode(device, columns)
    rules: Any = {"directed": directed, "duplicates": duplicates, "negative": negative}
    return build_encoded(device, columns, labels, ends, **rules)[0]


def build_encoded(
    device: Device, columns: EdgeColumns, labels: Labels, ends: list[Array], *,
    directed: bool | None, duplicates: str, negative: str, mirrors: bool = True,
) -> tuple[Network, Array]:  # fmt: skip
    """The network of rows that have their codes, and the mask of those that became its edges.

    It empties `ends`, the codes of the sources and targets, so as to free them early. Without
    `mirrors`, it is known that not every row has one.
    """
    xp, n = device.xp, len(columns.source)
    source, target = ends.pop(0), ends.pop()
    weight = xp.ones(n, dtype=np.int64) if columns.weight is None else device.put(columns.weight)
    facts = survey(device, weight)
    validate(device, weight, facts, columns.origin, negative)

    live = source != target
    n_live = n_proper = int(xp.count_nonzero(live))
    if not facts.positive:
        live &= weight != 0
        n_live = int(xp.count_nonzero(live))

    directed = columns.directed if directed is None else directed
    repeats = Repeats(*find_repeats(device, source, target, live, ordered=bool(directed)))
    n_repeats = len(repeats.rows)
    if n_repeats and not directed:
        reverse = source[repeats.rows] != source[repeats.firsts]
        if mirrors and is_mirrored(device, repeats, reverse, weight, n_live):
            repeats = Repeats(*device.compress(~reverse, *repeats))
        elif directed is None and bool(reverse.any()):
            problem = _REVERSED.format(
                _pair(columns, labels, source, target, repeats, int(reverse.argmax()))
            )
            raise columns.origin.error(int(repeats.rows[int(reverse.argmax())]), problem)
    n_merged = len(repeats.rows)
    if n_merged and duplicates == "error":
        problem = _pair(columns, labels, source, target, repeats, 0)
        raise columns.origin.error(int(repeats.rows[0]), f"{problem}, and duplicates='error'")

    merging = n_merged > 0 and duplicates != "first"
    attributes = Attributes(
        columns.attributes, None, repeats if merging and columns.attributes else None
    )
    if merging:
        weight = _merged(device, repeats, weight, live, duplicates)
    elif n_live - n_repeats < n:
        (weight,) = device.compress(live, weight)
    n_edges = len(weight)
    if n_edges < n:
        del repeats
        (source,) = device.compress(live, source)
        (target,) = device.compress(live, target)
        attributes = attributes.select(device, live)

    notes = ["Other columns are blank where merged rows disagree."] * (
        attributes.merged is not None
    )
    report = Report(
        name=columns.origin.name,
        files=columns.origin.files,
        columns=columns.roles,
        rows=n,
        self_loops=n - n_proper,
        zero_weights=n_proper - n_repeats - n_edges,
        mirrored=n_repeats - n_merged,
        merged=n_merged,
        duplicates=duplicates,
        notes=(*columns.notes, *notes),
    )
    known = facts if n_edges == n else survey(device, weight)
    net = Network(device, source, target, weight, labels, bool(directed), attributes, report, known)
    return net, live


_REVERSED = (
    "{} in the other direction, and not every row has such a mirror of the same weight. Choose "
    "directed=True (--directed), or directed=False (--undirected), which merges the two"
)


def _pair(
    columns: EdgeColumns, labels: Labels, source: Array, target: Array, repeats: Repeats, i: int
) -> str:
    row = int(repeats.rows[i])
    earlier = columns.origin.locate(int(repeats.firsts[i]))
    return f"the pair {labels[int(source[row])]!r}, {labels[int(target[row])]!r} repeats {earlier}"


def _merged(device: Device, repeats: Repeats, weight: Array, live: Array, rule: str) -> Array:
    """The weights of the live rows, after merging. Pairs that cancel to 0 are no longer live."""
    heads, merged = merge_weights(device, repeats, weight, rule)
    if not bool(merged.all()):
        live[heads] = merged != 0
        heads, merged = device.compress(merged != 0, heads, merged)
    is_head = device.xp.zeros(len(live), dtype=np.bool_)
    is_head[heads] = True
    weight, is_head = device.compress(live, weight, is_head)
    weight = weight.astype(merged.dtype, copy=False)
    weight[is_head] = merged
    return weight
