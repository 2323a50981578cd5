"""Is this a colour or red-free photograph of a fundus, however poor?"""

from dataclasses import replace

import cv2
import numpy as np

from napari_vesselcrf.anatomy.glance import FEWEST_VESSELS, Glance
from napari_vesselcrf.anatomy.landmarks import PLAIN_DISC
from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.core.arrays import Mask, hull
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.model.roles import GuideModel

BUSIEST, BUSIEST_IN_APERTURE = 0.095, 0.15  # local log contrast; a retina is mostly smooth
SMOOTHEST = 0.003
BLUEST = 1.5  # blue over red
GREY = 6  # levels between the colours
LAYERED = 2.5  # times as much change down the picture as across it
APERTURE_FILL = (0.7, 0.96)  # of the field's box
CIRCLE_FILL = 0.9
NOT_A_FUNDUS = "This does not look like a fundus photograph: "


def check_fundus(glance: Glance, measurements: Measurements, guide: GuideModel) -> None:
    """Raise ``VesselError``, naming what the picture seems to be instead.

    A disc that a person drew or accepted vouches for the picture; a typed diameter does not.
    """
    if measurements.disc_source in ("drawn", "accepted"):
        return
    if measurements.two_discs:
        raise VesselError(
            "The picture shows two optic discs, so it holds two photographs; "
            "save each in its own file."
        )
    red, green, blue = glance.colours + 8
    fine, *_, coarse = glance.greens
    busyness = np.percentile(np.abs(fine - coarse)[glance.inner], 75)
    in_aperture = _is_an_aperture(glance.view.fov)
    is_smooth = busyness < (BUSIEST_IN_APERTURE if in_aperture else BUSIEST)
    has_vessels = glance.vessel_share > FEWEST_VESSELS * (1 if measurements.seen_disc else 2)
    is_blue = np.median(blue / red) > BLUEST and np.median(blue / green) > 1.1
    if is_grey := np.median(np.ptp(glance.colours, axis=0)) < GREY:
        _check_grey(glance, guide, is_smooth)
    if is_blue and is_smooth and (in_aperture or measurements.seen_disc):
        raise VesselError(
            "Red and blue seem to be swapped, as OpenCV reads them: the retina is blue. "
            "Swap them back, or use the original photograph."
        )
    has_plain_disc = measurements.seen_disc and (measurements.disc_confidence or 1) > PLAIN_DISC
    if is_blue or not (is_smooth or (has_plain_disc and has_vessels)):
        raise VesselError(NOT_A_FUNDUS + "it has neither the colour nor the texture of a retina.")
    # Through a camera's aperture, even a picture of nothing but haze is a fundus photograph.
    is_shot = in_aperture and (not is_grey or busyness > SMOOTHEST)
    if not (is_shot or has_vessels or measurements.disc_source == "given"):
        raise VesselError(NOT_A_FUNDUS + "no vessels were found.")


def _is_an_aperture(field: Mask) -> bool:
    """Whether the field is a circle, which the picture's frame may cut."""
    centre, radius = cv2.minEnclosingCircle(hull(field))
    circle = cv2.ellipse(
        np.zeros(field.shape, np.uint8), (centre, [2 * radius] * 2, 0), 1, cv2.FILLED
    )
    is_round = field.sum() > CIRCLE_FILL * circle.sum()
    return bool(is_round and APERTURE_FILL[0] < field.mean() < APERTURE_FILL[1])


def _check_grey(glance: Glance, guide: GuideModel, is_smooth: bool) -> None:
    down, across = (np.abs(slope[glance.inner]).mean() for slope in np.gradient(glance.greens[2]))
    if down > LAYERED * across and not is_smooth:
        raise VesselError(NOT_A_FUNDUS + "it is grey and layered, like an OCT scan.")
    negative = guide.unary(replace(glance.view, image=255 - glance.view.image))
    sure_bright, sure_dark = (
        (score[glance.inner] > 2).mean()
        for score in (negative.score - negative.margin, glance.score)
    )
    if sure_bright > max(FEWEST_VESSELS, 1.5 * sure_dark):
        raise VesselError(
            NOT_A_FUNDUS
            + "its vessels are brighter than their ground, as in an angiogram or a mask."
        )
