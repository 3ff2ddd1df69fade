"""The null model that marginal likelihood and the noise-corrected filter share."""

import math

import numpy as np

from ..backend import Array
from ..backend.device import Formula
from ..backend.dialect import index, inlined, scalar
from ..backend.sums import strength
from ..engine.model import PairModel
from ..graph.summary import Summary
from ..special.binomial import binomial_log_sf, log_choose_table, rare_binomial_log_sf

_TRIALS, _SCALE, _LARGEST, _LOG_CHOOSE = range(4)


def binomial_null(summary: Summary, trials: float, scale: float) -> PairModel:
    """An edge's weight is Binomial(`trials`, ``s_i * s_j / scale``)."""
    log_choose = log_choose_table(trials, summary.total_weight)
    constants = np.concatenate([[trials, scale, len(log_choose) - 1], log_choose])
    return PairModel({"log_pvalue": Formula(_rare, _exact)}, summary.ends, constants)


@inlined
def _rare(weight: float, table: Array, i: int, j: int, constants: Array) -> float:
    chance = strength(table, i) * strength(table, j) / constants[_SCALE]
    listed = min(weight, constants[_LARGEST])
    log_choose = constants[index(_LOG_CHOOSE + np.int32(listed))]
    log_p = rare_binomial_log_sf(weight, constants[_TRIALS], chance, log_choose)
    return log_p + (0.0 if weight == listed else math.nan)


@scalar
def _exact(weight: float, table: Array, i: int, j: int, constants: Array) -> float:
    chance = strength(table, i) * strength(table, j) / constants[_SCALE]
    return binomial_log_sf(weight, constants[_TRIALS], chance)
