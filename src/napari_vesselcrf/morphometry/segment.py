"""A stretch of vessel between two junctions."""

from dataclasses import dataclass
from functools import cached_property

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.tortuosity import Tortuosity, tortuosity


@dataclass(frozen=True, eq=False)
class Segment:
    """Coordinates and lengths are in pixels of the photograph."""

    points: Array  # evenly spaced along the smoothed centreline
    length: float
    mask_width: float
    artery_scores: Array  # the class model's log-odds at each point
    disc_diameter: float
    calibre: float | None = None  # from the photograph, without its blur

    @cached_property
    def tortuosity(self) -> Tortuosity | None:
        """None for a segment that is too short, or closed."""
        return tortuosity(self.points, self.disc_diameter)
