"""The table of every segment between two junctions."""

from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.export.annotations import BY_HAND
from napari_vesselcrf.export.art import Art, Stroke
from napari_vesselcrf.export.rows import segment_rows
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.overlays.sketch import Sketch
from napari_vesselcrf.gui.widgets import Table

SELECTED = "Selected segment"
HIGHLIGHT_WIDTH = 4  # screen pixels
COLUMNS = {
    "segment": "No.",
    "class": "Class",
    "length_px": "Length px",
    "calibre_px": "Calibre px",
    "arc_over_chord": "Arc/chord",
}


class SegmentTable(Table):
    """Its selected row is highlighted on the photograph."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(list(COLUMNS.values()), 70, self._go)
        self._canvas, self._sketch = canvas, Sketch(canvas, SELECTED)
        self._sketch.width = HIGHLIGHT_WIDTH
        self._measures: Measures | None = None

    def show_measures(self, measures: Measures | None) -> None:
        """None empties it."""
        self._measures, rows = measures, segment_rows(measures) if measures else []
        self.show_rows([[row[column] for column in COLUMNS] for row in rows])
        self._highlight()

    def select(self, index: int) -> None:
        """Select a segment, and leave the view where it is."""
        super().select(index)
        self._highlight()

    def _highlight(self) -> None:
        strokes = []
        if self._measures and self.selected is not None:
            strokes = [Stroke(self._measures.graph.segments[self.selected].points, BY_HAND)]
        self._sketch.show(Art(strokes))

    def _go(self, index: int) -> None:
        if self._measures:
            segment = self._measures.graph.segments[index]
            self._highlight()
            span = max(1.3 * segment.length, 2 * segment.disc_diameter)
            self._canvas.zoom_to(segment.points[len(segment.points) // 2], span)
