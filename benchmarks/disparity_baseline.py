"""The disparity filter in NumPy or CuPy, apart from `baselines` so as not to import SciPy."""

import numpy as np


def node_tables(source, target, weight, xp=np):
    n = int(max(source.max(), target.max())) + 1
    strength = xp.bincount(source, weight, n) + xp.bincount(target, weight, n)
    degree = xp.bincount(source, minlength=n) + xp.bincount(target, minlength=n)
    return strength, degree


def disparity(source, target, weight, xp=np):
    strength, degree = node_tables(source, target, weight, xp)
    rivals = degree - 1.0

    def at(end):
        p = strength.take(end)
        xp.divide(weight, p, out=p)
        xp.subtract(1.0, p, out=p)
        return xp.power(p, rivals.take(end), out=p)

    p = at(source)
    return xp.minimum(p, at(target), out=p)
