"""What GraphML and GEXF share: typed attributes in XML, read and written a column at a time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, BinaryIO, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array
from ..backend.threads import spans
from ..errors import InputError
from ..progress import announce
from .arrow import as_arrow, as_list, decoded, first_true
from .python_objects import Objects
from .table import Column, Origin

_INTEGERS = {"int", "integer", "long", "short", "byte"}
TRUTH = {"true": True, "1": True, "false": False, "0": False}
_ESCAPES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\n": "&#10;",
    "\r": "&#13;",
    "\t": "&#9;",
}
_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


class Declaration(NamedTuple):
    """An attribute as the file declares it."""

    name: str
    kind: str
    default: str | None


def parse_graph(content: bytes, origin: Origin, root_tag: str) -> tuple[Element, Element, str]:
    """The root, its one graph, and the namespace that precedes every tag."""
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{origin.name} is not well-formed XML: {error}") from error
    if root.tag.rpartition("}")[2] != root_tag:
        raise InputError(
            f"{origin.name} is not {root_tag}: its root is <{root.tag.rpartition('}')[2]}>"
        )
    space = root.tag.removesuffix(root_tag)
    graphs = root.findall(f"{space}graph")
    if len(graphs) != 1:
        raise InputError(f"{origin.name} holds {len(graphs)} graphs; netspine reads files with one")
    return root, graphs[0], space


def ends_of(
    nodes: list[Element], edges: list[Element], origin: Origin
) -> tuple[list[str], Array, Array]:
    """The nodes' ids, and the edges' ends as positions among them."""
    position: dict[str, int] = {}
    for i, node in enumerate(nodes):
        name = node.get("id", "")
        if not name.strip() or position.setdefault(name, i) != i:
            problem = f"repeats the id {name!r}" if name.strip() else "has no id"
            raise InputError(f"{origin.name}: node {i + 1} {problem}")
    ends = []
    for role in ("source", "target"):
        ends.append(np.array([position.get(edge.get(role, ""), -1) for edge in edges], np.int64))
        if (ends[-1] < 0).any():
            i = int(ends[-1].argmin())
            raise InputError(
                f"{origin.name}: the {role} of edge {i + 1}, {edges[i].get(role)!r}, "
                "is not a declared node"
            )
    return list(position), ends[0], ends[1]


def attribute_columns(
    declared: Mapping[str, Declaration],
    values: Iterable[tuple[int, str | None, str | None]],
    n: int,
    what: str,
) -> dict[str, Column]:
    """Columns for `n` nodes or edges, from (position, attribute id, text) triples."""
    texts: dict[str, list[str | None]] = {key: [None] * n for key in declared}
    for i, key, text in values:
        if key not in texts:
            raise InputError(f"{what} {i + 1} has an attribute {key!r} that is not declared")
        if texts[key][i] is not None:
            name = declared[key].name
            raise InputError(f"{what} {i + 1} has several values of {name!r}; export one time step")
        texts[key][i] = text
    columns: dict[str, list[Any]] = {}
    for key, (name, kind, default) in declared.items():
        column = typed([default if text is None else text for text in texts[key]], kind, name, what)
        # NetworkX declares a name once for each type of value that it has.
        earlier = columns.get(name, column)
        columns[name] = [b if a is None else a for a, b in zip(earlier, column, strict=True)]
    return {name: Objects.of(c) for name, c in columns.items() if n == 0 or c.count(None) < n}


def typed(texts: Sequence[str | None], kind: str, name: str, what: str) -> list[Any]:
    """Values of a declared type."""
    parse: Callable[[str], Any] = str
    if kind in _INTEGERS:
        parse = int
    elif kind in ("float", "double"):
        parse = float
    elif kind == "boolean":
        parse = lambda text: TRUTH[text.strip().lower()]  # noqa: E731
    values: list[Any] = []
    try:
        for text in texts:
            values.append(None if text is None or (not text and parse is not str) else parse(text))
    except (ValueError, KeyError):
        i = len(values)
        raise InputError(f"{what} {i + 1}: {name} {texts[i]!r} is not of type {kind}") from None
    return values


def as_markup(column: Column, name: str) -> tuple[str, Any]:
    """A column's XML type, and its values as escaped text."""
    values = decoded(as_arrow(column))
    kind = "string"
    if pa.types.is_boolean(values.type):
        kind = "boolean"
    elif pa.types.is_floating(values.type):
        kind, values = "double", values.cast(pa.float64())
    elif pa.types.is_integer(values.type) and (pc.max(values).as_py() or 0) < 2**63:
        kind = "long"
    try:
        text = values.cast(pa.large_string())
    except pa.ArrowException:  # lists, structs and bytes
        text = as_arrow(Objects.of(as_list(column)).to_text())
    if kind == "double":  # the spellings that both Java and Python read
        return kind, pc.replace_substring(
            pc.replace_substring(text, "inf", "Infinity"), "nan", "NaN"
        )
    if kind == "string":
        if (row := first_true(pc.match_substring_regex(text, _FORBIDDEN))) is not None:
            raise InputError(
                f"XML cannot hold the control character in {name} {text[row].as_py()!r}"
            )
        for character, escaped in _ESCAPES.items():
            text = pc.replace_substring(text, character, escaped)
    return kind, text


def escape(name: str) -> str:
    """One string, fit for an attribute's value."""
    return str(as_markup(Objects.of([name]), "the name")[1][0].as_py())


def joined(*parts: Any) -> Any:
    """Strings and columns of text, side by side. A row with a null is null."""
    typed_parts = (
        pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, "")
    )
    return pc.binary_join_element_wise(*typed_parts)


def write_rows(sink: BinaryIO, n: int, pieces: Sequence[Sequence[Any]]) -> None:
    """Write a line for each row, of the `pieces` that have no null. A piece is `joined` parts."""
    for rows in spans(n, 1 << 16):
        announce("Writing", rows.start / n)
        texts = [
            joined(*(p if isinstance(p, str) else p[rows] for p in piece)).fill_null("")
            if any(not isinstance(p, str) for p in piece)
            else "".join(piece)
            for piece in pieces
        ]
        lines = joined(*texts, "\n").combine_chunks()
        sink.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])
