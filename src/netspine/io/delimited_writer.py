"""Writing delimited text."""

import csv
import io
from collections.abc import Iterable
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.csv

from ..backend.threads import parallel_map, spans, thread_count
from ..errors import InputError
from ..progress import announce

_BATCH = 1 << 16


def write_delimited(tables: Iterable[Any], sink: BinaryIO, delimiter: str = ",") -> None:
    """Write tables of one schema as UTF-8 text with a header, quoted only where it is needed."""
    for i, table in enumerate(tables):
        if not i:
            _write_header(table, sink, delimiter)
        _write_rows(table, sink, delimiter)


def _write_header(table: Any, sink: BinaryIO, delimiter: str) -> None:
    try:
        _render(table[:1], delimiter)
    except pa.ArrowException as error:
        raise InputError(f"a column cannot be written as text ({error}); use Parquet") from error
    header = io.StringIO()
    csv.writer(header, delimiter=delimiter, lineterminator="\n").writerow(table.column_names)
    sink.write(header.getvalue().encode())


def _write_rows(table: Any, sink: BinaryIO, delimiter: str) -> None:
    batches = spans(len(table), _BATCH)
    for group in spans(len(batches), 2 * thread_count()):
        announce("Writing", group.start / len(batches))
        for text in parallel_map(lambda rows: _render(table[rows], delimiter), batches[group]):
            sink.write(text)


def _render(table: Any, delimiter: str) -> Any:
    def render(quoting: str) -> Any:
        text = pa.BufferOutputStream()
        options = pyarrow.csv.WriteOptions(
            include_header=False, delimiter=delimiter, quoting_style=quoting
        )
        pyarrow.csv.write_csv(table, text, options)
        return text.getvalue()

    try:
        return render("none")
    except pa.ArrowInvalid:
        return render("needed")
