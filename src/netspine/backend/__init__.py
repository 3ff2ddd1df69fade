"""Devices, the kernel dialect and the primitives: the only layer that knows NumPy from CuPy."""

from .choice import choose_device, device_of, is_array, to_numpy
from .device import Device
from .dialect import Array

__all__ = ["Array", "Device", "choose_device", "device_of", "is_array", "to_numpy"]
