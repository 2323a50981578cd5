"""One photograph's measures. What cannot be measured is None, with the reason."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.equivalents import FEWEST, Trunk, knudtson, widest_trunks
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.zones import LEAST_VISIBLE, ZONE_B, ZONE_C, radii, share_of_zone

BOX_SIZES = (4, 8, 16, 32, 64, 128)  # working pixels: 1/44 to 0.73 DD
SHORTEST_TORTUOUS = 0.25  # DD

# Column, then its name for people with its region and unit.
MEASURES = {
    "crae_px": "CRAE, zone B (px)",
    "crve_px": "CRVE, zone B (px)",
    "crae_um": "CRAE, zone B (µm)",
    "crve_um": "CRVE, zone B (µm)",
    "avr": "AVR, zone B",
    "arteries_used": "Arteries used",
    "veins_used": "Veins used",
    "zone_b_visible": "Share of zone B in view",
    "arc_over_chord": "Arc over chord, whole field",
    "squared_curvature_per_dd2": "Mean squared curvature, whole field (1/DD²)",
    "tortuosity_density_per_dd": "Tortuosity density, whole field (1/DD)",
    "density_field": "Vessel density, whole field",
    "density_zone_c": "Vessel density, zone C",
    "fractal_dimension": "Fractal dimension, whole field",
    "eye": "Eye",
    "um_per_px": "Scale (µm per pixel)",
    "scale_source": "Source of the scale",
}
NO_DISC = "no optic disc is marked"


@dataclass
class Summary:
    values: dict[str, float | int | str | None] = field(
        default_factory=lambda: dict.fromkeys(MEASURES)
    )
    reasons: dict[str, str] = field(default_factory=dict)
    trunks: dict[VesselClass, list[Trunk]] = field(default_factory=dict)

    def leave_empty(self, reason: str, *columns: str) -> None:
        self.reasons |= dict.fromkeys(columns, reason)

    @property
    def microns_per_pixel(self) -> float | None:
        value = self.values["um_per_px"]
        return value if isinstance(value, float) else None

    @property
    def used_segments(self) -> set[int]:
        return {i for trunks in self.trunks.values() for trunk in trunks for i in trunk.segments}


def summarise(
    graph: Graph,
    classes: Sequence[VesselClass],
    vessels: Mask,
    fov: Mask,
    disc_diameter: float,
    disc: Disc | None,
    scale: tuple[float, str] | None,
) -> Summary:
    summary = Summary()
    if scale:
        summary.values["um_per_px"], summary.values["scale_source"] = scale
    else:
        summary.leave_empty("no scale was given and no disc is marked", "um_per_px", "scale_source")
    _add_equivalents(summary, graph, classes, fov, disc)
    _add_tortuosity(summary, graph, classes, disc_diameter, disc)
    summary.values["density_field"] = np.count_nonzero(vessels) / np.count_nonzero(fov)
    if disc is None:
        summary.leave_empty(NO_DISC, "density_zone_c")
    elif (visible := share_of_zone(fov, disc, ZONE_C)) < LEAST_VISIBLE:
        summary.leave_empty(f"only {int(100 * visible)}% of zone C is in view", "density_zone_c")
    else:
        summary.values["density_zone_c"] = share_of_zone(vessels, disc, ZONE_C) / visible
    if len(graph.skeleton) < 2 * BOX_SIZES[-1]:
        summary.leave_empty("too few vessels were found", "fractal_dimension")
    else:
        summary.values["fractal_dimension"] = fractal_dimension(graph.skeleton)
    return summary


def fractal_dimension(pixels: Array) -> float:
    pixels = pixels - pixels.min(axis=0)
    counts = []
    for size in BOX_SIZES:
        occupied = np.zeros(pixels.max(axis=0) // size + 1, bool)
        occupied[tuple((pixels // size).T)] = True
        counts.append(occupied.sum())
    return float(-np.polyfit(np.log(BOX_SIZES), np.log(counts), 1)[0])


def _add_equivalents(
    summary: Summary, graph: Graph, classes: Sequence[VesselClass], fov: Mask, disc: Disc | None
) -> None:
    columns = ("crae_px", "crve_px", "crae_um", "crve_um", "avr", "arteries_used", "veins_used")
    if disc is None:
        summary.leave_empty(NO_DISC, *columns, "zone_b_visible")
        return
    visible = summary.values["zone_b_visible"] = share_of_zone(fov, disc, ZONE_B)
    if visible < LEAST_VISIBLE:
        summary.leave_empty(f"only {int(100 * visible)}% of zone B is in view", *columns)
        return
    equivalents = []
    kinds: tuple[tuple[VesselClass, str, str], ...] = (
        ("artery", "crae", "arteries"),
        ("vein", "crve", "veins"),
    )
    for kind, name, plural in kinds:
        trunks = widest_trunks(graph, classes, disc, kind)
        if len(trunks) < FEWEST:
            reason = f"zone B needs {FEWEST} measurable {plural} and has {len(trunks)}"
            summary.leave_empty(reason, f"{name}_px", f"{name}_um", f"{plural}_used", "avr")
            continue
        equivalents.append(knudtson([trunk.width for trunk in trunks], kind))
        summary.trunks[kind] = trunks
        summary.values |= {f"{name}_px": equivalents[-1], f"{plural}_used": len(trunks)}
        summary.values[f"{name}_um"] = equivalents[-1] * (summary.microns_per_pixel or np.nan)
    if len(equivalents) == 2:
        summary.values["avr"] = equivalents[0] / equivalents[1]


def _add_tortuosity(
    summary: Summary,
    graph: Graph,
    classes: Sequence[VesselClass],
    diameter: float,
    disc: Disc | None,
) -> None:
    columns = ("arc_over_chord", "squared_curvature_per_dd2", "tortuosity_density_per_dd")
    rows = [
        (
            s.length,
            s.tortuosity.arc_over_chord,
            s.tortuosity.squared_curvature,
            s.tortuosity.density,
        )
        for s, kind in zip(graph.segments, classes, strict=True)
        if s.tortuosity and kind != "excluded" and s.length >= SHORTEST_TORTUOUS * diameter
        if disc is None or radii(s.points[len(s.points) // 2], disc) > 0.5
    ]
    if not rows:
        summary.leave_empty("no segment is long enough", *columns)
        return
    table = np.array(rows)
    means = np.average(table[:, 1:], axis=0, weights=table[:, 0])
    summary.values |= dict(zip(columns, means.tolist(), strict=True))


def readable(value: object) -> str:
    """A figure for people, with no more digits than it deserves."""
    if isinstance(value, float):
        return f"{value:.{3 if abs(value) < 2 else 2 if abs(value) < 10 else 1}f}"
    return "" if value is None else str(value)
