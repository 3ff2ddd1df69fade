"""Scores that describe an edge's history, without a model."""
