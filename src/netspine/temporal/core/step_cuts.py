"""The same cut of a static method's values at every step."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np

from ...backend import Array
from ...results.corrections import chosen_correction, log_level
from ...results.cut import Cut
from ...results.describe import ENDS, kept_edges
from ...results.provenance import Passage, Selection
from ...results.ranking import label_order
from ..data.presence import by_rule
from ..snapshots import Snapshots
from .stacking import StepTest, step_values
from .step_ranks import best_by_step, count_by_step, significant_by_step

__all__ = [
    "StepAlpha", "StepCorrection", "StepCut", "StepDelta", "StepFraction", "StepThreshold",
    "StepTop", "kept_observations", "significant_by_step",
]  # fmt: skip

StepAlpha: TypeAlias = Annotated[
    float | None, "At each step, keep p-values of at most this; by default 0.05."
]
StepCorrection: TypeAlias = Annotated[
    Literal["auto", "none", "bonferroni", "sidak", "holm", "hochberg", "bh", "by"],
    "The correction for multiple tests within each step.",
]
StepTop: TypeAlias = Annotated[int | None, "At each step, keep this many of the best edges."]
StepFraction: TypeAlias = Annotated[float | None, "At each step, keep this share of the edges."]
StepThreshold: TypeAlias = Annotated[
    float | None, "At each step, keep scores of at least this, or p-values of at most this."
]
StepDelta: TypeAlias = Annotated[
    float | None, "At each step, keep scores above this many standard deviations."
]


@dataclass(frozen=True)
class StepCut:
    """The arguments of `Scores.keep`, for every step."""

    cut: Cut
    correction: str | None

    @classmethod
    def of(
        cls,
        *,
        step_alpha: float | None = None,
        step_correction: str | None = "auto",
        step_top: int | None = None,
        step_fraction: float | None = None,
        step_threshold: float | None = None,
        step_delta: float | None = None,
    ) -> "StepCut":
        """Check what can be checked without knowing the method."""
        cut = Cut.of(
            prefix="step_", correction=step_correction, alpha=step_alpha, top=step_top,
            fraction=step_fraction, threshold=step_threshold, delta=step_delta,
        )  # fmt: skip
        return cls(cut, step_correction)

    def selection(self, test: StepTest) -> Selection:
        """The cut, with the defaults of `test` filled in. Its `m` differs by step, so is None."""
        rule, value = self.cut.for_method(test.scoring)
        correction = chosen_correction(
            self.correction if rule == "alpha" else None, test.scoring.traits
        )
        ends = test.scoring.options.get("ends")
        if ends == "auto":
            ends = "min" if correction == "none" else "bonferroni"
        return Selection(rule, value, correction, ends=None if ends is None else str(ends))

    def sentence(self, test: StepTest) -> Passage:
        """How each step was cut, for a methods paragraph."""
        selection = self.selection(test)
        kept, citation = kept_edges(test.scoring, selection)
        if selection.correction != "none":
            over_pairs = test.scoring.traits.family == "pairs"
            kept += f" for that step's {'pairs of active nodes' if over_pairs else 'edges'}"
        return Passage(f"At each step we kept {kept}.", citation)

    def passages(self, test: StepTest) -> tuple[Passage, ...]:
        """How each step was scored, and then the `sentence`."""
        scoring, ends = test.scoring, self.selection(test).ends
        cited = " [{}]" if scoring.citation else ""
        scored = Passage(
            f"We scored each step on its own with the {scoring}{cited}.", scoring.citation
        )
        at_ends = [Passage(ENDS[ends])] if ends else []
        return scored, Passage(scoring.traits.null), *at_ends, self.sentence(test)


def kept_observations(snapshots: Snapshots, test: StepTest, cut: StepCut) -> Array:
    """The mask of the observations that ``score(snapshots.at(t), ...).keep(...)`` would keep."""
    device, selection, scoring = snapshots._device, cut.selection(test), test.scoring
    rule, value, correction = selection.rule, selection.value, selection.correction
    if not snapshots.n_observations:
        return device.xp.zeros(0, dtype=np.bool_)
    over_pairs = correction != "none" and scoring.traits.family == "pairs"
    m = _count_pairs(snapshots) if over_pairs else None
    if selection.ends:
        options = {**scoring.options, "ends": selection.ends}
        test = test._replace(scoring=replace(scoring, options=options))
    values = step_values(snapshots, test)
    if rule == "alpha":
        log_p, step = values["log_pvalue"], snapshots.step
        return significant_by_step(device, log_p, step, snapshots.n_steps, value, correction, m)
    if rule == "delta":
        return values["score"] > value * values["sdev"]
    if rule in values:
        return values[rule] >= value
    if rule != "threshold":
        return _best(snapshots, values, cut.cut)
    if "log_pvalue" in values:
        return values["log_pvalue"] <= log_level(value)
    return values["score"] >= value


def _best(snapshots: Snapshots, values: dict[str, Array], cut: Cut) -> Array:
    device, xp = snapshots._device, snapshots._device.xp

    def by_labels(items: Array) -> Array:
        return label_order(snapshots.union, xp.searchsorted(snapshots.offsets, items, "right") - 1)

    counts = cut.counts(xp, count_by_step(device, snapshots.step, snapshots.n_steps))
    return best_by_step(
        device,
        _take_cost(xp, values),
        snapshots.step,
        counts,
        lambda items: -snapshots.weight[items],
        by_labels,
    )


def _take_cost(xp: Any, values: dict[str, Array]) -> Array:
    """What ranks the observations, least first. It empties `values`, to free their memory."""
    cost = values["log_pvalue"] if "log_pvalue" in values else -values["score"]
    values.clear()
    cost[xp.isnan(cost)] = math.inf
    return cost


def _count_pairs(snapshots: Snapshots) -> Array:
    """At each step, the number of pairs of nodes that have an edge, ordered if directed."""
    device, n_steps = snapshots._device, snapshots.n_steps
    nobody = device.xp.empty(0, dtype=np.int32)
    active = by_rule(
        "active", snapshots.union, snapshots._parts.seen, (nobody, nobody, None), n_steps
    )
    come, go = (count_by_step(device, step, n_steps + 1) for step in (active.begin, active.end))
    n = device.xp.cumsum(come - go)[:-1]
    return n * (n - 1) // (1 if snapshots.directed else 2)
