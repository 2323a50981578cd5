"""A picture of the result over the photograph."""

import cv2
import numpy as np
from PIL import ImageColor

from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.core import curves
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.morphometry.classes import CLASS_COLOURS
from napari_vesselcrf.morphometry.zones import ZONE_B, ZONE_C, circle, in_zone

USED_COLOUR = "#ffee00"


def overlay_jpeg(measures: Measures, width: int) -> bytes:
    """Classes, zones and the vessels used. Names burnt in outside the field are blacked out."""
    case, disc = measures.case, measures.case.record.measurements.disc
    frame = Frame.around(case.fov, 1)
    frame = Frame.of(case.fov.shape, frame.window, width / max(frame.shape))
    picture = frame.image(case.photograph.pixels) * frame.mask(case.fov)[..., None]
    picture = cv2.transform(picture, 0.3 * np.eye(3) + [0.15, 0.4, 0])  # pale, so that red shows
    scale = 1 / frame.step.mean()

    def draw(points: np.ndarray, colour: str, thickness: float) -> None:
        curves.draw(
            picture, frame.to_working(points), ImageColor.getrgb(colour), thickness, smooth=True
        )

    segments = measures.graph.segments
    if disc:
        for radius in (0.5, *ZONE_B, ZONE_C[1]):
            draw(circle(disc, radius), "#ffffff", 1)
        for index in measures.summary.used_segments:
            points = segments[index].points
            if len(inside := points[in_zone(points, disc, ZONE_B)]) > 1:
                draw(inside, USED_COLOUR, segments[index].mask_width * scale + width / 300)
    for segment, kind in zip(segments, measures.classes, strict=True):
        draw(segment.points[::2], CLASS_COLOURS[kind], segment.mask_width * scale - 1)
    return cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
