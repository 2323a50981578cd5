"""A mask's area, shared out among its segments."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, continue_outward, scaled_shape
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.morphometry.bundle import Bundle

SIDE = 4  # working pixels: 1/44 DD
FLANKS = (-0.35, 0.35, 0)  # in widths; a wide vessel keeps its edge from a thin one beside it


@dataclass(frozen=True, eq=False)
class Patches:
    """The small squares that hold any vessel. Lengths are in pixels of the photograph."""

    points: Array
    areas: Array  # of vessel
    segments: Array  # the nearest; −1 if there are none

    @classmethod
    def of(cls, cover: Array, frame: Frame, lines: Bundle, widths: Array, area: int) -> Self:
        """From how much of each working pixel is vessel, the segments there, and the total area."""
        coarse = replace(frame, shape=scaled_shape(frame.shape, 1 / SIDE))
        cover = cv2.resize(cover, coarse.shape[::-1], interpolation=cv2.INTER_AREA)
        across, owners = lines.normals() * widths[lines.owners, None], np.full(coarse.shape, -1)
        for flank in FLANKS:
            seeds = (lines.points + flank * across + 0.5) * np.divide(coarse.shape, frame.shape)
            owners[*seeds.astype(int).clip(0, np.subtract(coarse.shape, 1)).T] = lines.owners
        held = cover > 0
        return cls(
            coarse.to_photograph(np.argwhere(held)),
            cover[held] * (area / max(1, cover.sum())),
            continue_outward(owners, owners >= 0)[held],
        )
