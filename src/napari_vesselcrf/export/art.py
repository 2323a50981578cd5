"""Lines and labels over a photograph, for the panel and the report to draw at their own size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.core.arrays import Array

# In screen pixels.
TAG_HEIGHT, LETTER_WIDTH, TAG_GAP = 18, 7.5, 6
LONGEST_TAG = 28  # letters
_TURNS = np.radians([0, 40, -40, 80, -80, 125, -125, 180])  # tried in this order


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through (n, 2) points, with a dark rim so that it shows on any ground."""

    points: Array
    colour: str
    faint: bool = False  # a guide, which has no rim and must not draw the eye


@dataclass(frozen=True, eq=False)
class Tag:
    """A label beside ``point``, on the side that ``away`` points to if there is room."""

    point: Array
    text: str
    colour: str = "white"
    away: Array | tuple[float, float] = (-1.0, 0.0)

    @property
    def shown(self) -> str:
        """The text, cut if it would hide much of the photograph."""
        return self.text if len(self.text) <= LONGEST_TAG else self.text[: LONGEST_TAG - 1] + "…"

    @property
    def size(self) -> Array:
        """Height and width, in screen pixels."""
        return np.array([TAG_HEIGHT, LETTER_WIDTH * len(self.shown) + TAG_HEIGHT / 2])


@dataclass(frozen=True, eq=False)
class Art:
    """Later strokes lie over earlier ones. ``handles`` are the points that can be dragged."""

    strokes: Sequence[Stroke] = ()
    tags: Sequence[Tag] = ()
    handles: Sequence[Array] = ()

    def __add__(self, other: "Art") -> "Art":
        return Art(
            (*self.strokes, *other.strokes),
            (*self.tags, *other.tags),
            (*self.handles, *other.handles),
        )


def placed(tags: Sequence[Tag], pixel: float) -> Iterator[tuple[Tag, Array]]:
    """Each tag with its centre, clear of the others, when a screen pixel is ``pixel`` long."""
    centres = np.array([tag.point for tag in tags]).reshape(-1, 2) / pixel
    halves = np.zeros_like(centres)  # until it is placed, a tag keeps only its own point clear
    for index, tag in enumerate(tags):
        turns, half = np.arctan2(*tag.away) + _TURNS, tag.size / 2
        ways = np.column_stack([np.sin(turns), np.cos(turns)])
        touching = (half / np.maximum(np.abs(ways), 1e-9)).min(axis=1, keepdims=True)
        gaps = TAG_GAP + TAG_HEIGHT * np.arange(3)[:, None, None]
        places = (centres[index] + ways * (touching + gaps)).reshape(-1, 2)
        overlaps = (half + halves + 1 - np.abs(places[:, None] - centres)).clip(0).prod(axis=2)
        centres[index], halves[index] = places[overlaps.sum(axis=1).argmin()], half
        yield tag, centres[index] * pixel
