"""The record of a backbone that went to a file."""

from dataclasses import dataclass
from typing import Any

from ..graph.report import Report
from ..results.backbone import backbone_summary, outcome
from ..results.describe import Described, scoring_passages, selection_sentences
from ..results.provenance import Passage, Scoring, Selection
from .summary import Outline


@dataclass(frozen=True, repr=False)
class Extraction(Described):
    """How a streamed backbone was made, and its size. Its edges are in the output.

    Attributes
    ----------
    original
        The network's ``n_edges``, ``total_weight``, and ``n_nodes`` that have an edge.
    n_edges, total_weight
        Those of the backbone.
    scoring : Scoring
    selection : Selection
    """

    original: Outline
    n_edges: int
    _n_linked: int
    total_weight: float
    scoring: Scoring
    selection: Selection
    _smallest_log_p: float | None

    @property
    def n_nodes(self) -> int:
        """As in a `Backbone`, all of the original's."""
        return self.original.n_nodes

    @property
    def report(self) -> Report:
        return self.original.report

    @property
    def directed(self) -> bool:
        return self.original.directed

    @property
    def device(self) -> str:
        return self.original.device

    def summary(self) -> str:
        """A few lines for a person."""
        return backbone_summary(self)

    __repr__ = summary

    def _outcome(self) -> str:
        return outcome(self, self._n_linked)

    def _history(self) -> list[Passage]:
        original: Any = self.original
        scored = scoring_passages(original, self.scoring, self.selection.ends, [])
        return [*scored, selection_sentences(self.scoring, self.selection, self._outcome())]
