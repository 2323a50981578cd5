"""The equivalents, and what goes with them."""

from collections.abc import Callable, Iterator

from napari_vesselcrf.morphometry import figures
from napari_vesselcrf.morphometry.catalogue.measure import Measure
from napari_vesselcrf.morphometry.classes import PLURALS, VesselClass
from napari_vesselcrf.morphometry.regions import TEMPORAL_ZONE_B, ZONE_B, ZONE_C, Region
from napari_vesselcrf.morphometry.retina import TEMPORAL_COUNT, Retina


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


def _calibres(
    name: str, kind: VesselClass, region: Region = ZONE_B, suffix: str = "", how: str = ""
) -> Iterator[Measure]:
    stem, plural = name.lower() + suffix, PLURALS[kind]
    yield from _with_sd(
        (f"{stem}_px", f"{stem}_sd_px"),
        *(name, "px", region, f"Knudtson's equivalent of the six widest {plural}{how}"),
        lambda r: figures.calibre(r, kind, region),
    )
    yield from _with_sd(
        (f"{stem}_um", f"{stem}_sd_um"),
        *(name, "µm", region, f"`{stem}_px` times `um_per_px`, whose own error is not included"),
        lambda r: tuple(x * r.scale_used[0] for x in figures.calibre(r, kind, region)),
    )


def _temporal(name: str, kind: VesselClass) -> Iterator[Measure]:
    stem = f"{name.lower()}_temporal"
    definition = (
        f"Knudtson's equivalent of the {TEMPORAL_COUNT} widest {PLURALS[kind]} that head "
        f"for the fovea's side. Not comparable with `{name.lower()}_px`"
    )
    return _with_sd(
        (f"{stem}_px", f"{stem}_sd_px"),
        *(name, "px", TEMPORAL_ZONE_B, definition),
        lambda r: figures.calibre(r, kind, TEMPORAL_ZONE_B),
    )


def _used(kind: VesselClass) -> Measure:
    plural = PLURALS[kind]
    return Measure(
        *(f"{plural}_used", f"{plural.capitalize()} used", "", ZONE_B),
        "Four to six. Fewer than six widen the error bar",
        lambda r: len(figures.equivalent(r, kind, ZONE_B).trunks),
    )


STANDARD = (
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
)
TEMPORAL = (
    *_temporal("CRAE", "artery"),
    *_temporal("CRVE", "vein"),
    *_with_sd(
        ("avr_temporal", "avr_temporal_sd"),
        *("AVR", "", TEMPORAL_ZONE_B, "Temporal CRAE over temporal CRVE"),
        lambda r: figures.ratio(r, TEMPORAL_ZONE_B),
    ),
)
_FOLLOWED = " that enter zone B, each measured along its main course across zone C"
ACROSS_ZONE_C = (
    *_calibres("CRAE", "artery", ZONE_C, "_zone_c", _FOLLOWED),
    *_calibres("CRVE", "vein", ZONE_C, "_zone_c", _FOLLOWED),
    *_with_sd(
        ("avr_zone_c", "avr_zone_c_sd"),
        *("AVR", "", ZONE_C, "Zone C's CRAE over its CRVE"),
        lambda r: figures.ratio(r, ZONE_C),
    ),
)
