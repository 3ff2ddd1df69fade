"""Times and tables that are given beside the edges: an origin, the steps' times, and presence."""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ...backend import Array
from ...errors import InputError
from ...graph.attributes import blanked
from ...graph.labels import Labels, encode
from ...graph.load import table_of
from ...io import names
from ...io.arrow import as_arrow, is_text, take
from ...io.clock import Clock
from ...io.columns import EdgeColumns, node_ids
from ...io.files import read_lines
from ...io.lookup import column_error
from ...io.numbers import plain_integers
from ...io.objects import from_object
from ...io.roles import Roles
from ...io.table import Column, Origin, ReadOptions, Table, TimeKeys
from ...io.time_roles import TimeRoles, assign_time_roles
from ...io.times import read_times
from .log import Log, Sightings
from .steps import Stretches

_NODE = {"node", "vertex", "id", "name", "label"}


class _NodeOrigin(Origin):
    """For a column of nodes that stands where sources do, with sound ones as the targets."""

    def error(self, row: int, problem: str) -> InputError:
        return super().error(row, problem.replace("the source", "the node", 1))

    def end_error(self, wrong: Any, problem: str) -> InputError:
        return self.error(int(wrong.argmax()), f"the node {problem}")


def time_table(option: str, values: Any) -> Table:
    """A sequence of times, as a table with the one column "time"."""
    table = from_object({"time": values}, ReadOptions())
    return replace(table, origin=Origin(option, locate=lambda i: f"item {i} (counting from 0)"))


def read_moment(clock: Clock, option: str, value: Any) -> Any:
    """One time, as a tick. It may be written as the data's are, or in any usual way."""
    values = np.array([value]) if isinstance(value, np.generic) else [value]
    origin = Origin(f"{option} (--{option})", locate=lambda _: f"given as {value!r}")
    table = replace(time_table(option, values), origin=origin)
    if clock.options.time_format is not None:
        with contextlib.suppress(InputError):
            return read_times(table, TimeRoles("time"), clock).start[0].item()
    usual = replace(clock, options=replace(clock.options, time_format=None))
    return read_times(table, TimeRoles("time"), usual).start[0].item()


def read_step_times(log: Log, times: Any, options: ReadOptions) -> Array:
    """The ticks of a sequence of times, or of the time column of a table or file."""
    if isinstance(times, str | os.PathLike):
        table = read_lines(times, options) or table_of(times, options)
    elif isinstance(times, Mapping) or hasattr(times, "columns"):
        table = table_of(times, options)
    elif hasattr(times, "__len__"):
        table = time_table("times", list(times) if isinstance(times, set) else times)
    else:
        raise InputError(f"times must be a sequence, a table or a path; got {times!r}")
    only = TimeKeys(0) if len(table.columns) == 1 else TimeKeys()
    roles = assign_time_roles(table, ReadOptions(timed=only))
    return log.device.put(read_times(table, roles, log.clock, options.decimal).start)


def read_presence(log: Log, data: Any, options: ReadOptions) -> tuple[Log, Sightings, Origin]:
    """A table of nodes with a time, or with a start and an end. New nodes join the log's."""
    if isinstance(data, list) and all(isinstance(row, tuple | list) for row in data):
        data = dict(enumerate(map(list, zip(*data, strict=False))))
    if isinstance(data, tuple):
        data = dict(enumerate(data))
    table = table_of(data, options)
    if not table.origin.files:
        table = replace(table, origin=replace(table.origin, name="presence"))
    node, roles = _presence_roles(table)
    times = read_times(table, roles, log.clock, options.decimal)
    labels, new_code, codes = _match(log, table, table.columns[node])
    if new_code is not None:
        source, target = (new_code[end] for end in log.pairs[:2])
        pairs = log.pairs._replace(source=source, target=target)
        idle = log.idle._replace(node=new_code[log.idle.node])
        log = replace(log, labels=labels, pairs=pairs, idle=idle)
    report = replace(log.report, files=(*log.report.files, *table.origin.files))
    put = log.device.put
    when = Stretches(put(times.start), None if times.end is None else put(times.end))
    return replace(log, report=report), Sightings(codes, when), table.origin


def _presence_roles(table: Table) -> tuple[str, TimeRoles]:
    columns = list(table.columns)
    if not table.named or names.are_defaults(columns):
        if len(columns) == 2:
            return columns[1], TimeRoles(columns[0])
        if len(columns) == 3:
            return columns[2], TimeRoles(start=columns[0], end=columns[1])
    else:
        try:
            roles = assign_time_roles(table, ReadOptions(timed=TimeKeys()))
        except InputError:
            roles = TimeRoles()
        rest = [name for name in columns if name not in roles.columns]
        nodes = [name for name in rest if name.casefold() == "node"]
        nodes = nodes or [name for name in rest if _NODE.intersection(names.words(name))] or rest
        if roles.columns and len(nodes) == 1:
            return nodes[0], roles
    raise column_error(table, "presence needs the columns time and node, or start, end and node")


def _match(log: Log, table: Table, nodes: Column) -> tuple[Labels, Array | None, Array]:
    """The labels with any new nodes; if there are some, the old ones' new codes; and `nodes`'."""
    device, xp, known = log.device, log.device.xp, log.labels.values
    if table.from_text and not is_text(as_arrow(known[:0]).type):
        nodes = plain_integers(nodes) or nodes
    if isinstance(nodes, pa.ChunkedArray) and not len(nodes):
        nodes = known[:0]
    # The two ends of an edge list are matched by just the rules that are needed here.
    roles = Roles("node", "known", None)
    origin = _NodeOrigin(table.origin.name, table.origin.files, table.origin.locate)
    both = Table({"node": nodes, "known": known}, origin)
    listed, (new, old) = node_ids(both, roles)
    columns = EdgeColumns(new, old, None, {}, listed, None, roles, origin, (), table.from_text)
    labels, codes, new_code = encode(device, columns)
    old_code = xp.full(len(labels), -1, dtype=np.int32)
    old_code[new_code] = xp.arange(len(known), dtype=np.int32)
    if int(xp.count_nonzero(old_code >= 0)) < len(known):
        raise InputError(f"{origin.name}: the nodes are not of the kind that the edges name")
    if len(labels) == len(known):
        return log.labels, None, old_code[codes]
    attributes = {
        name: blanked(take(column, xp.maximum(old_code, 0)), old_code < 0)
        for name, column in log.labels.attributes.items()
    }
    return Labels(labels.values, attributes), new_code, codes
