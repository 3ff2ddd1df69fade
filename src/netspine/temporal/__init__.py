"""Networks that change over time."""

from .load import network, read
from .rows import Events, Spans
from .snapshots import Snapshots

__all__ = [
    "Events",
    "Snapshots",
    "Spans",
    "network",
    "read",
]
