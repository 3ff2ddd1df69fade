"""Reading delimited text."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import InputError
from .arrow import is_blank, map_chunks
from .layout import Layout, find_layout, split
from .names import WEIGHT, names_both_ends, words
from .numbers import looks_numeric, mostly_numeric
from .table import Origin, Table, unique_names


@dataclass(frozen=True)
class TextFile:
    """Text that can be read more than once."""

    name: str
    open: Callable[[], Any]
    encoding: str
    files: tuple[Path, ...] = ()

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.open(), self.encoding, newline="") as text:
            yield from itertools.chain([text.readline().removeprefix("\ufeff")], text)

    def rows(self, layout: Layout, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """The line number and fields of each row that is not blank. Slow, so only for errors."""
        read = layout.skip

        def counted() -> Iterator[str]:
            nonlocal read
            for line in itertools.islice(self.lines(), layout.skip, None):
                read += 1
                yield line

        start = read + 1
        try:
            for row in split(counted(), layout.delimiter, strict=strict):
                if any(row):
                    yield start, row
                start = read + 1
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {start}: a quote is not closed ({error})"
            ) from None


def read_delimited(file: TextFile, delimiter: str | None, header: bool | None) -> Table:
    """The columns of `file`, as text without the spaces around it."""
    try:
        layout = find_layout(file.lines(), file.name, delimiter)
        columns = _parse(file, layout)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{file.name} cannot be read as {file.encoding} ({error}). Name its encoding, for "
            "instance encoding='cp1252' (--encoding cp1252)"
        ) from error
    except (OSError, csv.Error) as error:
        raise InputError(f"{file.name} cannot be read: {error}") from error

    first = [column[0].as_py() for column in columns]
    if header is None:
        header = _is_header(file, layout, first, columns)
    if layout.titles and not header:
        raise InputError(
            f"{file.name}, line {layout.titles[0]}: neither an edge of {layout.width} fields nor a "
            "title above a header. Remove it, or start it with #"
        )
    names = first if header else layout.commented_header or [""] * layout.width
    kept = {
        unique: column[int(header) :]
        for unique, name, column in zip(unique_names(names), names, columns, strict=True)
        if name or not pc.all(is_blank(column)).as_py()
    }

    def locate(row: int) -> str:
        return f"line {next(itertools.islice(file.rows(layout), row + bool(header), None))[0]}"

    notes = [f"Skipped a title above the header on line {layout.skip + 1}."] * bool(layout.titles)
    return Table(
        kept,
        Origin(file.name, file.files, locate),
        named=any(names),
        directed=layout.directed,
        from_text=True,
        delimiter=layout.delimiter,
        notes=tuple(notes),
    )


def _parse(file: TextFile, layout: Layout) -> list[Any]:
    try:
        table = _parse_padded(file, layout) if layout.padded else _parse_plain(file, layout)
    except ValueError as error:
        # Finding the line also brings up an error of encoding, which the parsers do not name.
        _check_rows(file, layout)
        if layout.padded:
            raise InputError(f"{file.name} cannot be parsed: {error}") from error
        return _parse(file, replace(layout, padded=True))
    columns = [map_chunks(pc.utf8_trim_whitespace, column) for column in table.columns]
    # A stray quote swallows the lines after it, and leaves their line ends in a field.
    if any(map(_has_line_end, table.columns)):
        _check_rows(file, layout)
    blank = is_blank(columns[0])
    if pc.any(blank).as_py():
        for column in columns[1:]:
            blank = pc.and_(blank, is_blank(column))
        columns = [column.filter(pc.invert(blank)) for column in columns]
    return columns


def _parse_plain(file: TextFile, layout: Layout) -> Any:
    names = [str(i) for i in range(layout.width)]
    with file.open() as stream:
        return pyarrow.csv.read_csv(
            stream,
            pyarrow.csv.ReadOptions(
                skip_rows=layout.skip,
                column_names=names,
                encoding=file.encoding,
                block_size=1 << 22,
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )


def _parse_padded(file: TextFile, layout: Layout) -> Any:
    import pandas as pd

    with io.TextIOWrapper(file.open(), file.encoding) as text:
        for _ in range(layout.skip):
            text.readline()
        frame = pd.read_csv(
            text,
            sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
            header=None,
            dtype=str,
            na_filter=False,
            skipinitialspace=True,
        )
    table = pa.Table.from_pandas(frame, preserve_index=False)
    if pc.any(is_blank(table.columns[-1])).as_py():  # pandas fills up a row that is too short
        _check_rows(file, layout)
    return table


def _check_rows(file: TextFile, layout: Layout) -> None:
    for line, row in file.rows(layout, strict=True):
        if len(row) != layout.width:
            raise InputError(
                f"{file.name}, line {line}: {len(row)} fields separated by {layout.delimiter!r}, "
                f"but line {layout.skip + 1} has {layout.width}: "
                f"{layout.delimiter.join(row)[:80]!r}"
            )


def _has_line_end(column: Any) -> bool:
    texts = (chunk.buffers()[2].to_pybytes() for chunk in column.chunks if len(chunk))
    return any(b"\n" in text or b"\r" in text for text in texts)


def _is_header(file: TextFile, layout: Layout, first: list[str], columns: list[Any]) -> bool:
    if layout.commented_header:
        return False
    numeric = [mostly_numeric(column[1:200].to_pylist()) for column in columns]
    has_numbers = any(map(looks_numeric, first))
    if not has_numbers and any("".join(words(field)) in WEIGHT for field in first[2:]):
        return True
    if has_numbers and not names_both_ends(first):
        return False
    # A node's name comes up again, and a column's does not.
    recurs = any(
        pc.any(pc.is_in(column[1:], value_set=one[:1].combine_chunks())).as_py()
        for one, is_numeric in zip(columns[:2], numeric, strict=False)
        for column in columns[:2]
        if not is_numeric
    )
    if names_both_ends(first):
        return not (recurs and has_numbers)
    if recurs:
        return False
    if any(is_numeric and field for is_numeric, field in zip(numeric, first, strict=True)):
        return True
    if len(first) > 1 and re.fullmatch(r"(.{3,})[1aA]\n\1[2bB]", "\n".join(first[:2])):
        return True
    raise InputError(
        f"{file.name}, line {layout.skip + 1}: cannot tell whether {first[:3]} is a header or an "
        "edge. Say which with header=True (--header) or header=False (--no-header)"
    )
