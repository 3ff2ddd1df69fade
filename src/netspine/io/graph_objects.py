"""Graphs of NetworkX and igraph, in and out."""

import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..extras import require
from .arrow import as_list
from .graphs import Graph, graph_table
from .python_objects import Objects, label_column
from .table import Column, Nodes, Origin, ReadOptions, Table, unique_names


def from_networkx(graph: Any, options: ReadOptions) -> Table:
    """Any NetworkX graph. The parallel edges of a multigraph become repeated rows."""
    labels = list(graph)
    position = {node: i for i, node in enumerate(labels)}
    directed = graph.is_directed()
    degrees: list[int] = []
    neighbours: list[int] = []
    records: list[Any] = []
    for _, adjacent in graph.adjacency():  # much quicker than graph.edges
        before = len(neighbours)
        neighbours.extend(map(position.__getitem__, adjacent))
        records.extend(adjacent.values())
        degrees.append(len(neighbours) - before)
    owners = np.fromiter((position[node] for node, _ in graph.adjacency()), np.int64, len(labels))
    source, target = np.repeat(owners, degrees), np.array(neighbours, dtype=np.int64)
    if not directed:
        once = source <= target
        source, target = source[once], target[once]
        records = list(itertools.compress(records, once.tolist()))
    if graph.is_multigraph():
        counts = list(map(len, records))
        source, target = np.repeat(source, counts), np.repeat(target, counts)
        records = [record for parallel in records for record in parallel.values()]
    node_columns = _columns([record for _, record in graph.nodes(data=True)])
    nodes = Nodes(
        label_column(labels),
        dict(zip(unique_names(node_columns), node_columns.values(), strict=True)),
    )
    origin = Origin(f"NetworkX {type(graph).__name__}")
    return graph_table(origin, nodes, source, target, _columns(records), directed, options)


def _columns(records: Sequence[Mapping[Any, Any]]) -> dict[Any, Column]:
    keys = dict.fromkeys(itertools.chain.from_iterable(records))
    return {key: Objects.of([record.get(key) for record in records]) for key in keys}


def to_networkx(graph: Graph) -> Any:
    """A ``Graph`` or ``DiGraph``. A missing value is an absent attribute."""
    networkx = require("networkx")
    result = networkx.DiGraph() if graph.directed else networkx.Graph()
    labels = Objects.of(as_list(graph.nodes.labels)).values
    result.add_nodes_from(labels.tolist())
    for (_, attributes), record in zip(
        result.nodes(data=True), _records(graph.nodes.attributes), strict=False
    ):
        attributes.update(record)
    ends = labels[graph.source].tolist(), labels[graph.target].tolist()
    result.add_edges_from(zip(*ends, _records(graph.columns), strict=True))
    return result


def _records(columns: Mapping[str, Column]) -> Iterable[Any]:
    """For each row, its (name, value) pairs."""
    lists = [as_list(column) for column in columns.values()]
    records = map(zip, itertools.repeat(list(columns)), zip(*lists, strict=True))
    if any(value is None for values in lists for value in values):
        return ([pair for pair in record if pair[1] is not None] for record in records)
    return records


def from_igraph(graph: Any, options: ReadOptions) -> Table:
    """Nodes are labelled by their ``name`` if each has its own, and otherwise by their index."""
    attributes = {name: graph.vs[name] for name in graph.vs.attributes()}
    names = attributes.get("name", [None])
    named = all(n is not None and isinstance(n, Hashable) for n in names) and len(
        set(names)
    ) == len(names)
    labels = label_column(attributes.pop("name")) if named else np.arange(graph.vcount())
    nodes = Nodes(labels, {name: Objects.of(values) for name, values in attributes.items()})
    columns = {name: Objects.of(graph.es[name]) for name in graph.es.attributes()}
    source, target = igraph_ends(graph)
    return graph_table(
        Origin("igraph Graph"), nodes, source, target, columns, graph.is_directed(), options
    )


def igraph_ends(graph: Any) -> Any:
    """The sources and the targets of an igraph graph."""
    flat = itertools.chain.from_iterable(graph.get_edgelist())
    return np.fromiter(flat, np.int64, 2 * graph.ecount()).reshape(-1, 2).T


def to_igraph(graph: Graph) -> Any:
    """An ``igraph.Graph``, with the labels as the vertices' ``name``."""
    node_columns = [graph.nodes.labels, *graph.nodes.attributes.values()]
    names = unique_names(["name", *graph.nodes.attributes])
    return require("igraph").Graph(
        n=len(graph.nodes.labels),
        edges=np.column_stack([graph.source, graph.target]).astype(np.int64),
        directed=graph.directed,
        vertex_attrs=dict(zip(names, map(as_list, node_columns), strict=True)),
        edge_attrs={name: as_list(column) for name, column in graph.columns.items()},
    )
