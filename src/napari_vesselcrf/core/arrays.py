"""Array types, and the few operations that every stage needs."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rgb = Array  # (height, width, 3) uint8
Mask = Array  # (height, width) bool
Plane = Array  # (height, width) float32
Shape = tuple[int, ...]
Window = tuple[slice, slice]

# The offset stops the noise of nearly black pixels from counting as contrast.
LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 12)


def scaled_shape(shape: Shape, scale: float) -> tuple[int, int]:
    """Height and width times ``scale``, at least 1."""
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def resize(image: Array, shape: Shape) -> Array:
    """Resample to ``shape``, averaging when it shrinks so that nothing aliases."""
    size = (shape[1], shape[0])
    if shape[0] >= image.shape[0]:
        return cv2.resize(image, size, interpolation=cv2.INTER_CUBIC)
    # OpenCV halves many times faster than it averages by any other factor.
    while image.shape[0] >= 2 * shape[0] and image.shape[1] >= 2 * shape[1]:
        half = (image.shape[1] // 2, image.shape[0] // 2)
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR)
    gentle = shape[0] > 0.7 * image.shape[0]
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR if gentle else cv2.INTER_AREA)


def resize_mask(mask: Mask, shape: Shape) -> Mask:
    """Resample to ``shape`` by the nearest pixel."""
    size = (shape[1], shape[0])
    return cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT).view(bool)


def bounding_window(mask: Mask) -> Window:
    """The smallest window that holds the mask."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return slice(top, top + height), slice(left, left + width)


def hull(mask: Array) -> Array:
    """The (x, y) corners of a bool or uint8 mask's convex hull, as OpenCV takes them."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.convexHull(np.concatenate(contours))


def window_around(low: Array, high: Array, shape: Shape) -> Window:
    """The pixels from corner ``low`` to corner ``high`` (row, column), cut to ``shape``."""
    top, left = np.clip(np.floor(low), 0, shape[:2]).astype(int).tolist()
    bottom, right = np.clip(np.ceil(high) + 1, 0, shape[:2]).astype(int).tolist()
    return slice(top, bottom), slice(left, right)


def disk(radius: int) -> Array:
    """A round structuring element."""
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def erode(mask: Mask, radius: int) -> Mask:
    """Erode by a disk. The frame of the picture counts as an edge."""
    return cv2.erode(mask.view(np.uint8), disk(radius), borderValue=0).view(bool)


def dilate(mask: Mask, radius: int) -> Mask:
    """Dilate by a disk."""
    return cv2.dilate(mask.view(np.uint8), disk(radius)).view(bool)


def sigmoid(logit: Plane) -> Plane:
    """Probability from log-odds; float32 stays float32."""
    return 0.5 + 0.5 * np.tanh(0.5 * logit)


def sample(plane: Array, points: Array) -> Array:
    """Bilinear values at ``points`` of shape (n, m, 2), each (row, column)."""
    rows, columns = (np.ascontiguousarray(points[..., axis], np.float32) for axis in (0, 1))
    rows_per_call = 32_000  # OpenCV's limit on the side of a map
    parts = (slice(first, first + rows_per_call) for first in range(0, len(points), rows_per_call))
    return np.concatenate([
        cv2.remap(plane, columns[part], rows[part], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        for part in parts
    ])  # fmt: skip


def continue_outward(plane: Array, inside: Mask) -> Array:
    """Give each pixel outside the value of the nearest one inside."""
    if inside.all() or not inside.any():
        return plane
    _, nearest = cv2.distanceTransformWithLabels(
        (~inside).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return plane[inside][nearest - 1]
