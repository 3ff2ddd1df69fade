"""Filters that test each edge against a null model."""
