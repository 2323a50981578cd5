"""Layers that show the case, and that turn what is drawn on them into edits."""
