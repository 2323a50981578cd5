"""A Shapes layer of labelled curves, whose widths are in pixels of the photograph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from napari.layers import Shapes

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.gui.canvas import Canvas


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
    """Its curves grow with the photograph; those of a ``Sketch`` keep their width on screen."""

    def __init__(self, canvas: Canvas, role: str) -> None:
        self.canvas, self.role = canvas, role
        self._curves: Sequence[Curve] = ()

    def show(self, curves: Sequence[Curve]) -> None:
        """Draw exactly these."""
        shown = () if self.canvas.get(self.role) is None else self._curves
        if tuple(curves) == tuple(shown):
            return
        layer, self._curves = self.canvas.layer(self.role, self._make), curves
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
        layer.editable = False

    def _make(self) -> Shapes:
        return Shapes(
            ndim=2,
            name=self.role,
            opacity=1,
            features={"label": np.empty(0, object)},
            feature_defaults={"label": ""},
            text={"string": "{label}", "color": "white", "size": 9, "anchor": "upper_left"},
        )
