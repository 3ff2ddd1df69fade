"""Hashing, for open-addressing tables and for random draws."""

import numpy as np

from .dialect import Int, inlined

_ODD = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


@inlined
def mix(key: np.uint64) -> np.uint64:
    """A bijection of 64-bit words in which every input bit reaches every output bit."""
    key = (key ^ (key >> _HALF)) * _ODD
    key = (key ^ (key >> _HALF)) * _ODD
    return key ^ (key >> _HALF)


@inlined
def slot_of(hashed: np.uint64, size: int) -> Int:
    """A place in a table of `size` entries, from the upper bits of a hash."""
    return np.int64(float(np.int64(hashed >> np.uint64(12))) * 2.0**-52 * size)


@inlined
def uniform(seed: Int, key: Int, counter: Int) -> float:
    """A draw from (0, 1) that depends on these three int64 alone, on every device."""
    word = mix(mix(mix(np.uint64(seed) + _ODD) + np.uint64(key)) + np.uint64(counter) * _ODD)
    return (float(np.int64(word >> np.uint64(12))) + 0.5) * 2.0**-52
