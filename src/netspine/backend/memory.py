"""How much memory a job may count on."""

import contextlib
import os

from .cgroups import memory_limit
from .cuda import Gpu
from .device import Device

#: Assumed where the system does not say, as on Windows.
_USUAL_BYTES = 16 * 2**30


def memory_bytes(device: Device) -> int:
    """A GPU's free memory, or the host's memory within the limit of a container or a job."""
    if isinstance(device, Gpu):
        return device.free_bytes()
    total = _USUAL_BYTES
    with contextlib.suppress(AttributeError, ValueError, OSError):
        total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(total, memory_limit() or total)
