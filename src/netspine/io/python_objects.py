"""Columns of arbitrary Python objects, as graph libraries hold them."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ..backend import Array, to_numpy


@dataclass(frozen=True, eq=False)
class Objects:
    """Values that come back as the very objects they were. None stands for a missing one."""

    values: Array

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Objects":
        return cls(np.fromiter(values, dtype=object, count=len(values)))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice) -> "Objects":
        return Objects(self.values[rows])

    def take(self, rows: Array) -> "Objects":
        return Objects(self.values[to_numpy(rows)])

    def to_arrow(self) -> Any:
        """The values in the one Arrow type that holds them all, or else as text."""
        with contextlib.suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
            array = pa.array(self.values.tolist())
            drops_times = pa.types.is_date(array.type) and any(
                hasattr(v, "hour") for v in self.values
            )
            if not isinstance(array.type, pa.BaseExtensionType) and not drops_times:
                return array
        return self.to_text()

    def to_text(self) -> Any:
        texts = [
            None if v is None else str(v).encode(errors="backslashreplace") for v in self.values
        ]
        return pa.array(texts, pa.large_string())


def is_same(a: Any, b: Any) -> bool:
    """Whether two objects are plainly equal. Arrays, which compare item by item, are not."""
    return a is b or (a == b) is True or (a == b) is np.True_


def arrow_would_change(times: Sequence[Any]) -> bool:
    """Whether Arrow would drop nanoseconds or a time of day, or give a zone to a naive time."""
    kinds = {
        (hasattr(time, "hour"), getattr(time, "tzinfo", None) is None)
        for time in times
        if time is not None and time == time
    }
    return len(kinds) > 1 or any(getattr(time, "nanosecond", 0) > 0 for time in times)


def is_exotic(kind: Any) -> bool:
    """Whether values of an Arrow type are better handled as Python objects."""
    if pa.types.is_dictionary(kind):
        return is_exotic(kind.value_type)
    return isinstance(kind, pa.BaseExtensionType) or pa.types.is_nested(kind)


def label_column(labels: Sequence[Any]) -> Any:
    """Node labels in Arrow if they are all strings or all int64s, and otherwise as `Objects`."""
    kinds = set(map(type, labels))
    if kinds <= {str} and labels:
        with contextlib.suppress(UnicodeError):
            return pa.chunked_array([pa.array(labels, pa.large_string())])
    if kinds <= {int} and -(2**63) <= min(labels, default=0) <= max(labels, default=0) < 2**63:
        return pa.chunked_array([pa.array(labels, pa.int64())])
    return Objects.of(labels)
