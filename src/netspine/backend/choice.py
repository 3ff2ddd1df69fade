"""Which device a job runs on, and which one an array lives on."""

import os
import re

import numpy as np

from ..errors import DeviceError
from .cpu import CPU
from .cuda import open_gpu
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
    name = requested or os.environ.get("NETSPINE_DEVICE") or "auto"
    if name == "cpu":
        return CPU
    if name in ("auto", "cuda") and home is not CPU:
        return home
    if name == "auto":
        return _gpu_if_worthwhile(rows)
    if match := re.fullmatch(r"cuda(?::([0-9]+))?", str(name)):
        return open_gpu(int(match[1] or 0))
    origin = "device" if requested else "NETSPINE_DEVICE"
    raise DeviceError(f"{origin} must be 'auto', 'cpu', 'cuda' or 'cuda:N'; got {name!r}")


def _gpu_if_worthwhile(rows: int) -> Device:
    if rows < GPU_WORTHY_ROWS:
        return CPU
    try:
        gpu = open_gpu(0)
    except DeviceError:
        return CPU
    return gpu if rows * GPU_BYTES_PER_ROW <= gpu.free_bytes() else CPU
