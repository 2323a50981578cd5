"""Is this a fundus photograph, and is it good enough to trust?"""

from dataclasses import dataclass

import cv2
import numpy as np

from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.core.arrays import LOG_LEVELS, Mask, Rgb, erode
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.frame import Frame

WORKING_DISC = 88
FEWEST_VESSELS = 0.012  # of the field; a healthy retina has about 0.1


@dataclass(frozen=True)
class Look:
    """Figures of the green channel inside the field of view."""

    dark: float  # share of the field
    burnt: float  # share of the field
    busyness: float  # upper quartile of local contrast; a retina is smooth between its vessels
    detail: float  # contrast of the finest strong structures
    sharpness: float  # fine against coarse contrast
    blueness: float  # median of blue over red
    has_aperture: bool


def look_at(image: Rgb, fov: Mask, disc_diameter: float) -> Look:
    """Take the figures at a fixed scale, so that the photograph's size does not matter."""
    frame = Frame.around(fov, WORKING_DISC / disc_diameter)
    small, field = frame.image(image), frame.mask(fov)
    inner = erode(field, 8)
    chosen = np.flatnonzero(inner if inner.any() else field | True)[::7]
    red, green, blue = small.reshape(-1, 3)[chosen].T
    levels = cv2.LUT(cv2.extractChannel(small, 1), LOG_LEVELS)
    blurred = [cv2.GaussianBlur(levels, (0, 0), s).take(chosen) for s in (0.7, 1.4, 2.8, 5.6)]
    fine, coarse = (np.percentile(blurred[i + 1] - blurred[i], 98) for i in (0, 2))
    return Look(
        dark=float((green < 15).mean()),
        burnt=float((green > 245).mean()),
        busyness=float(np.percentile(np.abs(blurred[0] - blurred[3]), 75)),
        detail=float(fine),
        sharpness=float(fine / (abs(coarse) + 1e-6)),
        blueness=float(np.median((blue + 8.0) / (red + 8.0))),
        has_aperture=bool(0.7 < field.mean() < 0.96),
    )


def check_fundus(look: Look, measurements: Measurements, vessel_share: float) -> None:
    """A disc that was found or drawn vouches for the picture; a typed diameter does not."""
    if measurements.disc_source in ("drawn", "accepted"):
        return
    unmeasured = measurements.disc_source == "estimated"
    if vessel_share < FEWEST_VESSELS and measurements.disc_source != "given":
        raise VesselError("No vessels were found: this does not look like a fundus photograph.")
    odd = look.busyness > (0.125 if look.has_aperture else 0.085) or look.blueness > 1.5
    featureless = look.detail < 0.008 or (look.burnt > 0.3 and not look.has_aperture)
    if measurements.disc is None and (odd or (unmeasured and featureless)):
        raise VesselError(
            "This does not look like a fundus photograph: it has no optic disc, "
            "nor the colour and texture of a retina."
        )


def quality_flags(look: Look, vessel_share: float) -> str:
    """Why the result deserves a second look; empty if nothing is wrong."""
    flags = {
        "blurred": look.sharpness < 0.42,
        f"too dark over {look.dark:.0%} of the field": look.dark > 0.25,
        f"overexposed over {look.burnt:.0%} of the field": look.burnt > 0.1,
        "low contrast": look.detail < 0.011,
        "few vessels visible": vessel_share < 0.04,
    }
    return "; ".join(reason for reason, raised in flags.items() if raised)
