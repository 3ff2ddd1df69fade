"""Networks that change over time."""

from .core.registry import methods, score
from .core.scores import StepTable, TemporalScores
from .load import network, read
from .rows import Events, Spans
from .snapshots import Snapshots

__all__ = [
    "Events",
    "Snapshots",
    "Spans",
    "StepTable",
    "TemporalScores",
    "methods",
    "network",
    "read",
    "score",
]
