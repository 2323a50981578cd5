"""The ETDRS grid, over the photograph."""

from napari_vesselcrf.export.art import Art, Stroke
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.findings import Findings
from napari_vesselcrf.gui.overlays.sketch import Sketch
from napari_vesselcrf.morphometry.regional import grid_lines
from napari_vesselcrf.morphometry.retina import NotMeasured

GRID, COLOUR = "ETDRS grid", "#7dffe6"


class GridOverlay:
    """Shown and hidden by its role, ``GRID``."""

    def __init__(self, canvas: Canvas, findings: Findings) -> None:
        self._findings, self._sketch = findings, Sketch(canvas, GRID)

    def refresh(self) -> str:
        """Draw the grid of the current measures; gives a sentence if it cannot be placed."""
        lines, problem = [], ""
        if measures := self._findings.measures:
            try:
                lines = grid_lines(measures.retina)
            except NotMeasured as reason:
                problem = f"The ETDRS grid cannot be placed: {reason}."
        self._sketch.show(Art([Stroke(line, COLOUR) for line in lines]))
        return problem
