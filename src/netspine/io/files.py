"""Finding a path's files and choosing their reader."""

import functools
import glob
import os
import sys
from pathlib import Path

import pyarrow as pa

from ..errors import InputError, require_choice
from ..progress import announce
from .delimited import TextFile, read_delimited
from .objects import from_arrow
from .parquet import read_parquet
from .table import Table

PARQUET_SUFFIXES = (".parquet", ".pq")
_OTHER_FORMATS = {".gml", ".graphml", ".gexf", ".net", ".mtx", ".xlsx", ".xls", ".ods", ".json",
                  ".feather", ".arrow", ".zip"}  # fmt: skip


def read_table(
    path: str | os.PathLike[str], *, delimiter: str | None, header: bool | None, encoding: str
) -> Table:
    """Read delimited text (``"-"`` is standard input), or a Parquet file, folder or glob."""
    require_choice("header", header, (None, True, False))
    if delimiter is not None and (
        len(delimiter) != 1 or delimiter in '"\r\n' or not delimiter.isascii()
    ):
        raise InputError(f"delimiter must be one ASCII character; got {delimiter!r}")
    name = os.fspath(path)
    announce("Reading")
    if name == "-":
        text = _buffered("standard input", sys.stdin.buffer.read(), encoding)
        return read_delimited(text, delimiter, header)
    try:
        files = _expand(name)
        file = files[0]
        if not file.is_file():  # a pipe, which can be read only once
            text = _buffered(name, file.read_bytes(), encoding)
        elif len(files) > 1 or file.suffix.lower() in PARQUET_SUFFIXES or _is_parquet(file):
            return from_arrow(*read_parquet(name, files))
        elif _OTHER_FORMATS.intersection(suffix.lower() for suffix in file.suffixes[-2:]):
            raise InputError(
                f"{name}: netspine reads delimited text and Parquet; convert it to one"
            )
        else:
            text = TextFile(name, functools.partial(pa.input_stream, file), encoding, (file,))
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}") from error
    return read_delimited(text, delimiter, header)


def _buffered(name: str, data: bytes, encoding: str) -> TextFile:
    return TextFile(name, functools.partial(pa.BufferReader, data), encoding)


def _is_parquet(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(5) == b"PAR1\x15"


def _expand(name: str) -> list[Path]:
    path = Path(name).expanduser()
    if path.is_dir():
        # Writers keep their own records under names that start with a dot or an underscore.
        found = [
            file
            for file in path.rglob("*")
            if file.is_file() and not any(part[0] in "._" for part in file.relative_to(path).parts)
        ]
    elif path.exists():
        found = [path]
    else:
        found = [Path(match) for match in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    if not found:
        raise InputError(f"{name}: " + ("the folder is empty" if path.is_dir() else "no such file"))
    return sorted(file.absolute() for file in found)
