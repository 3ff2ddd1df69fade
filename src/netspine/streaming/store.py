"""Files on a disk or in an object store, through Arrow's file systems."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import InputError
from ..extras import require


def is_url(path: object) -> bool:
    return isinstance(path, str) and "://" in path


@dataclass(frozen=True)
class Place:
    """A file or folder on `fs`, a file system of Arrow. Any process can open it."""

    fs: Any
    path: str

    @classmethod
    def of(cls, name: str | os.PathLike[str]) -> "Place":
        from pyarrow import fs

        if not is_url(name):
            path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path's raises on ~name)
            return cls(fs.LocalFileSystem(), path.as_posix())
        try:
            if str(name).partition("://")[0] in ("file", "s3", "gs", "gcs", "hdfs"):
                system, path = fs.FileSystem.from_uri(name)
            else:
                system, path = require("fsspec").url_to_fs(name)
                system = fs.PyFileSystem(fs.FSSpecHandler(system))
        except (ValueError, ImportError, OSError) as error:
            raise InputError(f"{name} cannot be reached: {error}") from error
        return cls(system, str(path).rstrip("/"))

    def __truediv__(self, name: str) -> "Place":
        return replace(self, path=f"{self.path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Place":
        return replace(self, path=self.path.rpartition("/")[0] or "/")

    @property
    def is_local(self) -> bool:
        return bool(self.fs.type_name == "local")

    @property
    def kind(self) -> str:
        """ "File", "Directory", "NotFound" or "Unknown"."""
        return str(self.fs.get_file_info(self.path).type.name)

    def holds(self, other: "Place") -> bool:
        """Whether `other` is this place or lies in it."""
        own, theirs = (
            Path(p.path).resolve() if p.is_local else Path(p.path) for p in (self, other)
        )
        return self.fs.type_name == other.fs.type_name and theirs.is_relative_to(own)

    def files(self) -> list["Place"]:
        """The files in this folder and below, in order of their names."""
        from pyarrow import fs

        found = self.fs.get_file_info(fs.FileSelector(self.path, True, recursive=True))
        return [replace(self, path=path) for path in sorted(f.path for f in found if f.is_file)]

    def fresh(self, stem: str) -> "Place":
        """A name in this folder that no other task, nor another try of this one, will use."""
        return self / f"{stem}-{secrets.token_hex(6)}"

    def write(self, table: Any) -> "Place":
        with (
            self.fs.open_output_stream(self.path, compression=None) as sink,
            pa.ipc.new_file(sink, table.schema) as writer,
        ):
            writer.write_table(table)
        return self

    def read(self) -> Any:
        with self.fs.open_input_file(self.path) as source:
            return pa.ipc.open_file(source).read_all()

    def remove(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            (self.fs.delete_dir if self.kind == "Directory" else self.fs.delete_file)(self.path)


@contextlib.contextmanager
def scratch_folder(inside: Place | None) -> Iterator[Place]:
    """A hidden folder of our own, by default among the temporary files, that goes at the end."""
    inside = inside or Place.of(tempfile.gettempdir())
    folder = inside.fresh(".netspine")
    try:
        if inside.is_local:
            Path(folder.path).mkdir(mode=0o700)
        else:
            folder.fs.create_dir(folder.path)
    except OSError as error:
        raise InputError(f"cannot make a folder in {inside}: {error.strerror or error}") from error
    try:
        yield folder
    finally:
        with contextlib.suppress(OSError):  # such as a worker that is still writing there
            folder.remove()
