"""How rows with times become steps, presence and observed edge-steps."""
