"""Lines and labels that keep their size on the screen, however far the user zooms."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from napari.layers import Points, Vectors

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.curves import arc_lengths, evenly_spaced, turned
from napari_vesselcrf.export.art import TAG_HEIGHT, Art, Stroke, placed
from napari_vesselcrf.gui.canvas import Canvas

# In screen pixels.
LINE_WIDTH, RIM, HANDLE, DASH = 2.0, 0.8, 9, 2.5
RIM_COLOUR, PLATE_COLOUR = (0, 0, 0, 0.8), "#14181f"
MOST_DASHES = 1000  # of one stroke, nearly all of which is off the screen when zoomed far in
_BLANK = {"text": "", "ink": "white"}


class Sketch:
    """Shows ``Art`` in one layer of lines and, if it has tags or handles, one of those."""

    def __init__(self, canvas: Canvas, role: str) -> None:
        self._canvas, self.role, self._tags_role = canvas, role, f"{role}: labels"
        self.art, self.width = Art(), LINE_WIDTH
        self._pixel = 0.0  # as it was when the art was drawn
        canvas.show_together(role, self._tags_role)
        canvas.view_changed.append(self._rescale)

    @property
    def layer(self) -> Any:
        """The layer of lines, made if need be."""
        return self._canvas.layer(self.role, self._make_lines)

    def show(self, art: Art) -> None:
        """Draw exactly this."""
        self.art, self._pixel = art, self._canvas.screen_pixel
        if art.strokes or self._canvas.get(self.role) is not None:
            self._draw_strokes()
        if art.tags or art.handles:
            self._draw_tags()
        else:
            self._canvas.put_away(self._tags_role)

    def bring_to_front(self) -> None:
        """Over every other layer, with the tags and handles uppermost."""
        layers, roles = self._canvas.viewer.layers, (self.role, self._tags_role)
        own = [layer for layer in map(self._canvas.get, roles) if layer is not None]
        if list(layers)[len(layers) - len(own) :] != own:
            for layer in own:
                layers.move(layers.index(layer), len(layers))

    def _rescale(self) -> None:
        layers = [self._canvas.get(role) for role in (self.role, self._tags_role)]
        on_show = any(layer is not None and layer.visible for layer in layers)
        if on_show and self._pixel != self._canvas.screen_pixel:
            self.show(self.art)

    def _draw_strokes(self) -> None:
        layer, width = self.layer, self.width * self._pixel
        steps = [_steps(stroke, self._pixel) for stroke in self.art.strokes]
        counts, lines = [len(own) for own in steps], np.concatenate([np.empty((0, 2, 2)), *steps])
        rimmed = lines[np.repeat([not s.faint for s in self.art.strokes], counts).astype(bool)]
        # A layer has one width, so a rim is two dark copies that show on either side.
        along = rimmed[:, 1] / np.maximum(np.linalg.norm(rimmed[:, 1], axis=1, keepdims=True), 1e-9)
        aside = np.stack([turned(along), 0 * along], axis=1) * RIM * self._pixel
        colours = np.repeat([to_rgba(stroke.colour) for stroke in self.art.strokes], counts, axis=0)
        with layer.events.blocker_all():  # or napari would make the mesh three times
            layer.data = np.concatenate([rimmed + aside, rimmed - aside, lines])
            layer.edge_width = width
            if len(lines):
                layer.edge_color = np.vstack([np.tile(RIM_COLOUR, (2 * len(rimmed), 1)), colours])
        layer.refresh()
        layer.editable = False

    def _draw_tags(self) -> None:
        """napari's text has no background, so a row of dark discs lies under each label."""
        dots = [(point, HANDLE, "white", "black", "", "white") for point in self.art.handles]
        for tag, centre in placed(self.art.tags, self._pixel):
            reach = (tag.size[1] - TAG_HEIGHT) / 2
            shifts = np.linspace(-reach, reach, 2 * int(reach / 4) + 3)
            for index, shift in enumerate(shifts):
                text = tag.shown if index == len(shifts) // 2 else ""
                place = centre + np.array([0, shift * self._pixel])
                dots.append((place, TAG_HEIGHT, PLATE_COLOUR, PLATE_COLOUR, text, tag.colour))
        places, sizes, faces, borders, texts, inks = zip(*dots, strict=True)
        layer = self._canvas.layer(self._tags_role, self._make_tags)
        layer.data = np.array(places)
        layer.selected_data, layer.size = set(), np.multiply(sizes, self._pixel)
        layer.face_color, layer.border_color = (
            np.array([to_rgba(colour) for colour in colours]) for colours in (faces, borders)
        )
        layer.features = {"text": texts, "ink": inks}
        layer.feature_defaults = _BLANK
        layer.editable = False

    def _make_lines(self) -> Vectors:
        layer = Vectors(ndim=2, name=self.role, vector_style="line", opacity=1)
        layer.refresh = partial(layer.refresh, thumbnail=False)  # it would take most of the time
        return layer

    def _make_tags(self) -> Points:
        layer = Points(
            ndim=2,
            name=self._tags_role,
            features={name: np.empty(0, object) for name in _BLANK},
            feature_defaults=_BLANK,
            text={"string": "{text}", "color": {"feature": "ink"}, "size": 8, "anchor": "center"},
            border_width=0.15,
            antialiasing=0.5,
        )
        # napari does not slice a hidden layer, and would look up the text of points that are gone.
        layer.events.visible.connect(lambda _: setattr(layer.text, "visible", layer.visible))
        return layer


def _steps(stroke: Stroke, pixel: float) -> Array:
    """(n, 2, 2) starts and offsets. A faint stroke is dotted, since it cannot be thinner."""
    points, every = stroke.points, 3 if stroke.faint else 1
    if stroke.faint:
        shortest = arc_lengths(points)[-1] / (every * MOST_DASHES)
        points = evenly_spaced(points, max(DASH * pixel, shortest))
    return np.stack([points[:-1], np.diff(points, axis=0)], axis=1)[::every]
