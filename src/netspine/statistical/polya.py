"""The Pólya urn filter."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from ..backend import Array
from ..backend.device import Formula
from ..backend.dialect import first, inlined, kernel, scalar, stride
from ..backend.sums import COUNT, SUM, degree, others, strength
from ..engine.driver import method
from ..engine.model import EndModel, Ends, Model
from ..errors import InputError
from ..graph.summary import Summary
from ..results.provenance import Traits
from ..special.beta import beta_log_sf
from ..special.beta_binomial import (
    beta_binomial_head,
    beta_binomial_log_sf,
    beta_binomial_zero,
    unit_beta_binomial_log_sf,
)
from ..special.binomial import binomial_log_sf
from ..special.stirling import log_one_minus_exp
from ._polya_fit import HIGHEST_A, LOWEST_A, most_likely_a

#: The range of `a` in which the tails keep their accuracy; 0 is also allowed for counts.
SMALLEST_A, LARGEST_A = 1e-12, 1e6
#: The column of the table that holds P(X = 0).
_ZERO = 2
#: Stands for 1/a at a = 0. The ratios of the law's terms are then binomial to the last bit.
_UNREINFORCED = 2.0**300
#: Shares below this are scaled up before the beta tail sees them.
_TINY = 1e-200


@method(
    title="Pólya urn filter",
    citation="R. Marcaccioli, G. Livan, A Pólya urn approach to information filtering in complex "
    "networks, Nat. Commun. 10, 745 (2019).",
    traits=Traits(
        "counts",
        "pvalue",
        "Its null model deals each node's strength to its edges one unit at a time, from an urn "
        "that favours earlier draws by a.",
        family="edges",
    ),
    forms={
        "continuous": Traits(
            "positive",
            "pvalue",
            "Its null model draws the shares of each node's strength from a symmetric Dirichlet "
            "law of parameter 1/a.",
            family="edges",
        )
    },
    stacks=lambda options: options["a"] != "ml",
    end_bytes=32,
)
def polya(
    summary: Summary,
    *,
    a: Annotated[
        float | Literal["ml"],
        "The urn's reinforcement; a larger value keeps fewer edges, and ml fits it to the weights.",
    ] = 1.0,
    form: Annotated[Literal["exact", "continuous"], "The form of the null model."] = "exact",
    ends: Ends = "auto",
) -> Model:
    """Test an edge's weight against an urn in which weight attracts weight.

    At an end of strength s and degree k, ``p = P(X >= w)`` for X ~ BetaBinomial(s, 1/a, (k-1)/a)
    [1]_. An end of degree 1 has p = 1. The tail is exact: the paper's approximation is never used.

    Parameters
    ----------
    data, **options
        As for `network`.
    a : float or "ml"
        The reinforcement, from 1e-12 to 1e6. The exact form also takes 0, the binomial limit.
        "ml" takes the value from 1e-12 to 1e4 that makes the weights most likely, or in the exact
        form 0 if that is as good. ``scores.model.a`` holds it.
    form : {"exact", "continuous"}
        "exact" needs counts. "continuous" is its limit for large strengths, takes any positive
        weights in any unit, and equals `disparity` at a = 1.
    ends : str
        As for `disparity`.

    References
    ----------
    .. [1] Marcaccioli and Livan, Nat. Commun. 10, 745 (2019).

    Examples
    --------
    >>> polya([("a", "b", 3), ("a", "c", 1)]).pvalue.round(4).tolist()
    [0.4, 0.8]
    """
    findings: tuple[str, ...] = ()
    if a == "ml":
        a = most_likely_a(summary, continuous=form == "continuous")
        limit = ", the limit of the search" * (a in (LOWEST_A, HIGHEST_A))
        if a == LOWEST_A and form == "exact" and a * summary.total_weight < 1e-3:
            a = 0.0  # so few draws cannot tell the two apart
        findings = (f"Maximum likelihood gave a = {a:.6g}{limit}.",)
    if not (SMALLEST_A <= a <= LARGEST_A or (a == 0 and form == "exact")):
        zero = "0 or " if form == "exact" else ""
        raise InputError(f"a must be {zero}between {SMALLEST_A:g} and {LARGEST_A:g}; got {a}")
    alpha = 1.0 / float(a) if a else _UNREINFORCED
    table = summary.ends
    if form == "continuous":
        formula = Formula(exact=_continuous)
    elif a == 1:
        formula = Formula(fast=_unit)
    else:
        formula = Formula(exact=_general)
        table = summary.device.xp.empty((summary.n_ends, 3), dtype=np.float64)
        summary.device.run(_tabulate, summary.n_ends, summary.ends, alpha, table)
    return UrnModel(formula, table, ends, (alpha,), float(a), findings)


@dataclass(frozen=True, eq=False, repr=False)
class UrnModel(EndModel):
    """The urn, with the reinforcement `a` that was given or fitted."""

    a: float = 1.0
    findings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Pólya urn: a={self.a:g}>"


@inlined
def _unit(weight: float, table: Array, i: int, constants: Array) -> float:
    return unit_beta_binomial_log_sf(weight, strength(table, i), degree(table, i) - 1.0)


@kernel
def _tabulate(start: int, stop: int, ends: Array, alpha: float, table: Array) -> None:
    for i in range(first(start), stop, stride()):
        s = strength(ends, i)
        k = degree(ends, i)
        table[i, SUM] = s
        table[i, COUNT] = k
        if k <= 1.0:
            table[i, _ZERO] = 0.0
        elif alpha == _UNREINFORCED:
            table[i, _ZERO] = math.exp(s * math.log1p(-1.0 / k))
        else:
            table[i, _ZERO] = beta_binomial_zero(s, alpha, (k - 1.0) * alpha)


@inlined
def _general(weight: float, table: Array, i: int, constants: Array) -> float:
    s = table[i, SUM]
    alpha = constants[0]
    beta = (table[i, COUNT] - 1.0) * alpha
    if beta == 0.0:
        return 0.0
    if weight <= 48.0 and table[i, _ZERO] > 1e-12:
        # Most edges are light and unremarkable, and then the complement loses too little to matter.
        tail = 1.0 - beta_binomial_head(weight, s, alpha, beta, table[i, _ZERO])
        if tail > 2e-3:
            return math.log(tail)
    if alpha == _UNREINFORCED:
        return binomial_log_sf(weight, s, s, 1.0, table[i, COUNT])
    return beta_binomial_log_sf(weight, s, alpha, beta)


@scalar
def _continuous(weight: float, table: Array, i: int, constants: Array) -> float:
    alpha = constants[0]
    beta = (degree(table, i) - 1.0) * alpha
    if beta == 0.0:
        return 0.0
    s = strength(table, i)
    rest = others(weight, table, i)
    # Next to 0 and 1 the law is a power, which carries it beyond the range of a ratio of floats.
    if rest / s < _TINY:
        beyond = math.log(rest) - math.log(s) - math.log(_TINY)
        return beta_log_sf(1.0, _TINY, alpha, beta) + beta * beyond
    if weight / s < _TINY:
        beyond = math.log(weight) - math.log(s) - math.log(_TINY)
        return log_one_minus_exp(beta_log_sf(1.0, _TINY, beta, alpha) + alpha * beyond)
    return beta_log_sf(weight / s, rest / s, alpha, beta)
