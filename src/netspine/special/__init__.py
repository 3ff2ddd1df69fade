"""Logarithms of tail probabilities, as scalar functions that kernels call."""
