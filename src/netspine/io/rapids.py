"""Tables that cuDF and cuGraph hold, and files read by cuDF."""

import csv
import importlib.util
import itertools
from dataclasses import replace
from typing import Any

from ..backend import Device, choose_device, device_of, rapids
from ..backend.cpu import CPU
from .arrow import as_arrow
from .graphs import graph_table
from .layout import find_layout, split
from .names import end_pairs
from .numbers import looks_numeric, parse_attribute
from .parquet import ParquetFiles, partition_keys
from .roles import assign_roles
from .table import Nodes, Origin, ReadOptions, Table, unique_names
from .text_file import TextFile

#: About how many bytes of text an edge takes.
_BYTES_PER_LINE = 20


def from_cudf(frame: Any, origin: Origin) -> Table:
    """The columns of a cuDF DataFrame, still on its GPU."""
    if len(frame.index.names) > 1 and None not in frame.index.names:  # as groupby leaves them
        frame = frame.reset_index()
    labels = list(frame.columns)
    named = labels != list(range(len(labels)))
    names = unique_names(labels if named else [""] * len(labels))
    columns = {
        name: rapids.column_of(frame[label]) for name, label in zip(names, labels, strict=True)
    }
    return Table(columns, origin, named=named)


def from_cugraph(graph: Any, options: ReadOptions) -> Table:
    """The edges that ``view_edge_list`` gives, and all the nodes."""
    source, target, weight, nodes = rapids.graph_columns(graph)
    with device_of(source).active():
        labels, codes = rapids.factorize_columns([source, target, nodes])
    columns = {} if weight is None else {"weight": weight}
    return graph_table(
        Origin("cuGraph Graph"),
        Nodes(labels),
        codes[0],
        codes[1],
        columns,
        graph.is_directed(),
        options,
    )


def _reading_gpu(options: ReadOptions, rows: int) -> Device | None:
    """The GPU that this job will run on, if there is one and cuDF can read into it."""
    device = choose_device(options.device, rows=rows)
    if device is CPU or not 0 < rows <= rapids.MAX_ROWS or not importlib.util.find_spec("cudf"):
        return None
    return device


def read_parquet_on_gpu(survey: ParquetFiles, options: ReadOptions) -> Table | None:
    """Parquet files of one schema, read by cuDF; None if that is not to be."""
    origin, schemas, directed, rows = survey
    if partition_keys(origin.name, origin.files[0]):
        return None
    gpu = _reading_gpu(options, rows)
    if gpu is None or not all(schema.equals(schemas[0]) for schema in schemas):
        return None
    index = (schemas[0].pandas_metadata or {}).get("index_columns", [])
    if any(isinstance(level, str) for level in index):  # cuDF would take it out of the columns
        return None
    with gpu.active():
        try:
            frame = rapids.read_parquet(list(map(str, origin.files)))
        except (RuntimeError, ValueError):  # the host's reader knows more types, and names faults
            return None
        return replace(from_cudf(frame, origin), directed=directed, notes=(f"Read on {gpu}.",))


def read_text_on_gpu(file: TextFile, options: ReadOptions) -> Table | None:
    """A clean file, read by cuDF; None for any other, which the host then reads or refuses.

    Clean means ASCII, commas or tabs, a header that names both ends, no quotes, and plain numbers.
    """
    path = file.origin.files[0]
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or options.encoding != "utf-8":
        return None
    gpu = _reading_gpu(options, path.stat().st_size // _BYTES_PER_LINE + 1)
    if gpu is None or options.decimal == "," or options.header is False:
        return None
    try:
        layout = find_layout(file.lines(), file.origin.name, options.delimiter)
        first, *rest = split(list(itertools.islice(file.lines(), 50)), layout.delimiter)
    except (UnicodeError, csv.Error):
        return None
    if layout.skip or layout.delimiter not in ",\t" or not rest or not all(first):
        return None
    if not end_pairs(first) or any(map(looks_numeric, first)):
        return None
    with gpu.active():
        fields = rapids.read_text(str(path), layout.delimiter, 1, layout.width)
        if fields is None:
            return None
        text = dict(
            zip(unique_names(first), (rapids.GpuColumn(f, gpu) for f in fields), strict=True)
        )
        table = Table(text, file.located(layout, header=True), notes=(f"Read on {gpu}.",))
        roles = assign_roles(table, options)
        ends = [text[name].series for name in roles[:2]]
        ids = [rapids.parse_numbers(end, reals=False) for end in ends]
        numbers: dict[str, Any] = {}
        if all(column is not None for column in ids):
            numbers.update(zip(roles[:2], ids, strict=True))
        elif (
            all(map(rapids.is_all_digits, ends)) or roles.weight is None
        ):  # too long to convert safely, or padded
            return None
        if roles.weight is not None:
            numbers[roles.weight] = rapids.parse_numbers(text[roles.weight].series, reals=True)
            if numbers[roles.weight] is None:
                return None
    others = {n: parse_attribute(as_arrow(c)) for n, c in text.items() if n not in roles}
    return replace(table, columns=text | numbers | others)
