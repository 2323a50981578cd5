"""A quick look at the whole field, at one small scale whatever the photograph's size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2

from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.core.arrays import LOG_LEVELS, Array, Mask, Plane, Rgb, erode
from napari_vesselcrf.model.roles import GuideModel
from napari_vesselcrf.model.view import View

RIM = 5  # pixels
FEWEST_VESSELS = 0.012  # of the field; a healthy retina has about 0.1


@dataclass(frozen=True, eq=False)
class Glance:
    """All arrays have the view's size."""

    view: View
    pixels: Rgb  # as exposed, which the view's are not
    inner: Mask  # the field without its rim
    score: Plane  # log-odds of vessel

    @classmethod
    def of(
        cls, image: Rgb, fov: Mask, measured: Measurements, guide: GuideModel, working_disc: float
    ) -> Self:
        """The scale comes from the disc in view, so that a wrong line does not change it."""
        diameter = measured.seen_disc.diameter if measured.seen_disc else measured.disc_diameter
        view = View.of_field(image, fov, working_disc / diameter)
        unary, inner = guide.unary(view), erode(view.fov, RIM)
        inner = inner if inner.any() else view.fov | True
        pixels = view.frame.image(image) if view.is_stretched else view.image
        return cls(view, pixels, inner, unary.score - unary.margin)

    @cached_property
    def colours(self) -> Array:
        """Red, green and blue levels of a sample of the inner field, as (3, n) floats."""
        return self.pixels[::2, ::2][self.inner[::2, ::2]].T.astype(float, order="C")

    @cached_property
    def greens(self) -> list[Plane]:
        """Log green, blurred by 0.7, 1.4, 2.8 and 5.6 pixels."""
        levels = cv2.LUT(cv2.extractChannel(self.pixels, 1), LOG_LEVELS)
        return [cv2.GaussianBlur(levels, (0, 0), sigma) for sigma in (0.7, 1.4, 2.8, 5.6)]

    @property
    def vessel_share(self) -> float:
        """Of the inner field."""
        return float((self.score[self.inner] > 0).mean())
