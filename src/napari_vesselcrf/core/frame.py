"""The way between a photograph and the size that a model works at."""

from dataclasses import dataclass
from functools import cached_property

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
        """A window, resampled by ``scale``."""
        sides = tuple(part.stop - part.start for part in window)
        return cls(full_shape[:2], window, scaled_shape(sides, scale))

    @classmethod
    def whole(cls, full_shape: Shape, shape: Shape) -> "Frame":
        """All of the photograph, resampled to ``shape``."""
        return cls(full_shape[:2], (slice(0, full_shape[0]), slice(0, full_shape[1])), shape)

    @classmethod
    def around(cls, fov: Mask, scale: float) -> "Frame":
        """The box around the field of view, resampled by ``scale``."""
        return cls.of(fov.shape, bounding_window(fov), scale)

    @cached_property
    def step(self) -> Array:
        """Photograph pixels per working pixel, along rows and columns."""
        return np.divide([part.stop - part.start for part in self.window], self.shape)

    def image(self, image: Array) -> Array:
        """The window of a photograph, at the working size."""
        return resize(image[self.window], self.shape)

    def mask(self, mask: Mask) -> Mask:
        """The window of a mask, at the working size."""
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

    def carried(self, plane: Array, source: "Frame") -> Array:
        """A plane of another frame of the same photograph, resampled to this one."""
        (down, across), (top, left) = (
            self.step / source.step,
            source.to_working(self.to_photograph(np.zeros(2))),
        )
        back = np.array([[across, 0, left], [0, down, top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(plane, back, self.shape[::-1], None, flags, cv2.BORDER_REPLICATE)

    def to_photograph(self, points: Array) -> Array:
        """(row, column) points of the working plane, in the photograph."""
        return (points + 0.5) * self.step - 0.5 + self._origin

    def to_working(self, points: Array) -> Array:
        """(row, column) points of the photograph, in the working plane."""
        return (points - self._origin + 0.5) / self.step - 0.5

    @cached_property
    def _origin(self) -> Array:
        return np.array([part.start for part in self.window])
