"""Parquet files."""

import bisect
import itertools
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import InputError
from .table import Origin

#: The key of a schema's metadata under which netspine records the direction.
DIRECTED = b"netspine.directed"


def declared_direction(schema: Any) -> bool | None:
    """The direction that a schema records, if any."""
    return {b"true": True, b"false": False}.get((schema.metadata or {}).get(DIRECTED, b""))


def read_parquet(name: str, files: list[Path]) -> tuple[Any, Origin]:
    """The rows of all `files` in one Arrow table."""
    import pyarrow.parquet as pq

    tables = []
    for file in files:
        try:
            with pq.ParquetFile(file) as parquet:
                tables.append(parquet.read())
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{file} cannot be read as Parquet: {error}") from error
    for file, table in zip(files, tables, strict=True):
        if set(table.column_names) != set(tables[0].column_names):
            raise InputError(f"{file} has other columns than {files[0]}")
    if len({declared_direction(table.schema) for table in tables}) > 1:
        raise InputError(f"the files of {name} do not record the same direction")
    starts = [0, *itertools.accumulate(map(len, tables))]

    def locate(row: int) -> str:
        i = bisect.bisect_right(starts, row) - 1
        where = f" of {files[i].name}" if len(files) > 1 else ""
        return f"row {row - starts[i]}{where} (counting from 0)"

    try:
        whole = (
            tables[0]
            if len(tables) == 1
            else pa.concat_tables(tables, promote_options="permissive")
        )
    except pa.ArrowException as error:
        raise InputError(f"the files of {name} disagree on a column's type: {error}") from error
    return whole, Origin(name, tuple(files), locate)


def write_parquet(table: Any, sink: Any) -> None:
    """Write an Arrow table."""
    import pyarrow.parquet as pq

    # Dictionaries pay for labels and counts, but not for p-values.
    repetitive = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    pq.write_table(table, sink, use_dictionary=repetitive)
