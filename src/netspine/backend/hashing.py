"""Hashing for the open-addressing tables of `factorize` and `repeats`."""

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
