import math

import mpmath as mp
import numpy as np
import pytest

from netspine.backend.dialect import first, kernel, stride
from netspine.special.beta import beta_log_sf
from netspine.special.beta_binomial import beta_binomial_log_sf, unit_beta_binomial_log_sf
from netspine.special.binomial import binomial_log_sf, log_choose_table, rare_binomial_log_sf
from netspine.special.vector_log import log1p_ratio, log_ratio

from . import naive
from .support import assert_log_close, reference


@kernel
def _tails(start, stop, law, x, out):
    for i in range(first(start), stop, stride()):
        if law == 0:
            out[i] = binomial_log_sf(x[i, 0], x[i, 1], x[i, 1], x[i, 2], 1.0)
        elif law == 1:
            out[i] = beta_binomial_log_sf(x[i, 0], x[i, 1], x[i, 2], x[i, 3])
        elif law == 2:
            out[i] = beta_log_sf(x[i, 0], x[i, 1], x[i, 2], x[i, 3])
        elif law == 3:
            out[i] = unit_beta_binomial_log_sf(x[i, 0], x[i, 1], x[i, 2])
        elif law == 4:
            out[i] = rare_binomial_log_sf(x[i, 0], x[i, 1], x[i, 2], x[i, 3])
        elif law == 5:
            out[i] = log_ratio(x[i, 0], x[i, 1], x[i, 0] - x[i, 1])
        else:
            out[i] = log1p_ratio(x[i, 0], x[i, 1])


LAWS = ["binomial", "betabinomial", "beta", "unit", "rare", "log", "log1p"]


@pytest.fixture
def tail(backend):
    def evaluate(law, *columns):
        x = backend.put(np.column_stack(columns).astype(np.float64))
        out = backend.xp.empty(len(x), dtype=np.float64)
        backend.run(_tails, len(x), LAWS.index(law), x, out)
        return backend.get(out)

    return evaluate


@pytest.mark.parametrize(
    ("law", "shape", "tolerance"),
    [("binomial", ["p"], 1e-12), ("betabinomial", ["alpha", "beta"], 1e-9)],
)
def test_reference_points(tail, law, shape, tolerance):
    points = reference("tails").query("family == @law")
    actual = tail(law, *(points[name] for name in ["w", "n", *shape]))
    assert_log_close(actual, points.log_sf, tolerance)


def test_beta_binomial_at_random_points(tail):
    rng = np.random.default_rng(1)
    n = np.ceil(10 ** rng.uniform(0, 2.7, 400)).astype(int)
    w = np.maximum(1, np.ceil(n * rng.random(400) ** 3)).astype(int)
    alpha = 10 ** rng.uniform(-6, 12, 400) ** rng.integers(2, size=400) * rng.random(400).clip(0.9)
    alpha[::2] = 10 ** rng.uniform(-2, 2, 200)
    beta = alpha * np.ceil(10 ** rng.uniform(-0.5, 4, 400))
    expected = list(map(naive.beta_binomial_log_sf, w.tolist(), n.tolist(), alpha, beta))
    assert_log_close(tail("betabinomial", w, n, alpha, beta), expected)


def test_beta_at_random_points(tail):
    rng = np.random.default_rng(2)
    alpha = 10 ** rng.uniform(-6, 2.5, 500)
    beta = alpha * np.ceil(10 ** rng.uniform(-0.5, 2, 500))
    x = np.where(rng.random(500) < 0.5, rng.random(500), 10 ** rng.uniform(-12, 0, 500))
    x[::5] = (alpha / (alpha + beta))[::5]
    x[1::7] = 1 - x[1::7]
    expected = [
        mp.log(mp.betainc(b, a, 0, 1 - mp.mpf(p), regularized=True))
        for p, a, b in zip(x, alpha, beta, strict=True)
    ]
    assert_log_close(tail("beta", x, 1 - x, alpha, beta), expected, 1e-11)


def test_beta_at_a_hub_with_a_tiny_shape(tail):
    x, alpha, beta = np.array([1e-9, 1e-6, 3e-5]), 1e-6, 5e5
    expected = [mp.log(mp.betainc(alpha, beta, p, 1, regularized=True)) for p in x]
    assert_log_close(tail("beta", x, 1 - x, [alpha] * 3, [beta] * 3), expected, 1e-11)


def test_closed_form_at_unit_reinforcement(tail):
    rng = np.random.default_rng(3)
    n = np.ceil(10 ** rng.uniform(0, 15, 1000))
    w = np.where(rng.random(1000) < 0.1, n, np.ceil(n ** rng.random(1000)))
    beta = np.floor(10 ** rng.uniform(-0.3, 9, 1000))
    expected = [
        mp.log(mp.binomial(s - x + b, b) / mp.binomial(s + b, b))
        for x, s, b in (map(int, point) for point in zip(w, n, beta, strict=True))
    ]
    assert_log_close(tail("unit", w, n, beta), expected, 1e-13)


def test_quick_binomial_is_accurate_or_declines(tail):
    rng = np.random.default_rng(4)
    w, n, p, log_choose = [], [], [], []
    for trials in (20, 3000, 10**6, 10**12):
        table = log_choose_table(trials, trials)
        drawn = np.ceil((len(table) - 1) ** rng.random(150)).astype(int)
        w += drawn.tolist()
        n += [trials] * 150
        p += np.minimum(drawn / trials * 10 ** rng.uniform(-5, 0.5, 150), 0.99).tolist()
        log_choose += table[drawn].tolist()
    actual = tail("rare", w, n, p, log_choose)
    answered = ~np.isnan(actual)
    assert 200 < answered.sum() < 590
    expected = [naive.binomial_log_sf(w[i], n[i], p[i]) for i in np.flatnonzero(answered)]
    assert_log_close(actual[answered], expected, 1e-12)


def test_vector_logarithms(tail):
    rng = np.random.default_rng(5)
    b = 10 ** rng.uniform(-300, 300, 3000)
    a = np.concatenate([b[:1000][::-1], b[1000:] * rng.uniform(0.3, 3, 2000)])
    expected = [float(mp.log(mp.mpf(x) / y)) for x, y in zip(a, b, strict=True)]
    np.testing.assert_allclose(tail("log", a, b), expected, rtol=1e-14)
    x = np.append(10 ** rng.uniform(-30, 30, 3000), 0.0)
    np.testing.assert_allclose(tail("log1p", x, np.full(3001, 4.0)), np.log1p(x / 4), rtol=1e-14)


@pytest.mark.parametrize("law", ["binomial", "betabinomial", "beta"])
def test_nan_ends_every_loop(tail, law):
    assert np.isnan(tail(law, [math.nan], [50.0], [0.3], [40.0])).all()
