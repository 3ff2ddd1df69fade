"""GML and Pajek files, through igraph's parsers."""

import math
import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from .graph_objects import igraph_ends
from .graphs import check_declared_size, graph_table, names_nodes, written_labels
from .python_objects import Objects
from .table import Column, Nodes, Origin, ReadOptions, Table


def read_gml(text: str, origin: Origin, options: ReadOptions) -> Table:
    """Nodes are named by their labels if each has its own, and otherwise by their ids."""
    # igraph gives NaN for a value that is absent, so one that is written must be caught here.
    if found := re.search(r"^[^\"\n]*\b(weight|value)\s+[-+]?nan\b", text, re.I | re.M):
        line = text.count("\n", 0, found.end()) + 1
        raise InputError(f"{origin.name}, line {line}: the {found[1]} is NaN")
    # Of the entities that NetworkX writes, igraph knows only the named ones.
    named = {'"': "&quot;", "&": "&amp;"}
    text = re.sub(r"&#(\d{1,6});", lambda m: named.get(chr(int(m[1])), chr(int(m[1]))), text)
    graph, notes = _parse("GML", text, origin)
    attributes = _attributes(graph.vs)
    ids = [str(i) for i in attributes.pop("id", range(graph.vcount()))]
    return _table(
        graph, attributes, ids, ("label", "name"), graph.is_directed(), origin, options, notes
    )


def read_pajek(text: str, origin: Origin, options: ReadOptions) -> Table:
    """Nodes are named by their labels if each has its own, and otherwise numbered from 1."""
    # igraph lets the last section decide the direction of all, even if it is empty. So it gets
    # only arcs, and each section's links are counted here.
    text = re.sub(r"(?m)^[ \t]*%.*", "", text)
    if declared := re.search(r"(?im)^\s*\*vertices\s+(\d{1,30})", text):
        check_declared_size(int(declared[1]), len(text), origin)
    _, *sections = re.split(r"(?im)^[ \t]*\*(\w+).*", text)
    undirected: list[bool] = []
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        lines = [line for line in body.splitlines() if line.strip()]
        if title.lower() in ("arcs", "edges"):
            undirected += [title.lower() == "edges"] * len(lines)
        elif title.lower() in ("arcslist", "edgeslist"):
            undirected += [title.lower() == "edgeslist"] * (len(body.split()) - len(lines))
    graph, notes = _parse("Pajek", re.sub(r"(?im)^([ \t]*)\*edges", r"\1*arcs", text), origin)
    directed = ~np.array(undirected) if any(undirected) else True
    if any(undirected) and len(undirected) != graph.ecount():
        raise InputError(f"{origin.name} mixes a matrix with lists of edges")
    numbers = [str(i + 1) for i in range(graph.vcount())]
    return _table(
        graph, _attributes(graph.vs), numbers, ("name", "id"), directed, origin, options, notes
    )


def _parse(form: str, text: str, origin: Origin) -> tuple[Any, list[str]]:
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        (path := Path(folder) / "graph").write_text(text, encoding="utf-8", newline="\n")
        try:
            graph = getattr(igraph.Graph, f"Read_{form}")(str(path))
        except (igraph.InternalError, MemoryError, OverflowError) as error:
            reason = re.sub(r"^Error at \S+ | -- .*", "", str(error))
            raise InputError(f"{origin.name} cannot be read as {form}: {reason}") from error
    return graph, list(dict.fromkeys(str(w.message).partition(" Location:")[0] for w in caught))


def _attributes(items: Any) -> dict[str, list[Any]]:
    """igraph's floats and strings, with None for what is absent, and whole numbers as integers."""
    columns = {}
    for name in items.attributes():
        values = [
            None if v == "" or (isinstance(v, float) and math.isnan(v)) else v for v in items[name]
        ]
        if all(
            v is None or (isinstance(v, float) and v.is_integer() and abs(v) < 2**53)
            for v in values
        ):
            values = [None if v is None else int(v) for v in values]
        columns[name] = values
    return columns


def _table(
    graph: Any, attributes: dict[str, list[Any]], ids: list[str], label_names: tuple[str, ...],
    directed: Any, origin: Origin, options: ReadOptions, notes: list[str],
) -> Table:  # fmt: skip
    for name in label_names:
        labels = [None if label is None else str(label) for label in attributes.get(name, [None])]
        if names_nodes(labels):
            ids = [str(label) for label in attributes.pop(name)]
            break

    def columns(lists: dict[str, list[Any]]) -> dict[str, Column]:
        return {name: Objects.of(values) for name, values in lists.items()}

    nodes = Nodes(written_labels(ids), columns(attributes))
    source, target = igraph_ends(graph)
    table = graph_table(
        origin, nodes, source, target, columns(_attributes(graph.es)), directed, options
    )
    return replace(table, notes=(*notes, *table.notes))
