"""Weights as levels: small whole numbers from 0, in the largest unit that loses nothing."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...backend import Array
from ...backend.device import Edges
from ...graph.summary import Summary

#: A float64 holds every half of a whole number below this.
EXACT = 2**52


@dataclass(frozen=True)
class Extent:
    """The smallest and the largest weight, and whether all are whole numbers."""

    lightest: float
    heaviest: float
    whole: bool

    @classmethod
    def of(cls, summary: Summary) -> "Extent":
        weights = (edges.weight for edges in summary.chunks() if len(edges.weight))
        floor = summary.device.xp.floor
        parts = [(w.min().item(), w.max().item(), bool((floor(w) == w).all())) for w in weights]
        lightest, heaviest, whole = zip(*parts or [(0, 0, True)], strict=True)
        return cls(min(lightest), max(heaviest), all(whole))

    @property
    def width(self) -> float:
        return self.heaviest - self.lightest


@dataclass(frozen=True)
class Scale:
    """A weight's level is its distance from `origin`, rounded to whole steps, over `divisor`."""

    origin: float
    step: float
    divisor: int = 1

    def levels(self, edges: Edges) -> Array:
        levels = self.steps(edges.device.xp, edges.weight).astype(np.int64)
        return levels // self.divisor if self.divisor > 1 else levels

    def steps(self, xp: Any, weight: Array) -> Array:
        # A decimal that lies halfway may be a few bits short of it, and must still go up.
        slack = xp.minimum(weight / self.step * 2.0**-50, 1e-6)
        return xp.floor((weight - self.origin) / self.step + slack + 0.5)


def fit_scale(summary: Summary, extent: Extent, step: float) -> tuple[Scale, int]:
    """The scale whose divisor is the greatest that all levels have, and its highest level."""
    scale = Scale(extent.lightest, step)
    divisor = highest = int(scale.steps(np, extent.heaviest))
    for edges in summary.chunks():
        if divisor > 1 and len(edges.weight):
            levels = scale.levels(edges)
            while divisor > 1 and (remainder := int((levels % divisor).max())):
                divisor = math.gcd(divisor, remainder)
    divisor = max(divisor, 1)
    return replace(scale, divisor=divisor), highest // divisor
