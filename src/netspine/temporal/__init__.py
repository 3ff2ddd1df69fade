"""Networks that change over time."""

from .consensus import Consensus, consensus
from .core.registry import methods, score
from .core.scores import StepTable, TemporalScores
from .descriptive.observation_fraction import observation_fraction
from .descriptive.persistence import persistence
from .descriptive.stability import stability
from .descriptive.trend import trend
from .hmm import hmm
from .kalman import kalman
from .load import network, read
from .plots import plot_edges, plot_posteriors, plot_significance
from .recast import recast
from .rows import Events, Spans
from .snapshots import Snapshots
from .step_backbones import StepBackbones, step_backbones
from .streamed import extract
from .ties.pairs import significant_ties
from .ties.triangles import Triangles, significant_triangles

__all__ = [
    "Consensus",
    "Events",
    "Snapshots",
    "Spans",
    "StepBackbones",
    "StepTable",
    "TemporalScores",
    "Triangles",
    "consensus",
    "extract",
    "hmm",
    "kalman",
    "methods",
    "network",
    "observation_fraction",
    "persistence",
    "plot_edges",
    "plot_posteriors",
    "plot_significance",
    "read",
    "recast",
    "score",
    "significant_ties",
    "significant_triangles",
    "stability",
    "step_backbones",
    "trend",
]
