"""The user's node ids, kept aside while the work is done on integer codes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array, Device, is_array, to_numpy
from ..backend.factorize import factorize
from ..io.arrow import as_arrow, as_numpy, first_true, from_numpy, is_blank, is_text
from ..io.columns import EdgeColumns
from ..io.table import Column


@dataclass(frozen=True, eq=False)
class Labels:
    """The id of each code: ascending integers on the device, or an Arrow column in any order."""

    values: Column

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, code: int) -> Any:
        return as_arrow(self.values[code : code + 1])[0].as_py()

    def of(self, codes: Array) -> Column:
        """The ids of `codes`. Integers stay on their device."""
        if is_array(self.values):
            return self.values[codes]
        return self.values.take(from_numpy(to_numpy(codes)))

    def ranks(self, device: Device, codes: Array) -> Array:
        """Integers that sort as the ids of `codes` do."""
        return codes if is_array(self.values) else device.put(self._ranks)[codes]

    def on(self, device: Device) -> "Labels":
        """These labels, for a network on `device`."""
        return Labels(device.put(self.values)) if is_array(self.values) else self

    @cached_property
    def _ranks(self) -> Array:
        return as_numpy(pc.rank(self.values)).astype(np.int64)


def encode(device: Device, columns: EdgeColumns) -> tuple[Labels, Array, Array]:
    """The labels, and the int32 codes of every row's source and target on `device`."""
    if is_array(columns.source):
        ids, codes = factorize(device, [device.put(columns.source), device.put(columns.target)])
        return Labels(ids), codes[0], codes[1]
    n, kind = len(columns.source), columns.source.type
    if n == 0:
        none = device.xp.empty(0, dtype=np.int32)
        return Labels(columns.source), none, none
    encoded = pa.chunked_array(
        columns.source.chunks + columns.target.chunks, kind
    ).dictionary_encode()
    values = pa.chunked_array([encoded.chunks[-1].dictionary])
    both = as_numpy(pa.chunked_array([chunk.indices for chunk in encoded.chunks]))
    if (
        is_text(kind)
        and (blank := first_true(is_blank(pc.utf8_trim_whitespace(values)))) is not None
    ):
        row, side = np.argwhere((both == blank).reshape(2, n).T)[0]
        raise columns.origin.error(int(row), f"the {('source', 'target')[side]} is blank")
    return Labels(values), device.put(both[:n]), device.put(both[n:])
