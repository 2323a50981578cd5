"""The way between a photograph and the size that a model works at."""

from dataclasses import dataclass

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import (
    Array,
    Mask,
    Plane,
    Shape,
    Window,
    bounding_window,
    resize,
    resize_mask,
    scaled_shape,
)


@dataclass(frozen=True)
class Frame:
    """A window of a photograph of ``full_shape``, resampled to ``shape``."""

    full_shape: Shape
    window: Window
    shape: Shape

    @classmethod
    def of(cls, full_shape: Shape, window: Window, scale: float) -> "Frame":
        sides = tuple(part.stop - part.start for part in window)
        return cls(full_shape[:2], window, scaled_shape(sides, scale))

    @classmethod
    def around(cls, fov: Mask, scale: float) -> "Frame":
        return cls.of(fov.shape, bounding_window(fov), scale)

    @property
    def step(self) -> Array:
        """Photograph pixels per working pixel, along rows and columns."""
        return np.divide([part.stop - part.start for part in self.window], self.shape)

    def image(self, image: Array) -> Array:
        return resize(image[self.window], self.shape)

    def mask(self, mask: Mask) -> Mask:
        return resize_mask(mask[self.window], self.shape)

    def restore(self, plane: Plane) -> Plane:
        """A working plane at the photograph's size, zero outside the window."""
        full = np.zeros(self.full_shape, plane.dtype)
        target = full[self.window]
        if self.step[0] >= 1:
            cv2.resize(plane, target.shape[::-1], target, interpolation=cv2.INTER_LINEAR)
        else:
            target[:] = resize(plane, target.shape)
        return full

    def to_photograph(self, points: Array) -> Array:
        return (points + 0.5) * self.step - 0.5 + self._origin()

    def to_working(self, points: Array) -> Array:
        return (points - self._origin() + 0.5) / self.step - 0.5

    def _origin(self) -> Array:
        return np.array([part.start for part in self.window])
