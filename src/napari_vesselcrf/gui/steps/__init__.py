"""The five steps of the panel, from top to bottom."""
