"""Microns per pixel, and whether what a person gave agrees with the photograph."""

import math
from collections.abc import Iterator

from napari_vesselcrf.anatomy.measurements import Measurements, check_length
from napari_vesselcrf.core.errors import VesselError

DISC_MICRONS = 1800
REAL_DISCS = (1150, 2700)  # µm; nearly every disc is within these
NOMINAL_DISCS = (900, 3240)  # µm; a header's spacing is only nominal
POSSIBLE_SCALES = (0.05, 1000)  # µm per pixel, for any disc in any picture that we read
DISAGREES = "is used, but disagrees with"
DISC_TOLERANCE = 1.33  # people and the model differ by a few percent, and more on tilted discs


def scale_of(
    measured: Measurements, given: float | None, header: float | None
) -> tuple[float, str] | None:
    """Microns per pixel, and where the figure comes from."""
    if given:
        return given, "given"
    if header and NOMINAL_DISCS[0] < header * measured.disc_diameter < NOMINAL_DISCS[1]:
        return header, "DICOM pixel spacing"
    if measured.disc_source == "estimated":
        return None
    rejected = " (the DICOM spacing is implausible)" if header else ""
    return DISC_MICRONS / measured.disc_diameter, f"assumed {DISC_MICRONS} µm disc{rejected}"


def check_scale(microns_per_pixel: float | None, disc_diameter: float | None = None) -> None:
    """Refuse a given scale that can only be in the wrong unit; the disc tells that more finely."""
    if microns_per_pixel is None:
        return
    check_length(microns_per_pixel, "scale", "microns per pixel")
    if not POSSIBLE_SCALES[0] < microns_per_pixel < POSSIBLE_SCALES[1]:
        raise VesselError(
            f"A scale of {microns_per_pixel:g} µm per pixel is implausible; is it in another unit?"
        )
    if disc_diameter is None:
        return
    disc = microns_per_pixel * disc_diameter
    if not DISC_MICRONS / 4 < disc < DISC_MICRONS * 4:
        raise VesselError(
            f"A scale of {microns_per_pixel:g} µm per pixel is implausible: "
            f"the optic disc would be {disc:.0f} µm wide, not about {DISC_MICRONS}."
        )


def disagreements(measured: Measurements, scale: tuple[float, str] | None) -> Iterator[str]:
    """A sentence for each value that is in use although the photograph speaks against it."""
    seen, source, diameter = measured.seen_disc, measured.disc_source, measured.disc_diameter
    if seen and source in ("drawn", "given"):
        if abs(math.log(diameter / seen.diameter)) > math.log(DISC_TOLERANCE):
            yield (
                f"The {source} disc diameter, {diameter:.0f} px, {DISAGREES} the "
                f"disc in view, which is {seen.diameter:.0f} px wide."
            )
        if (
            measured.disc_centre
            and math.dist(measured.disc_centre, seen.centre) > seen.diameter / 2
        ):
            yield f"The {source} disc {DISAGREES} the disc in view, which lies elsewhere."
    if scale and not scale[1].startswith("assumed"):
        usual = DISC_MICRONS / (seen.diameter if seen else diameter)
        microns, slack = DISC_MICRONS * scale[0] / usual, 1.3 if source == "estimated" else 1
        if not REAL_DISCS[0] / slack < microns < REAL_DISCS[1] * slack:
            yield (
                f"The scale of {scale[0]:.3g} µm/px ({scale[1]}) {DISAGREES} the "
                f"photograph: the disc would be {microns:.0f} µm wide. An {DISC_MICRONS} µm disc "
                f"gives {usual:.3g} µm/px."
            )
