"""Node ids to codes that all partitions agree on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array
from ..backend.cpu import CPU
from ..backend.dialect import first, index, kernel, prefetch, stride
from ..backend.hashing import mix, slot_of
from ..backend.strings import hash_strings
from ..io.arrow import as_numpy, string_buffers
from .budget import Budget

#: What a node takes in a `Dictionary`, and while that is made.
DICTIONARY_BYTES, MAKING_BYTES = 10, 28
_AHEAD = 16


def keys_of(ids: Any, *, from_text: bool, seed: int = 0) -> Array:
    """Evenly spread uint64 for a column of ids. Those of integers never collide."""
    if pa.types.is_integer(ids.type):
        keys = as_numpy(ids).astype(np.uint64)
        CPU.run(_mix, len(keys), keys)
        return keys
    text = ids.cast(pa.large_string())
    if from_text and not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pc.utf8_normalize(text, "NFD")
    chunks = [string_buffers(chunk) for chunk in text.chunks if len(chunk)]
    return hash_strings(chunks, seed).view(np.uint64)


def distinct(batches: Iterable[Array], budget: Budget) -> Array:
    """The distinct keys, ascending. Memory follows their number, and not that of all keys."""
    held = [np.empty(0, dtype=np.uint64)]
    for batch in batches:
        held.append(_unique([batch]))
        if 2 * sum(map(len, held[1:])) > len(held[0]):
            held = [_unique(held)]
            budget.check_nodes(MAKING_BYTES * len(held[0]), f"at least {len(held[0]):,}")
    return _unique(held)


def _unique(parts: list[Array]) -> Array:
    keys = np.concatenate(parts)
    parts.clear()
    CPU.sort(keys)
    fresh = np.ones(len(keys), dtype=np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=fresh[1:])
    return CPU.compress(fresh, keys)[0]


@dataclass(frozen=True, eq=False)
class Dictionary:
    """A node's code is the place of its key in `keys`; `starts` says about where that is."""

    keys: Array
    starts: Array
    from_text: bool
    seed: int

    @classmethod
    def of(cls, keys: Array, from_text: bool, seed: int) -> "Dictionary":
        starts = np.zeros(len(keys) // 2 + 1, dtype=np.int32)
        CPU.run(_find_starts, len(keys), keys, starts)
        return cls(keys, starts, from_text, seed)

    def __len__(self) -> int:
        return len(self.keys)

    def codes(self, ids: Any) -> Array:
        keys = keys_of(ids, from_text=self.from_text, seed=self.seed)
        codes = np.empty(len(keys), dtype=np.int32)
        CPU.run(_look_up, len(keys), keys, self.keys, self.starts, codes, cost=4)
        return codes


@dataclass(frozen=True)
class Identity:
    """Small integers are their own codes."""

    limit: int

    def __len__(self) -> int:
        return self.limit

    def codes(self, ids: Any) -> Array:
        return np.concatenate(
            [np.empty(0, np.int32), *map(as_numpy, ids.chunks)], dtype=np.int32, casting="unsafe"
        )


@kernel
def _mix(start: int, stop: int, keys: Array) -> None:
    for i in range(first(start), stop, stride()):
        keys[i] = mix(keys[i])


@kernel
def _find_starts(start: int, stop: int, keys: Array, starts: Array) -> None:
    for i in range(first(start), stop, stride()):
        slot = slot_of(keys[i], len(starts))
        if i == 0 or slot_of(keys[i - 1], len(starts)) != slot:
            starts[slot] = i


@kernel
def _look_up(
    start: int, stop: int, wanted: Array, keys: Array, starts: Array, codes: Array
) -> None:
    for i in range(first(start), stop, stride()):
        prefetch(starts, slot_of(wanted[index(min(i + 2 * _AHEAD, stop - 1))], len(starts)))
        soon = slot_of(wanted[index(min(i + _AHEAD, stop - 1))], len(starts))
        prefetch(keys, np.int64(starts[index(soon)]))
        code = index(starts[index(slot_of(wanted[i], len(starts)))])
        while code < len(keys) - 1 and keys[code] < wanted[i]:
            code += 1
        codes[i] = code
