"""Pictures of a result."""

import cv2
import numpy as np
from PIL import ImageColor

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.core import curves
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.io.images import flat_png
from napari_vesselcrf.morphometry.classes import CLASS_COLOURS
from napari_vesselcrf.morphometry.figures import used_trunks
from napari_vesselcrf.morphometry.painting import CLASS_LABELS, CROSSING, class_labels, pieces
from napari_vesselcrf.morphometry.regions import DRAWN_RADII, circle

USED_COLOUR = "#ffee00"
_PLAIN_GROUND = 110


def overlay_jpeg(measures: Measures, width: int) -> bytes:
    """A small picture of the classes, the zones and the vessels used."""
    case, retina = measures.case, measures.retina
    frame = Frame.around(case.fov, 1)
    frame = Frame.of(case.fov.shape, frame.window, width / max(frame.shape))
    picture = shareable(case, frame)
    if not case.ungradable:  # pale, so that red shows
        picture = cv2.transform(picture, 0.3 * np.eye(3) + [0.15, 0.4, 0])
    scale = 1 / frame.step.mean()

    def draw(points: Array, colour: str, thickness: float) -> None:
        rgb = ImageColor.getrgb(colour)
        curves.draw(picture, frame.to_working(points), rgb, thickness, smooth=True)

    if case.ungradable:
        return jpeg(picture)
    if retina.marked_disc:
        for radius in DRAWN_RADII:
            draw(circle(retina.disc, radius), "#ffffff", 1)
    for trunk in used_trunks(retina):
        draw(trunk.points, USED_COLOUR, trunk.width * scale + width / 300)
    for kind, points, mask_width in pieces(retina):
        draw(points, CLASS_COLOURS[kind], mask_width * scale - 1)
    return jpeg(picture)


def shareable(case: Case, frame: Frame) -> Array:
    """The photograph, as it may leave the program.

    Names are usually burnt in outside the field, so that is blacked out. If the file says that it
    has such text, none of the photograph is shown.
    """
    picture = np.full((*frame.shape, 3), _PLAIN_GROUND, np.uint8)
    if not case.photograph.burnt_in_text:
        picture = frame.image(case.photograph.pixels)
    return picture * frame.mask(case.fov)[..., None]


def jpeg(picture: Array) -> bytes:
    """An RGB picture as a JPEG file."""
    return cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()


def classes_png(measures: Measures) -> bytes:
    """Arteries pure red, veins pure blue and crossings pure green, on black."""
    labels = class_labels(measures.retina)
    red_green_blue = (CLASS_LABELS["artery"], CROSSING, CLASS_LABELS["vein"])
    return flat_png(cv2.merge([cv2.compare(labels, label, cv2.CMP_EQ) for label in red_green_blue]))
