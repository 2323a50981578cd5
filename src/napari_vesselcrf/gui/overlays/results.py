"""Arteries, veins, zones and the vessels used, over the photograph."""

from collections.abc import Callable

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.export.overlay import USED_COLOUR
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.findings import VEIL, Findings
from napari_vesselcrf.gui.overlays.clicks import Clicks
from napari_vesselcrf.gui.overlays.masks import LabelOverlay
from napari_vesselcrf.gui.overlays.shapes import Curve, CurveOverlay
from napari_vesselcrf.morphometry.classes import CLASS_COLOURS
from napari_vesselcrf.morphometry.figures import used_trunks
from napari_vesselcrf.morphometry.painting import CLASS_LABELS, CROSSING
from napari_vesselcrf.morphometry.regions import DRAWN_RADII, circle

CLASSES, ZONES, SELECTED = "Arteries and veins", "Zones", "Selected segment"


class ResultLayers:
    """``clicked`` gets the point, and whether Shift was held."""

    def __init__(
        self, canvas: Canvas, findings: Findings, clicked: Callable[[Point, bool], None]
    ) -> None:
        self._canvas, self._findings, self._clicks = canvas, findings, Clicks(canvas, clicked)
        colours: dict[int | None, str] = {
            CLASS_LABELS[kind]: c for kind, c in CLASS_COLOURS.items()
        }
        colours[CROSSING] = "#00c853"
        colours[VEIL] = "#202830a0"  # red does not show on an undimmed fundus
        self._classes = LabelOverlay(canvas, CLASSES, colours, 1.0)
        self._zones, self._selected = CurveOverlay(canvas, ZONES), CurveOverlay(canvas, SELECTED)

    def refresh(self) -> None:
        """Draw the current measures."""
        self._classes.show(self._findings.class_labels)
        measures, curves = self._findings.measures, []
        layer = self._canvas.get(CLASSES)
        if layer is not None:
            self._clicks.listen_on(layer)
        if measures and (disc := measures.case.record.measurements.disc):
            width = disc.diameter / 70
            for radius in DRAWN_RADII:
                curves.append(Curve.through(circle(disc, radius)[::2], "white", width))
            for trunk in used_trunks(measures.retina):
                if len(measured := trunk.points[::3]) > 1:
                    curves.append(Curve.through(measured, USED_COLOUR, 1.5 * width))
        self._zones.show(curves)

    def select(self, index: int | None) -> None:
        """Highlight one segment, or none."""
        curves = []
        if index is not None and self._findings.measures:
            segment = self._findings.measures.graph.segments[index]
            curves = [Curve.through(segment.points, "#00ff66", max(1, segment.mask_width / 2))]
        self._selected.show(curves)

    def listen(self) -> None:
        """Report clicks on the vessels."""
        if self._canvas.get(CLASSES) is not None:
            self._canvas.use(CLASSES, "pan_zoom")
