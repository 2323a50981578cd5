"""A mask's area, shared out among its segments."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, continue_outward, scaled_shape
from napari_vesselcrf.morphometry.tracing import Tracing

SIDE = 4  # working pixels: 1/44 DD
FLANKS = (-0.35, 0.35, 0)  # in widths; a wide vessel keeps its edge from a thin one beside it


@dataclass(frozen=True, eq=False)
class Patches:
    """The small squares that hold any vessel. Lengths are in pixels of the photograph."""

    points: Array
    areas: Array  # of vessel
    segments: Array  # the nearest; −1 if there are none

    @classmethod
    def of(cls, tracing: Tracing, area: int) -> Self:
        """``area`` is that of the whole mask."""
        frame, lines = tracing.frame, tracing.lines
        coarse = replace(frame, shape=scaled_shape(frame.shape, 1 / SIDE))
        cover = cv2.resize(tracing.cover, coarse.shape[::-1], interpolation=cv2.INTER_AREA)
        across = lines.normals() * tracing.mask_widths[lines.owners, None]
        owners = np.full(coarse.shape, -1)
        for flank in FLANKS:
            seeds = (coarse.to_working(lines.points + flank * across) + 0.5).astype(int)
            owners[*seeds.clip(0, np.subtract(coarse.shape, 1)).T] = lines.owners
        held = cover > 0
        return cls(
            coarse.to_photograph(np.argwhere(held)),
            cover[held] * (area / max(1, cover.sum())),
            continue_outward(owners, owners >= 0)[held],
        )
