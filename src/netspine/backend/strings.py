"""Strings to codes on CPU threads, several times quicker than one hash table of strings.

Each string is hashed to a word, the words are factorised as integers, and every string is then
compared with the first of its code, so that a collision cannot go unnoticed.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .cpu import CPU
from .dialect import Array, Int, atomic_min, first, inlined, kernel, prefetch, stride
from .factorize import factorize, recode
from .hashing import mix

AHEAD = 16


class Strings(NamedTuple):
    """Arrow's layout: string i is ``data[offsets[i]:offsets[i + 1]]``."""

    offsets: Array
    data: Array


def load_word(data: Array, i: Int) -> np.uint64:
    """The eight bytes from ``data[i]`` on. An intrinsic of the CPU alone."""
    return data[i : i + 8].view(np.uint64)[0]


def hash_strings(chunks: Sequence[Strings], seed: int = 0) -> Array:
    """An int64 for every string."""
    parts = _places(chunks)
    hashes = np.empty(parts[-1].stop if parts else 0, dtype=np.int64)
    jobs = [(len(hashes[p]), *c, seed, hashes[p]) for c, p in zip(chunks, parts, strict=True)]
    CPU.run_each(_hash, jobs)
    return hashes


def _places(chunks: Sequence[Strings]) -> list[slice]:
    starts = np.cumsum([0, *(len(chunk.offsets) - 1 for chunk in chunks)])
    return [slice(*pair) for pair in itertools.pairwise(starts)]


def encode_strings(chunks: Sequence[Strings], take: Callable[[Array], Strings]) -> Array | None:
    """The int32 code of every string, in order of first appearance; None if two hashes collide.

    `take` is called once, with the first position of each code, and returns those strings.
    """
    parts = _places(chunks)
    distinct, (codes,) = factorize(CPU, [hash_strings(chunks)])
    firsts = np.full(len(distinct), len(codes), dtype=np.uint64)
    CPU.run(_find_firsts, len(codes), codes, firsts)
    order = np.argsort(firsts)
    labels = take(firsts[order].view(np.int64))
    new_code = np.empty(len(order), dtype=np.int32)
    new_code[order] = np.arange(len(order), dtype=np.int32)
    recode(CPU, codes, new_code)
    collided = np.zeros(1, dtype=np.bool_)
    jobs = [
        (len(codes[p]), *c, codes[p], *labels, collided) for c, p in zip(chunks, parts, strict=True)
    ]
    CPU.run_each(_compare, jobs)
    return None if collided[0] else codes


@inlined
def _word(data: Array, i: Int, end: Int) -> np.uint64:
    """The bytes of ``data[i:end]``, up to eight of them."""
    if i + 8 <= len(data):
        return load_word(data, i) << np.uint64(8 * max(i + 8 - end, 0))
    word = np.uint64(0)
    for j in range(i, end):
        word = (word >> np.uint64(8)) | (np.uint64(data[j]) << np.uint64(56))
    return word


@kernel
def _hash(start: int, stop: int, offsets: Array, data: Array, seed: int, out: Array) -> None:
    for row in range(first(start), stop, stride()):
        begin, end = np.int64(offsets[row]), np.int64(offsets[row + 1])
        hashed = np.uint64(end - begin) + mix(np.uint64(seed))
        while begin < end:
            hashed = mix(hashed ^ _word(data, begin, end)) + np.uint64(1)
            begin += 8
        out[row] = np.int64(hashed)


@kernel
def _find_firsts(start: int, stop: int, codes: Array, firsts: Array) -> None:
    for row in range(first(start), stop, stride()):
        prefetch(firsts, codes[min(row + 2 * AHEAD, stop - 1)])
        if np.uint64(row) < firsts[np.uint32(codes[row])]:
            atomic_min(firsts, codes[row], np.uint64(row))


@kernel
def _compare(
    start: int, stop: int, offsets: Array, data: Array, codes: Array,
    label_offsets: Array, label_data: Array, collided: Array,
) -> None:  # fmt: skip
    for row in range(first(start), stop, stride()):
        prefetch(label_offsets, codes[min(row + 2 * AHEAD, stop - 1)])
        prefetch(label_data, label_offsets[np.uint32(codes[min(row + AHEAD, stop - 1)])])
        begin, end = np.int64(offsets[row]), np.int64(offsets[row + 1])
        code = np.uint64(codes[row])
        other, other_end = (
            np.int64(label_offsets[code]),
            np.int64(label_offsets[code + np.uint64(1)]),
        )
        same = end - begin == other_end - other
        while same and begin < end:
            same = _word(data, begin, end) == _word(label_data, other, other_end)
            begin += 8
            other += 8
        if not same:
            collided[0] = True
