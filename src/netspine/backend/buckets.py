"""Keys grouped by their upper bits, so that a GPU sweeps a large table instead of jumping about it.

At random places in a table that outgrows its L2 cache, a GPU reads and adds several times
more slowly. Grouping costs less than that. A block of threads orders one tile of keys in shared
memory, and then writes it out as one run for each bucket.
"""

from typing import Any

import numpy as np

from .device import Device
from .dialect import Array, Int, atomic_add, first, kernel, stride

TILE = 2048
MAX_BUCKETS = 256
THREADS = 256


# Intrinsics of GPUs alone. The bodies say what they do in a grid of one thread.


def thread() -> Int:
    """This thread's number within its block."""
    return 0


def block() -> Int:
    """This block's number."""
    return 0


def n_blocks() -> Int:
    """The number of blocks."""
    return 1


def block_size() -> Int:
    """The number of threads in a block."""
    return 1


def barrier() -> None:
    """Wait for all threads of the block."""


def shared(dtype: Any, size: int) -> Array:
    """An uninitialised array of constant size that the threads of a block share."""
    return np.empty(size, dtype)


def with_values(gpu: Device, keys: Array, values: Array, shift: int) -> tuple[Array, Array]:
    """The int32 `keys` and their 8-byte `values`, in ascending order of ``keys >> shift``."""
    grouped = gpu.xp.empty_like(values)
    return _group(gpu, keys, shift, values.view(np.int64), grouped.view(np.int64), None), grouped


def with_places(gpu: Device, keys: Array, shift: int) -> tuple[Array, Array]:
    """The int32 `keys` in ascending order of ``keys >> shift``, and where each went."""
    places, none = gpu.xp.empty_like(keys), gpu.xp.empty(0, dtype=np.int64)
    return _group(gpu, keys, shift, none, none, places), places


def _group(
    gpu: Device, keys: Array, shift: int, values: Array, values_out: Array, places: Array | None
) -> Array:
    xp, n_threads = gpu.xp, -(-len(keys) // TILE) * THREADS
    counts = xp.zeros(MAX_BUCKETS, dtype=np.int32)
    gpu.run(_count, min(n_threads, 2048 * THREADS), keys, shift, counts)
    cursors = xp.cumsum(counts, dtype=np.int32) - counts
    keys_out = xp.empty_like(keys)
    places = keys[:0] if places is None else places
    gpu.run(_distribute, n_threads, keys, shift, cursors, keys_out, values, values_out, places)
    return keys_out


@kernel
def _count(start: int, stop: int, keys: Array, shift: int, counts: Array) -> None:
    own = shared(np.int32, MAX_BUCKETS)
    for bucket in range(thread(), MAX_BUCKETS, block_size()):
        own[bucket] = 0
    barrier()
    for i in range(first(start), len(keys), stride()):
        atomic_add(own, keys[i] >> shift, 1)
    barrier()
    for bucket in range(thread(), MAX_BUCKETS, block_size()):
        if own[bucket]:
            atomic_add(counts, bucket, own[bucket])


@kernel
def _distribute(
    start: int, stop: int, keys: Array, shift: int, cursors: Array, keys_out: Array,
    values: Array, values_out: Array, places: Array,
) -> None:  # fmt: skip
    counts = shared(np.int32, MAX_BUCKETS)
    next_slot = shared(np.int32, MAX_BUCKETS)  # in the tile
    distance = shared(np.int32, MAX_BUCKETS)  # from a slot in the tile to its place in the output
    tile_keys = shared(np.int32, TILE)
    tile_values = shared(np.int64, TILE)
    for begin in range(block() * TILE, len(keys), n_blocks() * TILE):
        size = min(TILE, len(keys) - begin)
        for bucket in range(thread(), MAX_BUCKETS, block_size()):
            counts[bucket] = 0
        barrier()
        for t in range(thread(), size, block_size()):
            atomic_add(counts, keys[begin + t] >> shift, 1)
        barrier()
        for bucket in range(thread(), MAX_BUCKETS, block_size()):
            if counts[bucket]:
                slot = np.int32(0)
                for earlier in range(bucket):
                    slot += counts[earlier]
                next_slot[bucket] = slot
                distance[bucket] = atomic_add(cursors, bucket, counts[bucket]) - slot
        barrier()
        for t in range(thread(), size, block_size()):
            key = keys[begin + t]
            slot = atomic_add(next_slot, key >> shift, 1)
            tile_keys[slot] = key
            if len(values):
                tile_values[slot] = values[begin + t]
            else:
                places[begin + t] = slot + distance[key >> shift]
        barrier()
        for t in range(thread(), size, block_size()):
            place = t + distance[tile_keys[t] >> shift]
            keys_out[place] = tile_keys[t]
            if len(values):
                values_out[place] = tile_values[t]
