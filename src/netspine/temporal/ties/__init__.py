"""Pairs and triangles that are observed at more steps than their nodes' activities explain."""
