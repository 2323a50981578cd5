"""Shapes layers: one kind that shows labelled curves, and one that takes a gesture."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from napari.layers import Shapes

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.canvas import Canvas

SHORTEST_DRAG = 8  # screen pixels; napari turns a bare click into a line of about 3.5


@dataclass(frozen=True)
class Curve:
    """A line or a path, with how it is drawn."""

    points: tuple[tuple[float, float], ...]
    colour: str
    width: float
    label: str = ""
    ink: str = "white"

    @classmethod
    def through(cls, points: Array, colour: str, width: float, label: str = "") -> "Curve":
        """From an (n, 2) array."""
        return cls(tuple(map(tuple, points.tolist())), colour, width, label)


class CurveOverlay:
    """With ``edited``, the user may draw: it gets the action, the indices and all the shapes."""

    def __init__(
        self,
        canvas: Canvas,
        role: str,
        edited: Callable[[str, Sequence[int], list[Array]], None] | None = None,
    ) -> None:
        self.canvas, self.role, self._edited = canvas, role, edited
        self._curves: Sequence[Curve] = ()
        self._drawing = self._stale = False

    def show(self, curves: Sequence[Curve]) -> None:
        """Draw exactly these."""
        if self.canvas.get(self.role) is None:
            self._stale = True
            if not (curves or self._edited):
                return
        layer = self.canvas.layer(self.role, self._make)
        if curves == self._curves and not self._stale:
            return
        self._curves, self._stale, self._drawing = curves, False, True
        try:
            layer.selected_data = set()
            layer.data = []
            if curves:
                layer.add(
                    [np.array(curve.points) for curve in curves],
                    shape_type=["line" if len(curve.points) == 2 else "path" for curve in curves],
                    edge_color=[curve.colour for curve in curves],
                    edge_width=[curve.width for curve in curves],
                )
                layer.features = {"label": [curve.label for curve in curves]}
                layer.feature_defaults = {"label": ""}
                layer.refresh_text()
                layer.text.color = {"array": [curve.ink for curve in curves], "default": "white"}
            layer.editable = self._edited is not None
        finally:
            self._drawing = False

    def _carry(self, layer: Shapes, event: Any) -> Iterator[None]:
        """Drag a whole line; napari's vertex tool only drags its ends."""
        start, before = np.array(layer.world_to_data(event.position)), self._curves
        if str(layer.mode) != "direct" or not before:
            return
        lines = np.array([curve.points for curve in before])
        along = np.linspace(lines[:, 0], lines[:, 1], 99, axis=1)
        index, place = np.unravel_index(
            np.linalg.norm(along - start, axis=2).argmin(), along.shape[:2]
        )
        near_body, *near_ends = (
            self.canvas.on_screen(np.array([start, point])) < SHORTEST_DRAG
            for point in (along[index, place], *lines[index])
        )
        if not near_body or any(near_ends):
            return
        moved = lines.copy()
        yield
        while event.type == "mouse_move":
            moved[index] = lines[index] + layer.world_to_data(event.position) - start
            ghost = replace(before[index], points=tuple(map(tuple, moved[index])))
            self.show([*before[:index], ghost, *before[index + 1 :]])
            yield
        self._curves = before
        self.canvas.soon(lambda: self._report("changed", [int(index)], list(moved)))

    def use(self, mode: str, colour: str, width: float) -> None:
        """Give the mouse this layer, in one of napari's modes."""
        self.show(self._curves)
        layer = self.canvas.get(self.role)
        layer.selected_data = set()
        layer.current_edge_color, layer.current_edge_width = colour, width
        self.canvas.use(self.role, mode)

    def _make(self) -> Shapes:
        text = {"string": "{label}", "color": "white", "size": 9, "anchor": "upper_left"}
        features = {"label": np.empty(0, object)}
        layer = Shapes(
            ndim=2,
            name=self.role,
            opacity=1,
            features=features,
            feature_defaults={"label": ""},
            text=text,
        )
        if self._edited:
            layer.events.data.connect(self._on_data)
            layer.mouse_drag_callbacks.append(self._carry)
        return layer

    def _on_data(self, event: Any) -> None:
        action = str(event.action)
        live = not self._drawing and self.canvas.get(self.role) is not None
        if live and action in ("added", "changed", "removed"):
            shapes, indices = (
                [np.array(shape, float) for shape in event.source.data],
                event.data_indices,
            )
            # napari is still finishing the gesture, so the layer cannot be redrawn yet.
            self.canvas.soon(lambda: self._report(action, indices, shapes))

    def _report(self, action: str, indices: Sequence[int], shapes: list[Array]) -> None:
        assert self._edited is not None
        self._stale = True
        try:
            if action == "added" and len(shapes) <= len(self._curves):
                return  # napari dropped a path that was too short to keep
            if action == "added" and self.canvas.on_screen(shapes[-1]) < SHORTEST_DRAG:
                raise VesselError(
                    "That was a click, not a line. Hold the button and drag; zoom in if need be."
                )
            self._edited(action, indices, shapes)
        finally:
            if self.canvas.get(self.role) is not None:
                self.show(self._curves)  # whatever was not accepted disappears


class Pen:
    """One gesture after another goes to whichever tool was picked up last."""

    def __init__(self, canvas: Canvas) -> None:
        self._overlay = CurveOverlay(canvas, "Drawing", self._drawn)
        self._tool: Callable[[Array], None] | None = None

    def pick_up(self, mode: str, colour: str, width: float, tool: Callable[[Array], None]) -> None:
        """Send the points of each later gesture to ``tool``."""
        self._tool = tool
        self._overlay.use(mode, colour, width)

    def _drawn(self, action: str, indices: Sequence[int], shapes: list[Array]) -> None:
        if action == "added" and self._tool:
            self._tool(shapes[-1])
