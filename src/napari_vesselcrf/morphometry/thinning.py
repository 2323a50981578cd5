"""Thin a mask into paths; after an edit, only around what changed. Lengths are in its pixels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask, Plane, bounding_window, window_around
from napari_vesselcrf.morphometry.bundle import Bundle
from napari_vesselcrf.morphometry.skeleton import trace
from napari_vesselcrf.morphometry.touching import parted

SHORTEST = 6
REACH, REACH_IN_RADII = 24, 4  # how far one pixel can move a path, beside the thickest part


@dataclass(frozen=True, eq=False)
class Thinning:
    """The paths are in an order that depends on nothing but the mask."""

    mask: Mask
    paths: list[Array]  # each (n, 3): row, column, and distance to the background
    thickest: float  # the greatest such distance

    @classmethod
    def of(cls, mask: Mask, artery_score: Plane, before: Self | None = None) -> Self:
        """``before`` only saves time; it must be of the same size, and of the same scores."""
        if before is None:
            return cls._ordered(mask, *_traced(mask, artery_score, (0, 0)))
        rows, columns = bounding_window(mask ^ before.mask)
        reach = REACH + REACH_IN_RADII * before.thickest
        box = np.array([[rows.start, columns.start], [rows.stop, columns.stop]])
        box = box + np.array([[-reach], [reach]])
        kept, moved = _parted_by(box, before.paths)
        # Whatever path now enters the box is made of those that entered it before.
        corners = np.concatenate([box, *(path[:, :2] for path in moved)])
        window = window_around(corners.min(0) - reach, corners.max(0) + reach, mask.shape)
        origin = (window[0].start, window[1].start)
        paths, thickest = _traced(mask[window], artery_score[window], origin)
        return cls._ordered(mask, kept + _parted_by(box, paths)[1], max(thickest, before.thickest))

    @classmethod
    def _ordered(cls, mask: Mask, paths: list[Array], thickest: float) -> Self:
        return cls(mask, sorted(paths, key=lambda path: path[0].tolist(), reverse=True), thickest)

    @property
    def skeleton(self) -> tuple[Bundle, Array]:
        """The paths that are long enough to be segments, and the distance at each pixel."""
        paths = [path for path in self.paths if len(path) >= SHORTEST]
        radii = np.concatenate([np.empty(0), *(path[:, 2] for path in paths)])
        return Bundle.of([path[:, :2] for path in paths]), radii


def _traced(mask: Mask, artery_score: Plane, origin: tuple[int, int]) -> tuple[list[Array], float]:
    paths, radius = trace(parted(mask, artery_score))
    pixels = Bundle.of(paths)
    table = np.column_stack([pixels.points + origin, radius[*pixels.points.astype(int).T]])
    return pixels.split(table), float(radius.max())


def _parted_by(box: Array, paths: list[Array]) -> tuple[list[Array], list[Array]]:
    """Those that stay outside a box of two corners, and those that enter it."""
    pixels = Bundle.of([path[:, :2] for path in paths])
    enters = pixels.sums(((pixels.points >= box[0]) & (pixels.points <= box[1])).all(axis=1)) > 0
    return [paths[i] for i in np.flatnonzero(~enters)], [paths[i] for i in np.flatnonzero(enters)]
