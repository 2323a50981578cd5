"""The napari panel. The session holds the state; overlays and steps only show it."""
