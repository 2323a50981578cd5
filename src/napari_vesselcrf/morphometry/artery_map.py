"""A class model's evidence, as a case stores it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, sample
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.model.roles import ClassModel
from napari_vesselcrf.model.view import View

LEVELS_PER_LOG_ODDS = 12


@dataclass(frozen=True, eq=False)
class ArteryMap:
    """Log-odds of artery against vein at a working size, in 8 bits."""

    frame: Frame
    levels: Array

    @classmethod
    def of(cls, frame: Frame, log_odds: Plane) -> Self:
        """From log-odds with the shape of ``frame``."""
        return cls(frame, (log_odds * LEVELS_PER_LOG_ODDS + 128.5).clip(0, 255).astype(np.uint8))

    @classmethod
    def predicted(cls, image: Rgb, fov: Mask, disc_diameter: float, model: ClassModel) -> Self:
        """What ``model`` makes of the photograph."""
        view = View.of_field(image, fov, model.working_disc / disc_diameter)
        return cls.of(view.frame, model.artery_score(view))

    def at(self, points: Array) -> Array:
        """The log-odds at (n, 2) points of the photograph."""
        return _log_odds(sample(self.levels, self.frame.to_working(points)[:, None])[:, 0])

    def within(self, frame: Frame) -> Plane:
        """The log-odds at every pixel of another frame."""
        return _log_odds(frame.carried(self.levels, self.frame))


def _log_odds(levels: Array) -> Array:
    return (levels - np.float32(128)) / np.float32(LEVELS_PER_LOG_ODDS)
