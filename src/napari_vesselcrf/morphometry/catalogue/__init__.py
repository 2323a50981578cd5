"""Every measure of a photograph. Tables, reports, the panel and the manual are made from this."""

from dataclasses import replace

from napari_vesselcrf.morphometry.catalogue import calibres, photograph, structure
from napari_vesselcrf.morphometry.catalogue.measure import Measure, Value

__all__ = ["MEASURES", "Measure", "Value"]

_GROUPS = {
    "Calibre": calibres.STANDARD,
    "Temporal calibre": calibres.TEMPORAL,
    "Zone C calibre": calibres.ACROSS_ZONE_C,
    "Tortuosity": structure.TORTUOSITY,
    "Density": structure.DENSITY,
    "Branching": structure.BRANCHING,
    "Central reflex": structure.REFLEX,
    "Fovea and arcades": structure.ARCADES,
    "Photograph": photograph.FACTS,
}
MEASURES = tuple(
    replace(measure, group=title) for title, members in _GROUPS.items() for measure in members
)
