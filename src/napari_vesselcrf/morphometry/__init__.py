"""The vessel graph, and the clinical measures taken from it."""
