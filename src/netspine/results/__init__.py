"""Scores, corrections, selection and backbones."""
