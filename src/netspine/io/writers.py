"""Writing a table to a file, whole or not at all."""

import csv
import io
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.csv

from ..backend.threads import parallel_map, spans, thread_count
from ..errors import InputError
from ..progress import announce
from .files import PARQUET_SUFFIXES
from .parquet import write_parquet

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}
_BATCH = 1 << 16


def check_destination(path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> Path:
    """Refuse a destination that cannot or must not be written, before any work is done."""
    file = Path(path).expanduser()
    if file.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    _format(file)
    if not file.absolute().parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {file.parent} does not exist")
    if file.exists() and any(other.exists() and file.samefile(other) for other in inputs):
        raise InputError(f"{path} is the input, and would be lost; write to another file")
    return file


def write_table(table: Any, path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> None:
    """Write an Arrow table in the format that the suffix names, but over none of `inputs`."""
    file = check_destination(path, inputs)
    suffix, compression = _format(file)
    announce("Writing")
    try:
        with _replacing(file) as raw, pa.output_stream(raw, compression=compression) as sink:
            if suffix in _DELIMITERS:
                write_delimited(table, sink, _DELIMITERS[suffix])
            else:
                write_parquet(table, sink)
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"cannot write {path}: {getattr(error, 'strerror', None) or error}"
        ) from error


def write_delimited(table: Any, sink: BinaryIO, delimiter: str = ",") -> None:
    """Write UTF-8 text with a header, quoted only if some value needs it."""
    try:
        _render(table[:1], delimiter)
    except pa.ArrowException as error:
        raise InputError(f"a column cannot be written as text ({error}); use Parquet") from error
    header = io.StringIO()
    csv.writer(header, delimiter=delimiter, lineterminator="\n").writerow(table.column_names)
    sink.write(header.getvalue().encode())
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


def _format(file: Path) -> tuple[str, str | None]:
    compression = _COMPRESSIONS.get(file.suffix.lower())
    suffix = (Path(file.stem) if compression else file).suffix.lower()
    if suffix in _DELIMITERS or (suffix in PARQUET_SUFFIXES and not compression):
        return suffix, compression
    raise InputError(
        f"cannot tell the format of {file}: end the name with .csv, .tsv (either may be followed "
        "by .gz or .zst) or .parquet"
    )


@contextmanager
def _replacing(file: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `file` if the block ends well."""
    if file.exists() and not file.is_file():  # a pipe or a device is not ours to replace
        with file.open("wb") as stream:
            yield stream
        return
    file = file.resolve()
    temporary = file.with_name(f".netspine-{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as stream:
            if file.exists():
                shutil.copymode(file, temporary)
            yield stream
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)
