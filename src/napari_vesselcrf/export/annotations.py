"""What is drawn over a photograph, the same in the panel and in the report."""

from collections.abc import Sequence

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.lines import Line
from napari_vesselcrf.case.drawings import Drawing
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.case.record import Record
from napari_vesselcrf.case.sites import Site
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.curves import turned
from napari_vesselcrf.export.art import Art, Stroke, Tag
from napari_vesselcrf.morphometry.classes import CLASS_COLOURS
from napari_vesselcrf.morphometry.painting import pieces
from napari_vesselcrf.morphometry.regions import DRAWN_RADII, circle

EVERY = 3  # of a centreline's points, which lie closer than its bends need
BY_HAND, CUP = "#00ff66", "#40d8ff"
TINTS = {"artery": "#ffa8b4", "vein": "#8fd0ff"}  # so that a measured vessel still shows its class
JAW = 0.6  # of the width, to each side of a line across a vessel


def centrelines(measures: Measures) -> Art:
    """Every vessel, in the colour of its class."""
    return Art(
        [
            Stroke(np.vstack([points[:-1:EVERY], points[-1]]), CLASS_COLOURS[kind])
            for kind, points, _ in pieces(measures.retina)
        ]
    )


def zones(disc: Disc | None) -> Art:
    """The disc, and the limits of zones B and C."""
    return Art([Stroke(circle(disc, r), "white", faint=True) for r in DRAWN_RADII if disc])


def site_marks(sites: Sequence[Site]) -> Art:
    """The edges that were measured, and each vessel's number at its outer end."""
    return Art(
        [Stroke(edge, TINTS[site.trunk.kind]) for site in sites for edge in site.edges],
        [
            Tag(
                site.ends[1],
                site.number,
                TINTS[site.trunk.kind],
                site.ends[1] - site.retina.disc.centre,
            )
            for site in sites
        ],
    )


def width_marks(line: Line, text: str, colour: str) -> Art:
    """A line across a vessel, with a jaw along each edge and its label to one side."""
    ends = np.array(sorted(line, key=lambda end: end[1]))
    across = ends[1] - ends[0]
    jaw = np.outer([-JAW, JAW], turned(across))
    strokes = [Stroke(points, colour) for points in (ends, *(end + jaw for end in ends))]
    return Art(strokes, [Tag(ends[1], text, colour, across)])


def hand_marks(record: Record) -> Art:
    """The calipers and the drawings, by name."""
    art = Art()
    for caliper in record.calipers:
        art += width_marks(caliper.line, caliper.name, BY_HAND)
    for drawing in record.drawings:
        colour = CUP if drawing.kind == "cup" else BY_HAND
        point, away = _label_place(drawing)
        art += Art([Stroke(drawing.outline, colour)], [Tag(point, drawing.name, colour, away)])
    return art


def _label_place(drawing: Drawing) -> tuple[Array, Array]:
    """Beyond a ruler's end or an angle's corner, below a cup, and above any other outline."""
    outline = drawing.outline
    if drawing.kind in ("ruler", "angle"):
        return outline[1], outline[1] - outline.mean(axis=0)
    away = np.array([1 if drawing.kind == "cup" else -1, 0])
    return outline[(outline @ away).argmax()], away
