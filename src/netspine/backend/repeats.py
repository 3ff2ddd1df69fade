"""Rows that name the same pair of nodes as an earlier row.

A hash table of every pair would be too large for any cache. Sorting 32-bit fingerprints is twice as
quick, and clears nearly all rows that stand alone. Only the suspects then
enter a table, which compares the pairs themselves, so the answer is exact.
"""

import numpy as np

from .device import Device
from .dialect import (
    Array,
    Int,
    atomic_cas,
    atomic_min,
    atomic_or,
    first,
    index,
    inlined,
    kernel,
    prefetch,
    stride,
)
from .hashing import mix, slot_of

#: A table entry holds a row number plus one, below some bits of its pair's hash; 0 is empty.
ROW_BITS = np.uint64(40)
ROW_MASK = np.uint64(2**40 - 1)
AHEAD = 16


def find_repeats(
    device: Device, source: Array, target: Array, live: Array, *, ordered: bool
) -> tuple[Array, Array]:
    """The rows that repeat a pair, ascending, and for each the first row of that pair.

    Only rows where the boolean array `live` is set take part, and it is cleared for the repeats.
    Unless `ordered`, (a, b) and (b, a) are the same pair.
    """
    xp, n = device.xp, len(source)
    rows = xp.flatnonzero(_suspects(device, source, target, live, int(ordered)))
    table = xp.zeros(len(rows) * 3 // 2 + 1, dtype=np.uint64)
    repeated = xp.zeros(n, dtype=np.bool_)
    device.run(_insert, len(rows), rows, source, target, int(ordered), table, repeated)
    rows = xp.flatnonzero(repeated)
    live[rows] = False
    firsts = xp.empty(len(rows), dtype=np.int64)
    if len(rows):
        device.run(_look_up, len(rows), rows, source, target, int(ordered), table, firsts)
    return rows, firsts


def _suspects(device: Device, source: Array, target: Array, live: Array, ordered: int) -> Array:
    """A mask of live rows that includes every row whose fingerprint is not unique."""
    xp, n = device.xp, len(source)
    prints, ascending = (xp.empty(n, dtype=np.uint32) for _ in range(2))
    device.run(_fingerprint, n, source, target, ordered, prints, ascending)
    device.sort(ascending)
    # A bit for each prefix: few enough to stay in cache, and enough that most stay clear.
    shift = 32 - min(max(n.bit_length() - 2, 6), 32)
    marks = xp.zeros(2 ** (32 - shift - 6), dtype=np.uint64)
    device.run(_mark_shared, max(n - 1, 0), ascending, shift, marks)
    del ascending
    suspect = xp.empty(n, dtype=np.bool_)
    device.run(_flag, n, prints, shift, marks, suspect)
    suspect &= live
    return suspect


@kernel
def _fingerprint(
    start: int, stop: int, source: Array, target: Array, ordered: int, prints: Array, copy: Array
) -> None:
    for row in range(first(start), stop, stride()):
        # All in 32 bits, of which a vector instruction takes twice as many.
        a = np.uint32(source[row])
        b = np.uint32(target[row])
        low = a if ordered else min(a, b)
        stirred = np.uint32(low * np.uint32(0x9E3779B1))
        mixed = np.uint32((stirred ^ (stirred >> np.uint32(15))) + (a ^ b))
        prints[row] = np.uint32(mixed * np.uint32(0x85EBCA6B))
        copy[row] = prints[row]


@kernel
def _mark_shared(start: int, stop: int, ascending: Array, shift: int, marks: Array) -> None:
    for i in range(first(start), stop, stride()):
        if ascending[i] == ascending[index(i + 1)]:
            prefix = np.int64(ascending[i]) >> shift
            atomic_or(marks, prefix >> 6, np.uint64(1) << np.uint64(prefix & 63))


@kernel
def _flag(start: int, stop: int, prints: Array, shift: int, marks: Array, suspect: Array) -> None:
    for row in range(first(start), stop, stride()):
        prefix = np.uint64(prints[row]) >> np.uint64(shift)
        word = marks[prefix >> np.uint64(6)]
        suspect[row] = (word >> (prefix & np.uint64(63))) & np.uint64(1) != 0


@inlined
def _pair_hash(source: Array, target: Array, row: Int, ordered: int) -> np.uint64:
    """Distinct for distinct pairs, since `mix` is a bijection."""
    a = np.int64(source[row])
    b = np.int64(target[row])
    swap = (a ^ b) & ((b - a) >> 63) & (ordered - 1)  # puts the smaller first, without a branch
    return mix(np.uint64(((a ^ swap) << 32) | (b ^ swap)))


@inlined
def _holds(entry: np.uint64, hashed: np.uint64, source: Array, target: Array, ordered: int) -> bool:
    if (entry ^ (hashed << ROW_BITS)) > ROW_MASK:
        return False
    return _pair_hash(source, target, np.int64(entry & ROW_MASK) - 1, ordered) == hashed


@inlined
def _prefetch_slot(
    rows: Array, i: int, source: Array, target: Array, ordered: int, table: Array
) -> None:
    later = rows[min(i + 2 * AHEAD, len(rows) - 1)]
    prefetch(source, later)
    prefetch(target, later)
    soon = rows[min(i + AHEAD, len(rows) - 1)]
    prefetch(table, slot_of(_pair_hash(source, target, soon, ordered), len(table)))


@kernel
def _insert(
    start: int, stop: int, rows: Array, source: Array, target: Array, ordered: int,
    table: Array, repeated: Array,
) -> None:  # fmt: skip
    size = len(table)
    for i in range(first(start), stop, stride()):
        _prefetch_slot(rows, i, source, target, ordered, table)
        row = rows[i]
        hashed = _pair_hash(source, target, row, ordered)
        entry = (hashed << ROW_BITS) | np.uint64(row + 1)
        slot = slot_of(hashed, size)
        while True:
            held = table[slot]
            if held == 0:
                held = atomic_cas(table, slot, np.uint64(0), entry)
                if held == 0:
                    break
            if _holds(held, hashed, source, target, ordered):
                # The earlier of the two rows stays in the table, in whatever order they came.
                if entry < held:
                    held = atomic_min(table, slot, entry)
                repeated[np.int64(max(held, entry) & ROW_MASK) - 1] = True
                break
            slot = slot + 1 if slot + 1 < size else 0


@kernel
def _look_up(
    start: int, stop: int, rows: Array, source: Array, target: Array, ordered: int,
    table: Array, firsts: Array,
) -> None:  # fmt: skip
    size = len(table)
    for i in range(first(start), stop, stride()):
        _prefetch_slot(rows, i, source, target, ordered, table)
        hashed = _pair_hash(source, target, rows[i], ordered)
        slot = slot_of(hashed, size)
        while not _holds(table[slot], hashed, source, target, ordered):
            slot = slot + 1 if slot + 1 < size else 0
        firsts[i] = np.int64(table[slot] & ROW_MASK) - 1
