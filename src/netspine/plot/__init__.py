"""Figures from plain columns. They need the plot extra."""
