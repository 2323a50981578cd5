"""Segment, inspect and measure retinal vessels in fundus photographs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from napari_vesselcrf.anatomy.calipers import measure_calibre
    from napari_vesselcrf.errors import VesselError
    from napari_vesselcrf.io.images import read_mask, read_photograph, write_mask
    from napari_vesselcrf.parameters import Parameters
    from napari_vesselcrf.pipeline import segment

# Imported on first use, so that napari's start-up and --help wait for none of them.
_HOMES = {
    "Parameters": "parameters",
    "VesselError": "errors",
    "measure_calibre": "anatomy.calipers",
    "read_mask": "io.images",
    "read_photograph": "io.images",
    "segment": "pipeline",
    "write_mask": "io.images",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
