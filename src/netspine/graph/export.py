"""What networks, scores and backbones have in common: they are tables of edges."""

import html
import os
from abc import ABC, abstractmethod
from typing import Any

import pyarrow as pa

from ..backend import Array, Device, choose_device, is_array, to_numpy
from ..errors import InputError
from ..io.arrow import as_arrow, as_numpy, decoded
from ..io.parquet import DIRECTED
from ..io.table import Column
from ..io.writers import write_table
from .report import Report


class EdgeTable(ABC):
    """Conversions of a table with the columns source, target, weight, any scores, and the user's.

    A user's column that has the name of one of those gets the suffix ``_input``.
    """

    directed: bool
    report: Report
    _device: Device

    @abstractmethod
    def _columns(self) -> dict[str, Column]:
        """The columns, each where it lives."""

    @abstractmethod
    def summary(self) -> str:
        """A few lines for a person."""

    @property
    def device(self) -> str:
        """Where the arrays live: ``"cpu"`` or ``"cuda:N"``."""
        return self._device.name

    def to_arrow(self) -> Any:
        """A ``pyarrow.Table``, whose metadata records the direction."""
        with self._device.active():
            columns = {name: as_arrow(column) for name, column in self._columns().items()}
        metadata = {DIRECTED: str(self.directed).lower()}
        return pa.Table.from_arrays(list(columns.values()), list(columns), metadata=metadata)

    def to_pandas(self) -> Any:
        """A ``pandas.DataFrame``."""
        import pandas as pd

        # With nulls, pandas would make floats of integers, and round the long ones.
        table = self.to_arrow()
        frame = table.to_pandas()
        for name, column in zip(table.column_names, table.columns, strict=True):
            if column.null_count and pa.types.is_integer(column.type):
                frame[name] = pd.array(column.to_pandas(types_mapper=pd.ArrowDtype))
        return frame

    def to_numpy(self) -> dict[str, Array]:
        """A dict of NumPy arrays, which share no memory with this object."""
        with self._device.active():
            return {
                name: to_numpy(column).copy() if is_array(column) else decoded(column).to_numpy()
                for name, column in self._columns().items()
            }

    def to_cupy(self) -> dict[str, Array]:
        """A dict of CuPy arrays. Results on a GPU stay there. Every column must be numeric."""
        gpu = choose_device("cuda", home=self._device)
        with gpu.active():
            return {name: gpu.put(_numbers(name, c)).copy() for name, c in self._columns().items()}

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write a .csv or .tsv (perhaps with .gz or .zst) or a .parquet file.

        The file appears whole or not at all, and never takes the place of the input.
        """
        write_table(self.to_arrow(), path, self.report.files)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.summary())}</pre>"


def _numbers(name: str, column: Column) -> Array:
    if is_array(column):
        return column
    kind = column.type
    numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    if not numeric or column.null_count:
        held = "missing values" if numeric else kind
        raise InputError(f"column {name!r} holds {held}, which CuPy cannot; use to_pandas()")
    return as_numpy(column)
