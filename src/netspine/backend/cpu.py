"""The CPU: NumPy arrays, and serial kernels over chunks on Python threads."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from .device import Device, normalise
from .dialect import Array, Function, Kernel, first, index, kernel, stride
from .threads import parallel_map, spans, thread_count
from .tiles import stack_table, tiled_kernel

#: Items in one call of a kernel: enough to hide the call, and few enough to balance the threads.
CHUNK = 1 << 17
#: Segments longer than this are sorted by NumPy.
SHORT = 128


class Cpu(Device):
    name = "cpu"
    xp = np

    def __reduce__(self) -> str:
        return "CPU"

    def active(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def put(self, array: Array) -> Array:
        return np.require(array if isinstance(array, np.ndarray) else array.get(), None, "CA")

    def get(self, array: Array) -> Array:
        return array

    def synchronize(self) -> None:
        pass

    def run(self, kernel: Kernel, n: int, *arguments: Any, stage: str | None = None) -> None:
        from .cpu_compiler import compile_for

        typed = normalise(arguments)
        compiled = compile_for(kernel, typed)
        parallel_map(lambda span: compiled(span.start, span.stop, *typed), spans(n, CHUNK), stage)

    def tables(self, n: int, size: int, dtype: Any) -> Array:
        # Threads add to private copies, as many as fit in about two entries per item.
        copies = max(1, min(thread_count(), n // CHUNK, 2 * n // max(size, 1)))
        return np.zeros((copies, size), dtype)

    def scatter(self, kernel: Kernel, n: int, tables: Array, *arguments: Any) -> None:
        from .cpu_compiler import compile_for

        copies = len(tables)
        typed = normalise(arguments)
        compiled = compile_for(kernel, [tables[0], *typed])
        for batch in spans(n, copies * CHUNK * 128):  # Ctrl-C is seen between batches
            cuts = np.linspace(batch.start, batch.stop, copies + 1).astype(np.int64)
            parts = list(zip(cuts, cuts[1:], tables, strict=False))
            parallel_map(lambda part: compiled(*part, *typed), parts)

    def edge_kernel(self, fast: Function | None, exact: Function | None, width: int) -> Kernel:
        return tiled_kernel(fast, exact, width)

    def compress(self, mask: Array, *arrays: Array) -> list[Array]:
        chunks = spans(len(mask), CHUNK)
        starts = np.cumsum([0, *(np.count_nonzero(mask[chunk]) for chunk in chunks)])
        outputs = [np.empty(starts[-1], array.dtype) for array in arrays]

        def copy(i: int) -> None:
            chosen = np.flatnonzero(mask[chunks[i]])
            for array, out in zip(arrays, outputs, strict=True):
                array[chunks[i]].take(chosen, out=out[starts[i] : starts[i + 1]], mode="clip")

        parallel_map(copy, range(len(chunks)))
        return outputs

    def sort(self, values: Array) -> None:
        parts = [values]
        while len(parts) < thread_count() and len(parts[0]) > CHUNK:
            parts = [half for halves in parallel_map(_halve, parts) for half in halves]
        parallel_map(np.ndarray.sort, parts)

    def sort_segments(self, values: Array, offsets: Array) -> None:
        self.run(_sort_short_segments, len(offsets) - 1, values, offsets)
        long = np.flatnonzero(np.diff(offsets) > SHORT)

        def sort(batch: slice) -> None:
            starts, stops = offsets[long[batch]].tolist(), offsets[long[batch] + 1].tolist()
            for start, stop in zip(starts, stops, strict=True):
                values[start:stop].sort()

        parallel_map(sort, spans(len(long), 64))

    def running_minimum(self, values: Array) -> Array:
        return np.minimum.accumulate(values)


def _halve(values: Array) -> tuple[Array, Array]:
    """Split `values`, in place, into the smaller and the larger half."""
    middle = len(values) // 2
    values.partition(middle)
    return values[:middle], values[middle:]


@kernel
def _sort_short_segments(start: int, stop: int, values: Array, offsets: Array) -> None:
    # Counting the smaller values takes no branch, and beats comparison sorts at these lengths.
    scratch = stack_table(SHORT, 2)
    for segment in range(first(start), stop, stride()):
        begin = index(offsets[segment])
        size = offsets[segment + 1] - begin
        if size > SHORT:
            continue
        for i in range(size):
            scratch[i, 0] = values[begin + i]
            scratch[i, 1] = -np.inf
        for i in range(size):
            smaller = 0
            for j in range(size):
                smaller += scratch[j, 0] < scratch[i, 0]
            scratch[smaller, 1] = scratch[i, 0]
        value = -np.inf
        for i in range(size):  # equal values share a place, and leave gaps behind it
            value = max(value, scratch[i, 1])
            values[begin + i] = value


CPU = Cpu()
