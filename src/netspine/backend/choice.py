"""Which device a job runs on, and which one an array lives on."""

import os
import re

import numpy as np

from ..errors import DeviceError
from .cpu import CPU
from .cuda import Gpu, open_gpu
from .device import Device
from .dialect import Array

#: Below this many rows, the CPU is done before a GPU has started and received the data.
GPU_WORTHY_ROWS = 25_000_000
#: What a job may need at its peak, per row.
GPU_BYTES_PER_ROW = 96


def is_array(value: object) -> bool:
    """Whether `value` is a NumPy or a CuPy array."""
    return isinstance(value, np.ndarray) or _on_gpu(value)


def _on_gpu(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "cupy" and hasattr(value, "device")


def device_of(array: Array) -> Device:
    """The device that holds an array or a column of cuDF. Anything else is on the CPU."""
    if isinstance(getattr(array, "device", None), Device):
        return array.device
    return open_gpu(array.device.id) if _on_gpu(array) else CPU


def to_numpy(array: Array) -> Array:
    """A NumPy or CuPy array, in NumPy."""
    return device_of(array).get(array)


def choose_device(requested: str | None, *, home: Device = CPU, rows: int = 0) -> Device:
    """The device for `rows` rows of data that are now on `home`.

    `requested` is ``"auto"``, ``"cpu"``, ``"cuda"`` or ``"cuda:N"``. None stands for
    ``NETSPINE_DEVICE``, or else ``"auto"``. Only ``"auto"`` falls back to the CPU.
    """
    name = device_name(requested)
    if name == "cpu":
        return CPU
    if name in ("auto", "cuda") and home is not CPU:
        return home
    if name == "auto":
        gpu = _gpu_if_worthwhile(rows)
        return gpu if gpu and rows * GPU_BYTES_PER_ROW <= gpu.free_bytes() else CPU
    if match := re.fullmatch(r"cuda(?::([0-9]+))?", str(name)):
        return open_gpu(int(match[1] or 0))
    origin = "device" if requested else "NETSPINE_DEVICE"
    raise DeviceError(f"{origin} must be 'auto', 'cpu', 'cuda' or 'cuda:N'; got {name!r}")


def choose_for_chunks(requested: str | None, rows: int) -> Device:
    """Like `choose_device`, for host rows that need not all be on the device at once."""
    if may_fall_back(requested):
        return _gpu_if_worthwhile(rows) or CPU
    return choose_device(requested)


def device_name(requested: str | None) -> str:
    """`requested`, or the default that None stands for."""
    return requested or os.environ.get("NETSPINE_DEVICE") or "auto"


def may_fall_back(requested: str | None) -> bool:
    """Whether the CPU may do what a GPU cannot."""
    return device_name(requested) == "auto"


def _gpu_if_worthwhile(rows: int) -> Gpu | None:
    try:
        return open_gpu(0) if rows >= GPU_WORTHY_ROWS else None
    except DeviceError:
        return None
