"""NVIDIA GPUs: CuPy arrays, and kernels as grid-stride loops."""

import functools
import math
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from ..errors import DeviceError
from ..progress import announce
from . import cuda_compiler
from .device import Device, normalise
from .dialect import Array, Function, Kernel, first, kernel, stride
from .search import bar_of, count_above

THREADS = 256
#: Enough blocks to fill a GPU several times over, and few enough that a reduction's last step,
#: one atomic operation per thread, costs nothing.
BLOCKS_PER_PROCESSOR = 32


def import_cupy() -> Any:
    """CuPy, or a `DeviceError` that says how to install it."""
    try:
        import cupy
    except ImportError as error:
        raise DeviceError(
            "a GPU needs CuPy, which cannot be imported. Install netspine with its cu13 extra "
            '(pip install ".[cu13]" in a clone), or cu12 for a driver older than 580'
        ) from error
    return cupy


def gpu_count() -> int:
    """The number of visible GPUs, or a `DeviceError` that says why there is none."""
    runtime = import_cupy().cuda.runtime
    try:
        return int(runtime.getDeviceCount())
    except RuntimeError as error:
        raise DeviceError(f"CuPy finds no GPU with a working NVIDIA driver ({error})") from error


@functools.cache
def open_gpu(index: int) -> "Gpu":
    """The GPU with this index, after proving that it compiles and runs a kernel."""
    if index >= (count := gpu_count()):
        raise DeviceError(f"there is no cuda:{index}; the number of visible GPUs is {count}")
    try:
        gpu = Gpu(index)
        with gpu.active():
            gpu.run(_touch, 1, gpu.xp.zeros(1, dtype=np.float64))
            gpu.synchronize()
    except Exception as error:  # CuPy has no common class for driver, library and NVRTC errors
        raise DeviceError(f"cuda:{index} cannot run a kernel ({error})") from error
    return gpu


@kernel
def _touch(start: int, stop: int, out: Array) -> None:
    for i in range(first(start), stop, stride()):
        out[i] = 1.0


class Gpu(Device):
    def __init__(self, index: int) -> None:
        self.index = index
        self.name = f"cuda:{index}"
        self.xp = import_cupy()
        properties = self.xp.cuda.runtime.getDeviceProperties(index)
        self.model: str = properties["name"].decode()
        self._max_blocks: int = BLOCKS_PER_PROCESSOR * properties["multiProcessorCount"]

    def __reduce__(self) -> tuple[Any, ...]:
        return open_gpu, (self.index,)

    def free_bytes(self) -> int:
        """Memory that new arrays can take."""
        with self.active():
            pooled = self.xp.get_default_memory_pool().free_bytes()
            return int(self.xp.cuda.runtime.memGetInfo()[0] + pooled)

    def active(self) -> AbstractContextManager[Any]:
        return self.xp.cuda.Device(self.index)

    def put(self, array: Array) -> Array:
        return self.xp.ascontiguousarray(self.xp.asarray(array))

    def get(self, array: Array) -> Array:
        return array.get()

    def synchronize(self) -> None:
        self.xp.cuda.Device(self.index).synchronize()

    def run(self, kernel: Kernel, n: int, *arguments: Any, stage: str | None = None) -> None:
        if stage:
            announce(stage)
        if n:
            blocks = min(-(-n // THREADS), self._max_blocks)
            cuda_compiler.launch(kernel, blocks, THREADS, normalise((0, n, *arguments)))

    def tables(self, n: int, size: int, dtype: Any) -> Array:
        return self.xp.zeros((1, size), dtype=dtype)  # shared by all threads, through atomics

    def scatter(self, kernel: Kernel, n: int, tables: Array, *arguments: Any) -> None:
        self.run(kernel, n, tables[0], *arguments)

    def edge_kernel(self, fast: Function | None, exact: Function | None, width: int) -> Kernel:
        return _fused_kernel(fast, exact)

    def compress(self, mask: Array, *arrays: Array) -> list[Array]:
        chosen = self.xp.flatnonzero(mask)
        return [array[chosen] for array in arrays]

    def sort(self, values: Array) -> None:
        values.sort()

    def rank_segments(self, values: Array, offsets: Array, inclusive: bool) -> None:
        # Sorted by value and then stably by segment, each segment is in order.
        order = self.xp.argsort(values, kind="stable")
        segment = (self.xp.searchsorted(offsets, order, side="right") - 1).astype(np.uint32)
        ascending = values[order]
        order = self.xp.argsort(segment, kind="stable")
        ascending, segment = ascending[order], segment[order]
        self.run(_rank, len(values), values, ascending, segment, offsets, int(inclusive))

    def running_minimum(self, values: Array) -> Array:
        # CuPy has no minimum.accumulate. Each round doubles the reach of every entry.
        values = values.copy()
        for step in (1 << bit for bit in range(len(values).bit_length())):
            values[step:] = self.xp.minimum(values[step:], values[:-step])
        return values


@kernel
def _rank(
    start: int, stop: int, values: Array, ascending: Array, segment: Array, offsets: Array,
    inclusive: int,
) -> None:  # fmt: skip
    for i in range(first(start), stop, stride()):
        own = np.int64(segment[i])
        bar = bar_of(values[i], inclusive)
        values[i] = count_above(ascending, offsets[own], offsets[own + 1], bar)


@functools.cache
def _fused_kernel(fast: Function | None, exact: Function | None) -> Kernel:
    attempt: Any = fast or exact
    has_both = bool(fast and exact)
    fallback: Any = exact

    @kernel
    def map_edges(
        start: int, stop: int, source: Array, target: Array, weight: Array,
        ends: Array, target_offset: int, constants: Array, out: Array,
    ) -> None:  # fmt: skip
        for e in range(first(start), stop, stride()):
            i = np.int64(source[e])
            j = target[e] + target_offset
            value = attempt(float(weight[e]), ends, i, j, constants)
            if has_both:  # noqa: SIM102 (a constant condition alone is resolved when compiling)
                if math.isnan(value):
                    value = fallback(float(weight[e]), ends, i, j, constants)
            out[e] = value

    return map_edges
