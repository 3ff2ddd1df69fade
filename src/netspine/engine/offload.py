"""Scoring host edges through a GPU, which need hold only the model and two chunks."""

import threading
from dataclasses import fields, is_dataclass, replace
from typing import Any

from ..backend import Array, Device, is_array
from ..backend.choice import choose_for_chunks, may_fall_back
from ..backend.cpu import CPU
from ..backend.device import Edges, GpuMemoryError
from .model import Model

#: Edges in a chunk. The first hides the cost of launching; below the second, halving is no help.
LARGEST_CHUNK, SMALLEST_CHUNK = 1 << 22, 1 << 10


class Offload:
    """A model that was fitted on the CPU, and scores host edges on the best device for them.

    Threads may share it. A pickled copy has no device state, and picks its own device.

    Parameters
    ----------
    model
        Of a method that can score any chunk of edges.
    device_name : {"auto", "cpu", "cuda", "cuda:N"} or None
        As for `network`. Only "auto" turns to the CPU if the GPU cannot hold the model.
    rows : int, optional
        The number of edges in the whole job, from which "auto" judges whether a GPU pays. Without
        it, each call is judged by its own edges.
    """

    def __init__(self, model: Model, device_name: str | None, rows: int | None = None) -> None:
        self.model, self._name, self._rows = model, device_name, rows
        self._lock = threading.Lock()
        self._placed: tuple[Device, Model] | None = None
        self._chunk = LARGEST_CHUNK

    def __reduce__(self) -> tuple[Any, ...]:
        return Offload, (self.model, self._name, self._rows)

    @property
    def device(self) -> str:
        """The name of the device that holds the model."""
        return (self._placed[0] if self._placed else CPU).name

    def score(self, edges: Edges) -> dict[str, Array]:
        """The model's columns for host `edges`, in NumPy."""
        device = choose_for_chunks(self._name, self._rows or len(edges.weight))
        if device is not CPU and len(edges.weight):
            with self._lock:  # one call keeps a GPU busy, and a second would compete for memory
                if (columns := self._score_through(device, edges)) is not None:
                    return columns
        return self.model.score(edges)

    def _score_through(self, device: Device, edges: Edges) -> dict[str, Array] | None:
        """The columns, or None if not even the smallest chunks fit and the CPU may step in."""
        while self._chunk >= SMALLEST_CHUNK:
            try:
                with device.active():
                    return device.map_chunks(self._model_on(device).score, edges, self._chunk)
            except GpuMemoryError:
                self._chunk = min(self._chunk, len(edges.weight)) // 2 if self._placed else 0
        self._placed = None
        if may_fall_back(self._name):
            return None
        self._chunk = LARGEST_CHUNK
        raise GpuMemoryError(
            f"{device} has no room for the model's tables and a chunk of edges; "
            "choose device='auto' or 'cpu' (--device)"
        )

    def _model_on(self, device: Device) -> Model:
        if self._placed is None or self._placed[0].name != device.name:
            self._placed = device, _moved(self.model, device)
        return self._placed[1]


def _moved(value: Any, device: Device) -> Any:
    """A model, or a part of one, with its arrays on `device`."""
    if is_array(value):
        return device.put(value)
    if is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: _moved(getattr(value, field.name), device) for field in fields(value)}
        return replace(value, **parts)
    return value
