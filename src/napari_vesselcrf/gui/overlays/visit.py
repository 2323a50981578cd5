"""Two visits on the canvas: one in place of the other, or side by side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from napari.layers import Image

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.core.arrays import Array, Rgb
from napari_vesselcrf.export.art import Art, Stroke, Tag
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.overlays.sketch import Sketch
from napari_vesselcrf.study.change import NARROWER, WIDER, WITHIN_ERROR, Change

VISIT, CHANGES = "Other visit", "Change in calibre"
# Neither red nor blue, which mean artery and vein.
COLOURS = {NARROWER: "#00e5ff", WITHIN_ERROR: "#c8c8c8", WIDER: "#ffea00"}


@dataclass(frozen=True, eq=False)
class Pair:
    """A comparison, ready to draw on the open photograph."""

    own: Case
    other_pixels: Rgb  # in the grid of ``own``
    other_is_earlier: bool
    change: Change

    def placed(self, points: Array) -> Array:
        """Points of the earlier visit, on the open photograph."""
        return self.change.alignment.to_second(points) if self.other_is_earlier else points

    @cached_property
    def strokes(self) -> list[Stroke]:
        """A vessel whose change exceeds its error bar is solid; the others are dotted."""
        strokes = []
        for vessel in self.change.vessels:
            verdict, stretches = vessel.difference.verdict, self.placed(vessel.stretches)
            gaps = np.linalg.norm(stretches[1:, 0] - stretches[:-1, -1], axis=1)
            for run in np.split(stretches, 1 + np.flatnonzero(gaps > 0.5)):
                points = np.concatenate([run[0, :1], *run[:, 1:]])
                strokes.append(Stroke(points, COLOURS[verdict], faint=verdict == WITHIN_ERROR))
        return strokes

    @cached_property
    def side_by_side(self) -> Rgb:
        """The open photograph on the left."""
        return np.hstack([self.own.photograph.pixels, self.other_pixels])


class VisitView:
    """Its picture covers the photograph and every other overlay."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._sketch = canvas, Sketch(canvas, CHANGES)

    def clear(self) -> None:
        """Uncover the photograph."""
        self._canvas.put_away(VISIT)
        self._sketch.show(Art())

    def show_picture(self, pixels: Rgb) -> None:
        """In place of the last one."""
        layer = self._canvas.layer(VISIT, lambda: Image(pixels, name=VISIT))
        if layer.data is not pixels:
            layer.data = pixels
        layer.gamma = self._canvas.image.gamma

    def show_lines(self, pair: Pair, beside: bool, coloured: bool, chosen: int | None) -> None:
        """The changes, on both pictures if they are ``beside`` each other."""
        shifts = [np.array([0, side * pair.own.fov.shape[1]]) for side in range(1 + beside)]
        strokes = [
            Stroke(stroke.points + shift, stroke.colour, stroke.faint)
            for shift in shifts
            for stroke in pair.strokes * coloured
        ]
        tags = []
        if beside:
            words = ["Later", "Earlier"] if pair.other_is_earlier else ["Earlier", "Later"]
            top = np.array([0, pair.own.fov.shape[1] / 2])
            tags += [Tag(top + shift, word) for shift, word in zip(shifts, words, strict=True)]
        if chosen is not None:
            vessel = pair.change.vessels[chosen]
            text, colour = str(vessel.difference).split(":")[0], COLOURS[vessel.difference.verdict]
            tags += [Tag(pair.placed(vessel.middle) + shift, text, colour) for shift in shifts]
        self._sketch.show(Art(strokes, tags))
        layers = self._canvas.viewer.layers
        ours = [self._canvas.get(role) for role in (VISIT, CHANGES, f"{CHANGES}: labels")]
        for layer in ours:
            if layer is not None:
                layers.move(layers.index(layer), len(layers))

    def fit(self) -> None:
        """Show all of the picture."""
        self._canvas.viewer.fit_to_view(layers=[self._canvas.get(VISIT)])
