"""Arteries and veins, as centrelines that leave the photograph in plain sight."""

from collections.abc import Callable

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.export.annotations import centrelines
from napari_vesselcrf.export.art import Art
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.overlays.clicks import Clicks
from napari_vesselcrf.gui.overlays.sketch import Sketch

CLASSES = "Arteries and veins"


class ClassLines:
    """Each step that shows them needs a ``role`` of its own.

    ``clicked`` gets the point, and whether Shift was held.
    """

    def __init__(
        self, canvas: Canvas, role: str, clicked: Callable[[Point, bool], None] | None = None
    ) -> None:
        self._canvas, self._sketch = canvas, Sketch(canvas, role)
        self._clicks = Clicks(canvas, clicked) if clicked else None
        self._shown: object = None

    def show(self, measures: Measures | None) -> None:
        """None draws nothing."""
        trees = measures.retina.trees if measures else None
        if trees is not self._shown or self._canvas.get(self._sketch.role) is None:
            self._shown = trees
            self._sketch.show(centrelines(measures) if measures else Art())

    def listen(self) -> None:
        """Report clicks, until another layer is given the mouse."""
        if self._clicks and (layer := self._canvas.get(self._sketch.role)) is not None:
            self._clicks.listen_on(layer)
            self._canvas.use(self._sketch.role, "pan_zoom")
