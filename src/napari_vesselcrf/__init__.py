"""Segment, inspect and measure retinal vessels in fundus photographs."""

import lazy_loader

# The names in __init__.pyi load on first use, so napari's start-up and --help wait for none.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
