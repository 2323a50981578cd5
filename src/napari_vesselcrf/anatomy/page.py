"""Find a photograph that lies on a page, in a screenshot, or in a wide margin."""

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Rgb, Window, disk

SMALLEST = 0.012  # of the picture's area
RIM = 4  # pixels by which a region spills over a gentle edge
STEEPEST = 60  # levels across three pixels; lettering and frames are steeper


def photograph_window(small: Rgb) -> Window | None:
    """The box of the largest region that is neither flat, as pages are, nor print."""
    square = np.ones((3, 3), np.uint8)
    varied = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)).max(axis=2) > 1
    steep = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, square).max(axis=2) > STEEPEST
    shaded = cv2.medianBlur((varied & ~steep).view(np.uint8), 5)
    solid = cv2.morphologyEx(shaded, cv2.MORPH_OPEN, disk(4))
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = np.array([cv2.contourArea(contour) for contour in contours])
    if not len(areas) or areas.max() < SMALLEST * solid.size:
        return None
    # A second photograph must stay in the window, to be noticed.
    alike = [c for c, area in zip(contours, areas, strict=True) if area > 0.6 * areas.max()]
    left, top, width, height = cv2.boundingRect(np.concatenate(alike))
    return _with_own_surround(small, top + RIM, top + height - RIM, left + RIM, left + width - RIM)


def _with_own_surround(small: Rgb, top: int, bottom: int, left: int, right: int) -> Window:
    """Widen each side for as long as its ends keep the colour of the corners."""
    corners = small[[top + 1, bottom - 2]][:, [left + 1, right - 2]].astype(int)
    surround, margin = np.median(corners, axis=(0, 1)), max(bottom - top, right - left) // 10

    def extent(lines: Rgb) -> int:
        same = (np.abs(lines[:margin] - surround) < 12).all(axis=(1, 2))
        return int(same.cumprod().sum())

    rows, columns = small[:, [left + 1, right - 2]], small[[top + 1, bottom - 2]].swapaxes(0, 1)
    return (
        slice(top - extent(rows[:top][::-1]), bottom + extent(rows[bottom:])),
        slice(left - extent(columns[:left][::-1]), right + extent(columns[right:])),
    )
