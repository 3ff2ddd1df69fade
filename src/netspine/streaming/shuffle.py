"""Dealing rows into buckets on disk, with Arrow's dataset writer."""

import contextlib
import queue
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..backend import Array
from ..backend.cpu import CPU
from ..backend.dialect import first, kernel, stride
from ..backend.hashing import mix, slot_of
from ..io.arrow import from_numpy
from .store import Place

#: Bucket numbers fit 16 bits.
MOST_BUCKETS = 2**16 - 1
_ENOUGH_FILES = 10_240
_POLL = 0.05
_BUCKET = "netspine.bucket"


class Bucket(NamedTuple):
    """The files that hold a bucket's rows, in the order in which they came; and their size."""

    files: list[Place]
    n_bytes: int

    def read(self, schema: Any) -> Any:
        return pa.concat_tables([schema.empty_table(), *(file.read() for file in self.files)])


def bucket_of(a: Array, b: Array, n_buckets: int) -> Array:
    """The bucket of each unordered pair of 64-bit keys."""
    out = np.empty(len(a), dtype=np.uint16)
    CPU.run(_deal, len(a), a.view(np.uint64), b.view(np.uint64), n_buckets, out)
    return out


def deal(batches: Iterable[tuple[Any, Array]], schema: Any, scratch: Place) -> dict[int, Bucket]:
    """Write tables of this `schema`, each with the uint16 bucket of its rows."""
    import pyarrow.dataset as ds

    buckets: dict[int, Bucket] = {}
    written: list[Any] = []
    # The writer has a thread of its own, so that this one reads on meanwhile, and sees signals.
    waiting: queue.Queue[Any] = queue.Queue(maxsize=1)

    def arrivals() -> Iterator[Any]:
        while not failed.is_set():
            with contextlib.suppress(queue.Empty):
                if (batch := waiting.get(timeout=_POLL)) is None:
                    return
                yield batch

    failed = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(
            ds.write_dataset, arrivals(), scratch.fresh("dealt").path,
            schema=schema.append(pa.field(_BUCKET, pa.uint16())), format="ipc",
            filesystem=scratch.fs, partitioning=[_BUCKET], preserve_order=True,
            max_partitions=MOST_BUCKETS, max_open_files=_open_files(), file_visitor=written.append,
        )  # fmt: skip

        def hand_over(batch: Any) -> None:
            while not writing.done():
                with contextlib.suppress(queue.Full):
                    return waiting.put(batch, timeout=_POLL)
            writing.result()

        try:
            for batch in _grouped(batches):
                hand_over(batch)
            hand_over(None)
            writing.result()
        except BaseException:
            # Arrow's reader outlives a failed write. If it is still in Python at exit, that aborts.
            failed.set()
            time.sleep(4 * _POLL)
            raise
    for file in sorted(written, key=lambda file: (len(file.path), file.path)):
        place = Place(scratch.fs, file.path)
        files, n_bytes = buckets.get(number := int(place.parent.name), ([], 0))
        buckets[number] = Bucket([*files, place], n_bytes + file.size)
    return buckets


def gather(dealt: Sequence[dict[int, Bucket]], n_buckets: int) -> list[Bucket]:
    """Each bucket, from what several tasks have dealt."""
    shares = [[some[i] for some in dealt if i in some] for i in range(n_buckets)]
    return [
        Bucket([f for b in own for f in b.files], sum(b.n_bytes for b in own)) for own in shares
    ]


def discard(buckets: Iterable[Bucket]) -> None:
    for folder in {
        file.parent.parent.path: file.parent.parent for b in buckets for file in b.files
    }.values():
        folder.remove()


def _grouped(batches: Iterable[tuple[Any, Array]]) -> Iterator[Any]:
    # The writer is several times quicker on rows that come in order of their buckets.
    for table, bucket in batches:
        order = np.argsort(bucket, kind="stable")
        ordered = table.take(from_numpy(order)).append_column(_BUCKET, from_numpy(bucket[order]))
        yield from ordered.combine_chunks().to_batches()


def _open_files() -> int:
    try:
        import resource
    except ImportError:
        return 500
    # A low soft limit would make the writer close and reopen its files for every batch.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < (wanted := _ENOUGH_FILES if hard < 0 else min(hard, _ENOUGH_FILES)):
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MOST_BUCKETS if allowed < 0 else max(allowed // 2, 16)


@kernel
def _deal(start: int, stop: int, a: Array, b: Array, n_buckets: int, out: Array) -> None:
    for i in range(first(start), stop, stride()):
        out[i] = slot_of(mix(mix(a[i]) + mix(b[i])), n_buckets)
