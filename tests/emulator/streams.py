"""Streams, whose copies are as late as CUDA allows: they end only when the host waits for them."""

import threading

import numpy as np

#: What was asked of streams other than the default, in order: pairs of an action and its stream.
timeline = []


class _Current(threading.local):
    stream = None


_current = _Current()


class PinnedMemory(bytearray):
    pass


class Stream:
    def __init__(self, non_blocking=False):
        self._uploads, self._downloads = [], []

    def __enter__(self):
        self._outer, _current.stream = _current.stream, self

    def __exit__(self, *_):
        _current.stream = self._outer

    def synchronize(self):
        timeline.append(("wait", self))
        while self._uploads:
            buffer, content = self._uploads.pop()
            assert buffer.tobytes() == content, "a buffer changed during its upload"
        while self._downloads:
            buffer, values = self._downloads.pop(0)
            buffer[...] = values


def record(action):
    if _current.stream:
        timeline.append((action, _current.stream))


def upload(buffer, array):
    _start("upload", buffer, array)._uploads.append((buffer, buffer.tobytes()))
    array[...] = buffer


def download(array, buffer):
    _start("download", buffer, array)._downloads.append((buffer, array.copy()))
    buffer.view(np.uint8)[:] = 0xA5


def _start(action, buffer, array):
    assert (buffer.dtype, buffer.shape) == (array.dtype, array.shape)
    while isinstance(buffer, np.ndarray):
        buffer = buffer.base
    assert isinstance(getattr(buffer, "obj", buffer), PinnedMemory), "this copy would block"
    record(action)
    return _current.stream
