"""Filters without a null model. A module here registers its method when imported."""
