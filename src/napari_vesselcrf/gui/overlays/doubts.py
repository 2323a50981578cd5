"""Where the doubts are, and what a repair would add."""

from collections.abc import Sequence

import numpy as np

from napari_vesselcrf.core import curves
from napari_vesselcrf.export.art import Art, Stroke, Tag
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.overlays.masks import LabelOverlay
from napari_vesselcrf.gui.overlays.sketch import Sketch
from napari_vesselcrf.review.doubts import Doubt
from napari_vesselcrf.review.reflex import ReflexFailure, repairs

DOUBTS, PREVIEW = "Doubts", "Repair preview"
COLOUR = "#ffea00"
CLEARANCE = 1.3  # of a vessel's width, from its middle to the frame around it


class DoubtMarks:
    """A frame around each doubt, which leaves the vessel itself in plain sight."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._frames = canvas, Sketch(canvas, DOUBTS)
        self._preview = LabelOverlay(canvas, PREVIEW, ["#ff00ff"], 0.8)
        self._failures: list[ReflexFailure] = []

    def show(self, doubts: Sequence[Doubt], current: Doubt | None) -> None:
        """With a ``current`` one, the others are faint."""
        strokes = [Stroke(_frame(d), COLOUR, faint=current not in (None, d)) for d in doubts]
        tags = [] if current else [Tag(np.array(doubt.point), "?", COLOUR) for doubt in doubts]
        self._frames.show(Art(strokes, tags))
        failures = [doubt.remedy for doubt in doubts if isinstance(doubt.remedy, ReflexFailure)]
        if not failures:
            self._preview.show(None)
        elif failures != self._failures or self._canvas.get(PREVIEW) is None:
            empty = np.zeros(failures[0].shape, bool)
            self._preview.show(repairs(failures).applied_to(empty).view(np.uint8))
        self._failures = failures


def _frame(doubt: Doubt) -> np.ndarray:
    if not doubt.width:
        return doubt.outline
    reach = CLEARANCE * doubt.width
    line = curves.evenly_spaced(doubt.outline, doubt.width)
    aside = curves.normals(line) * reach
    ahead = -curves.turned(aside[[0, -1]])
    start, end = line[0] - ahead[0], line[-1] + ahead[1]
    return np.vstack([start, line + aside, end, (line - aside)[::-1], start])
