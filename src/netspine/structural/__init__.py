"""Filters without a null model."""
