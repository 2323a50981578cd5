"""Segment, inspect and measure retinal vessels in fundus photographs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from napari_vesselcrf.anatomy.calibre.calipers import measure_calibre
    from napari_vesselcrf.case.analysis import analyse
    from napari_vesselcrf.case.file import read_case, write_case
    from napari_vesselcrf.case.measures import measure
    from napari_vesselcrf.core.errors import VesselError
    from napari_vesselcrf.core.parameters import Parameters
    from napari_vesselcrf.export.pages import write_report
    from napari_vesselcrf.export.rows import write_segments
    from napari_vesselcrf.io.images import read_mask, read_photograph, write_mask
    from napari_vesselcrf.pipeline import segment
    from napari_vesselcrf.review.reflex import find_reflex_failures, repair_reflex_failures
    from napari_vesselcrf.study.alignment import align
    from napari_vesselcrf.study.change import compare_visits

# Imported on first use, so that napari's start-up and --help wait for none of them.
_HOMES = {
    "Parameters": "core.parameters",
    "VesselError": "core.errors",
    "measure_calibre": "anatomy.calibre.calipers",
    "read_mask": "io.images",
    "read_photograph": "io.images",
    "segment": "pipeline",
    "analyse": "case.analysis",
    "find_reflex_failures": "review.reflex",
    "repair_reflex_failures": "review.reflex",
    "measure": "case.measures",
    "read_case": "case.file",
    "write_case": "case.file",
    "write_report": "export.pages",
    "write_segments": "export.rows",
    "write_mask": "io.images",
    "align": "study.alignment",
    "compare_visits": "study.change",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
