"""The triangle test of the significant-tie filter."""

import math
import os
from typing import Any

from ...backend import Array
from ...errors import InputError
from ...graph.export import Tabular
from ...graph.report import counted
from ...io import writers
from ...io.arrow import take
from ...io.graphs import Graph
from ...io.table import Column
from ...results.corrections import chosen_correction, significant
from ...results.cut import Cut
from ...results.describe import Described, cut_in_brief, kept_edges, scoring_passages
from ...results.provenance import Passage, Selection
from ..core.scores import TemporalScores
from .listing import simultaneous_triangles
from .model import ActivityModel
from .pairs import significant_ties


class Triangles(Described, Tabular):
    """Rows of three nodes, ``n_obs``, ``expected``, ``pvalue`` and ``log_pvalue``, best first.

    Attributes
    ----------
    ties : TemporalScores
        The scores of the pairs, with the model.
    selection : Selection
    """

    def __init__(self, ties: TemporalScores, model: ActivityModel, selection: Selection) -> None:
        device, xp = ties._device, ties._device.xp
        self.ties, self.selection, self.directed, self.report = ties, selection, False, ties.report
        self._device, self._labels = device, ties._labels
        nodes, n_obs = simultaneous_triangles(ties.snapshots)
        # Multiplied in order of size, equal activities give equal bits.
        a = xp.sort(xp.stack([model.activity[node] for node in nodes]), axis=0)
        chance = (a[0] * a[1] * a[2]) ** 2
        log_p = model.log_tail(device, n_obs, chance)
        mask = significant(device, log_p, selection.value, selection.correction, selection.m or 0)
        *nodes, n_obs, chance, log_p = device.compress(mask, *nodes, n_obs, chance, log_p)
        ranks = [self._labels.ranks(device, node).astype(log_p.dtype) for node in nodes[::-1]]
        order = xp.lexsort(xp.stack([*ranks, log_p]))
        self._nodes, self._n_seen = [node[order] for node in nodes], len(mask)
        self._values: dict[str, Array] = {
            "n_obs": n_obs[order],
            "expected": model.n_steps * chance[order],
            "pvalue": xp.exp(log_p[order]),
            "log_pvalue": log_p[order],
        }

    def __len__(self) -> int:
        return len(self._nodes[0])

    def summary(self) -> str:
        how = f"Triangles by the {self.ties.scoring} at {cut_in_brief(self.selection)}."
        return "\n".join([self.ties.snapshots.summary(), how, f"Kept {self._outcome()}."])

    def _history(self) -> list[Passage]:
        scoring = self.ties.scoring
        kept, citation = kept_edges(scoring, self.selection, "triangles")
        tested = (
            "Each triangle was tested by its number of steps with all three edges, against a "
            f"binomial law with the product of their chances. We kept {kept}: {self._outcome()}."
        )
        fitted = scoring_passages(self.ties.network, scoring, None, [])
        return [*fitted, Passage(tested, citation)]

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the table as .csv or .tsv (perhaps .gz or .zst), .parquet or .arrow."""
        writers.write(self, path, self.report.files)

    def _outcome(self) -> str:
        return f"{len(self):,} of the {counted(self._n_seen, 'triangle')} that closed within a step"

    def _to_graph(self) -> Graph:
        raise InputError("graph files hold no triangles. Write a table, such as .csv or .parquet")

    def _table(self, *, plain: bool = False) -> dict[str, Column]:
        labels = self._plain_labels() if plain else self._labels.values
        with self._device.active():
            nodes = {f"node_{k}": take(labels, node) for k, node in enumerate(self._nodes, 1)}
        return nodes | self._values


def significant_triangles(
    data: Any, alpha: float = 0.05, *, correction: str | None = "auto", **options: Any
) -> Triangles:
    """Find the trios that are all in touch at more steps than their activities explain.

    For a triangle whose three edges are observed together at m of the T steps, ``p = P(X >= m)``
    with X ~ Binomial(T, (a_i a_j a_k)²), and the activities of `significant_ties` [1]_. Strong
    ties alone can make a triangle significant: the null knows only the nodes.

    Parameters
    ----------
    data, **options
        As for `network`; or the result of `significant_ties`, whose fit is then used.
    alpha, correction
        As for `Scores.keep`. "auto" is "bh", over all trios of nodes that have an edge.
        ``alpha=1`` lists every triangle that closes within a step.

    References
    ----------
    .. [1] Kobayashi, Takaguchi and Barrat, Nat. Commun. 10, 220 (2019).

    Examples
    --------
    >>> rows = [(t, *pair) for t in range(5) for pair in ("ab", "bc", "ac")]
    >>> rows += [(9, "a", "d"), (20, "b", "d")]
    >>> significant_triangles(rows, time=0, freq=1).to_pandas().iloc[:, :4]
      node_1 node_2 node_3  n_obs
    0      a      b      c      5
    """
    cut = Cut.of(alpha=alpha, correction=correction)
    ties = data if isinstance(data, TemporalScores) else significant_ties(data, **options)
    if not isinstance(ties.model, ActivityModel) or (ties is data and options):
        raise InputError("give either the scores of significant_ties alone, or a temporal network")
    correction = chosen_correction(correction, ties.scoring.traits)
    m = None if correction == "none" else math.comb(ties.model.n_active, 3)
    with ties._device.active():
        return Triangles(ties, ties.model, Selection(*cut.for_method(ties.scoring), correction, m))
