"""The one way from a photograph to a model's input, in training and in use."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Mask, Rgb, resize
from napari_vesselcrf.core.frame import Frame

DARK_PEAK, STRETCHED_PEAK = 128, 220
COARSEST = 2.5  # working pixels to one of the photograph's, past which labels grow no wider


def coarseness(pixel: float) -> float:
    """How much wider than a working pixel a photograph's ``pixel`` is.

    People mark every pixel that a vessel passes through, or a coarse grid would lose the thin
    ones. Models add a margin in proportion to this, to do the same.
    """
    return float(np.clip(pixel, 1, COARSEST)) - 1


@dataclass(frozen=True, eq=False)
class View:
    """Part of a photograph and of its field of view, at a working size."""

    frame: Frame
    image: Rgb
    fov: Mask
    is_stretched: bool = False

    @classmethod
    def of(cls, image: Rgb, fov: Mask, frame: Frame) -> Self:
        """Resample to ``frame``. A dark photograph is stretched first, to keep its few levels."""
        step = max(1, min(fov.shape) // 100)
        inside = image[::step, ::step][fov[::step, ::step]]
        peak = float(np.percentile(inside, 99.5)) if inside.size else 0
        pixels = image[frame.window]
        if is_dark := 0 < peak < DARK_PEAK:
            pixels = cv2.convertScaleAbs(pixels, alpha=STRETCHED_PEAK / peak)
        return cls(frame, resize(pixels, frame.shape), frame.mask(fov), is_dark)

    @property
    def coarseness(self) -> float:
        """Of the photograph's pixels, at this size."""
        return coarseness(1 / self.frame.step.mean())

    @classmethod
    def of_field(cls, image: Rgb, fov: Mask, scale: float) -> Self:
        """The whole field of view, resampled by ``scale``."""
        return cls.of(image, fov, Frame.around(fov, scale))
