"""Find the optic disc: once in the whole field, then again close up."""

from functools import cache

import cv2
import numpy as np

from napari_vesselcrf.anatomy.fov import fov_width
from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, erode, sigmoid, window_around
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.core.parameters import Frozen
from napari_vesselcrf.model import runtime
from napari_vesselcrf.model.contrast import disc_view
from napari_vesselcrf.model.estimators import SHIPPED

OVERVIEW_FIELD = 384
CLOSE_UP_DISC = 72
SURE = 0.8


class Disc(Frozen):
    centre: tuple[float, float]  # (row, column)
    diameter: float


@cache
def _shipped_graph() -> bytes:
    return (SHIPPED / "disc.onnx").read_bytes()


def find_disc(image: Rgb, fov: Mask, graph: bytes | None = None) -> tuple[Disc | None, float]:
    """The likeliest disc, and a confidence from 0 to 1; below ``SURE`` it may be a lesion."""
    graph = graph or _shipped_graph()
    field = fov_width(fov)
    overview = Frame.around(fov, OVERVIEW_FIELD / field)
    rough, _ = _outline(graph, image, fov, overview, level=0.25, mirrored=False)
    if rough is None:
        return None, 0.0
    size = float(np.clip(rough.diameter, field / 10, field / 3))
    reach = np.full(2, 1.75 * size)
    window = window_around(rough.centre - reach, rough.centre + reach, fov.shape)
    if min(fov[window].shape) < size / 2:  # a nearly straight outline puts its centre far away
        return None, 0.0
    close_up = Frame.of(fov.shape, window, CLOSE_UP_DISC / size)
    disc, confidence = _outline(graph, image, fov, close_up, level=0.5, mirrored=True)
    if disc is None or not field / 14 < disc.diameter < field / 2:
        return None, 0.0
    if np.abs(np.clip(disc.centre, 0, fov.shape) - disc.centre).max() > disc.diameter / 3:
        return None, 0.0
    return disc, confidence


def _outline(
    graph: bytes, image: Rgb, fov: Mask, frame: Frame, *, level: float, mirrored: bool
) -> tuple[Disc | None, float]:
    field = frame.mask(fov)
    view = disc_view(frame.image(image), field)
    logits = runtime.run(graph, view)[0]
    if mirrored:
        logits = (logits + runtime.run(graph, view[..., ::-1])[0, :, ::-1]) / 2
    probability = sigmoid(logits) * field
    count, regions = cv2.connectedComponents((probability > level).view(np.uint8))
    if count < 2:
        return None, 0.0
    mass = np.bincount(regions.ravel(), probability.ravel() ** 2)
    circle = _fit_circle(regions == 1 + mass[1:].argmax(), field)
    if circle is None:
        return None, 0.0
    centre, radius = circle
    row, column = frame.to_photograph(centre).tolist()
    disc = Disc(centre=(row, column), diameter=2 * radius * frame.step.mean())
    return disc, _agreement(probability, field, centre, radius)


def _fit_circle(region: Mask, field: Mask) -> tuple[Array, float] | None:
    """Fit the outline, less any part where the edge of the field cuts the disc off."""
    contours, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    points = contours[0][:, 0, ::-1]
    points = points[erode(field, 3)[tuple(points.T)]].astype(float)
    if len(points) < 12:
        return None
    design = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(design, (points**2).sum(axis=1))[0][:2]
    return centre, float(np.linalg.norm(points - centre, axis=1).mean()) + 0.5


def _agreement(probability: Plane, field: Mask, centre: Array, radius: float) -> float:
    """The soft Dice overlap between the network's belief and the fitted circle."""
    rows, columns = np.ogrid[: field.shape[0], : field.shape[1]]
    inside = (np.hypot(rows - centre[0], columns - centre[1]) < radius) & field
    return float(2 * probability[inside].sum() / (probability.sum() + inside.sum()))
