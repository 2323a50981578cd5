"""Squares cut from labelled photographs at random, and made to look like other photographs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, resize, scaled_shape
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.model.view import View
from napari_vesselcrf.training.networks.cameras import other_camera
from napari_vesselcrf.training.networks.eyes import other_eye

COARSEST_DISC = 70  # pixels of the poorest sensor that is imitated
CATARACT_SHARE = 0.2


def misjudged(rng: Generator, disc: float) -> float:
    """A diameter as far from ``disc`` as a measured one may be from the truth."""
    return disc * np.exp(np.clip(rng.normal(0, 0.16), -0.4, 0.4))


@dataclass(frozen=True, eq=False)
class Scene:
    """A photograph, or part of one, with its labels."""

    image: Rgb
    fov: Array  # uint8
    labels: tuple[Array, ...]  # uint8
    disc: float  # its diameter, in these pixels
    sensor_disc: float  # and in the camera's

    @classmethod
    def of(cls, image: Rgb, fov: Mask, labels: Sequence[Array], disc: float) -> Self:
        """A whole photograph. Boolean labels become 0 and 255."""
        field, *planes = (p * np.uint8(255) if p.dtype == bool else p for p in (fov, *labels))
        return cls(image, field, tuple(planes), disc, disc)

    def resized(self, disc: float) -> Self:
        """Resampled, so that the disc is this many pixels wide."""
        shape = scaled_shape(self.fov.shape, disc / self.disc)
        image, fov, *labels = (resize(p, shape) for p in (self.image, self.fov, *self.labels))
        return replace(self, image=image, fov=fov, labels=tuple(labels), disc=disc)

    def square(
        self, rng: Generator, place: Array, disc: float, side: int, turn: float, squeeze: float = 1
    ) -> Self:
        """Cut a square, perhaps mirrored.

        Parameters
        ----------
        rng : Generator
        place : its middle, as shares of the width and the height
        disc, side : the disc's diameter in the square, and the square's side
        turn : the most that it is turned, in degrees
        squeeze : what is left of the photograph's widths, as in a tilted disc
        """
        source = self.resized(disc) if disc < 0.7 * self.disc else self  # or it would alias
        stretch = np.exp(rng.normal(0, 0.03))
        matrix = cv2.getRotationMatrix2D((0, 0), rng.uniform(-turn, turn), disc / source.disc)
        matrix[:, :2] *= [squeeze * stretch * rng.choice([-1, 1]), 1 / stretch]
        matrix[:, 2] = side / 2 - matrix[:, :2] @ (place * source.fov.shape[::-1])
        image = cv2.warpAffine(source.image, matrix, (side, side), flags=cv2.INTER_CUBIC)
        fov, *labels = (
            cv2.warpAffine(plane, matrix, (side, side)) for plane in (source.fov, *source.labels)
        )
        return replace(self, image=image, fov=fov, labels=tuple(labels), disc=disc)

    @property
    def targets(self) -> Array:
        """The field and then each label, as float32 from 0 to 1."""
        return np.stack([self.fov, *self.labels], dtype=np.float32) / np.float32(255)

    def view(self) -> View:
        """As a model sees it."""
        return View.of(self.image, self.fov > 127, Frame.whole(self.fov.shape, self.fov.shape))

    def degraded_view(self, rng: Generator, vessels: Plane | None = None) -> View:
        """As a model would see another eye through another camera; ``vessels`` may get a reflex."""
        cataract = rng.random() < CATARACT_SHARE
        # A finer sensor is slow to imitate, and matters only where compression is coarse.
        sensor_disc = min(self.disc * (2 if cataract else 1), self.sensor_disc)
        if rng.random() < 0.2 and sensor_disc > COARSEST_DISC:
            sensor_disc = rng.uniform(COARSEST_DISC, sensor_disc)
        # Noise and compression arise on the sensor's own grid, before any enlargement.
        sensor = scaled_shape(self.fov.shape, sensor_disc / self.disc)
        pixels = resize(other_eye(rng, self.image, self.disc, vessels), sensor)
        image = other_camera(rng, pixels, sensor_disc, cataract=cataract)
        view = View.of(image, resize(self.fov, sensor) > 127, Frame.whole(sensor, self.fov.shape))
        return replace(view, fov=self.fov > 127)
