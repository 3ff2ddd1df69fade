"""Filters that test each edge against a null model. A module here registers its method when imported."""
