"""The null model that marginal likelihood and the noise-corrected filter share."""

import math

import numpy as np

from ..backend import Array, is_array
from ..backend.device import Formula
from ..backend.dialect import index, inlined, scalar
from ..backend.sums import strength
from ..engine.model import PairModel
from ..graph.summary import Summary
from ..special.binomial import binomial_log_sf, log_choose_table, rare_binomial_log_sf

_TRIALS, _MATRIX_SUM, _LARGEST, _LOG_CHOOSE = range(4)


def binomial_null(summary: Summary, trials: float) -> PairModel:
    """A weight is binomial, with mean ``s_i * s_j`` over the sum of the adjacency matrix."""
    if is_array(trials):  # several networks side by side
        columns = [summary.strengths_and_degrees()[0], trials, summary.matrix_sum]
        table = summary.device.xp.stack(columns, axis=1)
        return PairModel({"log_pvalue": Formula(exact=_stacked)}, table, ())
    log_choose = log_choose_table(trials, summary.total_weight)
    constants = np.concatenate([[trials, summary.matrix_sum, len(log_choose) - 1], log_choose])
    return PairModel({"log_pvalue": Formula(_rare, _exact)}, summary.ends, constants)


@inlined
def _rare(weight: float, table: Array, i: int, j: int, constants: Array) -> float:
    n = constants[_TRIALS]
    chance = strength(table, i) * strength(table, j) / (n * constants[_MATRIX_SUM])
    listed = (weight >= 0.0) & (weight <= constants[_LARGEST])
    log_choose = constants[index(_LOG_CHOOSE + np.int32(weight if listed else 0.0))]
    return rare_binomial_log_sf(weight, n, chance, log_choose) + (0.0 if listed else math.nan)


@scalar
def _exact(weight: float, table: Array, i: int, j: int, constants: Array) -> float:
    s_i = strength(table, i)
    s_j = strength(table, j)
    return binomial_log_sf(weight, constants[_TRIALS], s_i, s_j, constants[_MATRIX_SUM])


@scalar
def _stacked(weight: float, table: Array, i: int, j: int, constants: Array) -> float:
    s_i, trials, matrix_sum = table[i, 0], table[i, 1], table[i, 2]
    if s_i * table[j, 0] == 0.0 or weight > trials:
        return -math.inf
    return binomial_log_sf(weight, trials, s_i, table[j, 0], matrix_sum)
