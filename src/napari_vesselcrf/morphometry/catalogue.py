"""Every measure of a photograph. Tables, reports, the panel and the manual are made from this."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from napari_vesselcrf.morphometry import figures, network
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.regions import (
    TEMPORAL_ZONE_B,
    WHOLE_FIELD,
    ZONE_B,
    ZONE_C,
    Region,
)
from napari_vesselcrf.morphometry.retina import TEMPORAL_COUNT, Retina

Value = float | int | str


@dataclass(frozen=True)
class Measure:
    """``function`` raises ``NotMeasured``, with the reason, where there is no answer."""

    column: str
    name: str
    unit: str
    region: Region | None
    definition: str
    function: Callable[[Retina], Value]
    sd_of: str | None = None  # the column whose standard deviation this is
    group: str = ""  # the heading under which people find it

    @property
    def title(self) -> str:
        """For people: the name, with its region and unit."""
        where = f", {self.region.name}" if self.region else ""
        return self.name + where + (f" ({self.unit})" if self.unit else "")


def _with_sd(
    columns: tuple[str, str],
    name: str,
    unit: str,
    region: Region,
    definition: str,
    estimate: Callable[[Retina], tuple[float, ...]],
) -> Iterator[Measure]:
    value, sd = columns
    yield Measure(value, name, unit, region, definition, lambda r: estimate(r)[0])
    explained = f"One standard deviation of `{value}`"
    yield Measure(sd, f"SD of {name}", unit, region, explained, lambda r: estimate(r)[1], value)


def _calibres(name: str, kind: VesselClass) -> Iterator[Measure]:
    stem, plural = name.lower(), figures.PLURALS[kind]
    yield from _with_sd(
        (f"{stem}_px", f"{stem}_sd_px"),
        *(name, "px", ZONE_B, f"Knudtson's equivalent of the six widest {plural}"),
        lambda r: figures.calibre(r, kind, ZONE_B),
    )
    yield from _with_sd(
        (f"{stem}_um", f"{stem}_sd_um"),
        *(name, "µm", ZONE_B, f"`{stem}_px` times `um_per_px`, whose own error is not included"),
        lambda r: tuple(x * r.scale_used[0] for x in figures.calibre(r, kind, ZONE_B)),
    )


def _temporal(name: str, kind: VesselClass) -> Iterator[Measure]:
    stem = f"{name.lower()}_temporal"
    definition = (
        f"Knudtson's equivalent of the {TEMPORAL_COUNT} widest {figures.PLURALS[kind]} that head "
        f"for the fovea's side. Not comparable with `{name.lower()}_px`"
    )
    return _with_sd(
        (f"{stem}_px", f"{stem}_sd_px"),
        *(name, "px", TEMPORAL_ZONE_B, definition),
        lambda r: figures.calibre(r, kind, TEMPORAL_ZONE_B),
    )


def _used(kind: VesselClass) -> Measure:
    plural = figures.PLURALS[kind]
    return Measure(
        *(f"{plural}_used", f"{plural.capitalize()} used", "", ZONE_B),
        "Four to six. Fewer than six widen the error bar",
        lambda r: len(figures.equivalent(r, kind, ZONE_B).trunks),
    )


def _group(title: str, *measures: Measure) -> Iterator[Measure]:
    return (replace(measure, group=title) for measure in measures)


MEASURES = (
    *_group(
        "Calibre",
        *_calibres("CRAE", "artery"),
        *_calibres("CRVE", "vein"),
        *_with_sd(
            ("avr", "avr_sd"),
            *("AVR", "", ZONE_B, "CRAE over CRVE"),
            lambda r: figures.ratio(r, ZONE_B),
        ),
        _used("artery"),
        _used("vein"),
        Measure(
            *("unmeasured_vessels", "Wide vessels not measured", "", ZONE_B),
            "Any of the six widest that gave no clean profile in the zone or beside it, by its "
            "place around the disc. It is left out of the figure, and widens the error bar",
            figures.unmeasured,
        ),
        Measure(
            *("zone_b_visible", "Share in view", "", ZONE_B),
            "The share of the zone's area that is inside the field of view",
            lambda r: r.share_in_view(ZONE_B),
        ),
    ),
    *_group(
        "Temporal calibre",
        *_temporal("CRAE", "artery"),
        *_temporal("CRVE", "vein"),
        *_with_sd(
            ("avr_temporal", "avr_temporal_sd"),
            *("AVR", "", TEMPORAL_ZONE_B, "Temporal CRAE over temporal CRVE"),
            lambda r: figures.ratio(r, TEMPORAL_ZONE_B),
        ),
    ),
    *_group(
        "Tortuosity",
        Measure(
            *("arc_over_chord", "Arc over chord", "", WHOLE_FIELD),
            "A vessel's length over the distance between its ends",
            lambda r: network.winding("arc_over_chord", r, WHOLE_FIELD),
        ),
        Measure(
            *("squared_curvature_per_dd2", "Mean squared curvature", "1/DD²", WHOLE_FIELD),
            "After Hart (1999)",
            lambda r: network.winding("squared_curvature", r, WHOLE_FIELD),
        ),
        Measure(
            *("tortuosity_density_per_dd", "Tortuosity density", "1/DD", WHOLE_FIELD),
            "(n − 1)/n · Σ(arc/chord − 1) / length, over the n stretches that turn one way (Grisan "
            "2008). Curvature under 0.5/DD turns neither way",
            lambda r: network.winding("density", r, WHOLE_FIELD),
        ),
    ),
    *_group(
        "Density",
        Measure(
            *("density_field", "Vessel density", "", WHOLE_FIELD),
            "Vessel area over the area of the field",
            lambda r: network.density(r, WHOLE_FIELD),
        ),
        Measure(
            *("density_zone_c", "Vessel density", "", ZONE_C),
            "Vessel area over the area of the zone's visible part, which must be 60% of it",
            lambda r: network.density(r, ZONE_C),
        ),
        Measure(
            *("length_density_per_dd", "Length density", "1/DD", WHOLE_FIELD),
            "Centreline length over the area of the field",
            lambda r: network.length_density(r, WHOLE_FIELD),
        ),
        Measure(
            *("fractal_dimension", "Fractal dimension", "", WHOLE_FIELD),
            "Minus the slope of log box count against log box size on the skeleton, for boxes of "
            "1/44, 1/22, 1/11, 2/11, 4/11 and 8/11 DD",
            lambda r: network.fractal_dimension(r),
        ),
    ),
    *_group(
        "Photograph",
        Measure(
            *("blur_px", "Blur", "px", None),
            "The standard deviation of the Gaussian that best explains the softness of the vessels",
            lambda r: r.blur,
        ),
        Measure(
            *("eye", "Eye", "", None),
            "From DICOM, or else the side of the disc on which the fovea lies. A mirrored "
            "photograph gives the other eye",
            figures.eye,
        ),
        Measure(
            *("um_per_px", "Scale", "µm per pixel", None),
            "Given, from DICOM, or from an assumed disc",
            lambda r: r.scale_used[0],
        ),
        Measure(
            *("scale_source", "Source of the scale", "", None),
            "Which of the three it is",
            lambda r: r.scale_used[1],
        ),
    ),
)
