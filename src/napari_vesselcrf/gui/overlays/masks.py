"""Labels layers in colours that show on a fundus."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from napari.layers import Labels
from napari.utils.colormaps import CyclicLabelColormap

from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.session import Session


class LabelOverlay:
    """Labels that are only shown. The first of the ``colours`` is that of label 1."""

    def __init__(
        self, canvas: Canvas, role: str, colours: Sequence[str], opacity: float = 0.7
    ) -> None:
        self.canvas, self.role, self._colours, self._opacity = canvas, role, colours, opacity

    def show(self, labels: Array | None) -> None:
        """None puts the layer away."""
        if labels is None:
            self.canvas.put_away(self.role)
        elif (layer := self.canvas.layer(self.role, lambda: self._make(labels))).data is not labels:
            layer.data = labels
            self._lock(layer)

    def _make(self, labels: Array) -> Labels:
        # A colormap that names its labels would stall the window while napari compiles for it.
        colours = CyclicLabelColormap(colors=["transparent", *self._colours])
        layer = Labels(labels, name=self.role, colormap=colours, opacity=self._opacity)
        self._lock(layer)
        return layer

    def _lock(self, layer: Labels) -> None:
        layer.editable = False  # paint here would belong to nothing, and be lost


class PaintedMask(LabelOverlay):
    """A mask that napari's brush and eraser edit. ``painted`` gets the flat indices of each."""

    def __init__(
        self,
        session: Session,
        canvas: Canvas,
        role: str,
        colour: str,
        opacity: float,
        painted: Callable[[Array, Array], None],
    ) -> None:
        super().__init__(canvas, role, [colour], opacity)
        self._session, self._painted = session, painted
        self._shown = np.zeros(0, bool)

    def show_mask(self, mask: Mask | None) -> None:
        """None puts the layer away."""
        layer = self.canvas.get(self.role)
        if mask is None:
            self.show(None)
        elif layer is not None and self.collect():
            return  # the edit has been committed, and that has redrawn the layer
        elif layer is None or not np.array_equal(mask, self._shown):
            self._shown = mask
            self.show(mask.astype(np.uint8))

    def collect(self) -> bool:
        """Report whatever differs from what was last shown."""
        layer = self.canvas.get(self.role)
        if layer is None or layer.data.shape != self._shown.shape:
            return False
        now = layer.data != 0
        changed = np.flatnonzero(now != self._shown)
        if changed.size:
            self._shown, added = now, now.take(changed)
            self._painted(changed[added], changed[~added])
        return bool(changed.size)

    def _make(self, labels: Array) -> Labels:
        layer = super()._make(labels)
        layer.events.paint.connect(self._collect_soon)
        layer.mouse_drag_callbacks.append(_paint_to_the_release)
        # napari's own history would come back to us as new paint, the opposite of the old.
        layer.undo, layer.redo = self._session.undo, self._session.redo
        return layer

    def _collect_soon(self) -> None:
        self.canvas.soon(self.collect)

    def _lock(self, layer: Labels) -> None:
        pass


def _paint_to_the_release(layer: Labels, event: Any) -> Iterator[None]:
    """napari's brush stops at the last move that it heard of, which a quick hand leaves behind."""
    if str(layer.mode) not in ("paint", "erase") or event.button != 1 or event.modifiers:
        return
    while event.type != "mouse_release":
        last = layer.world_to_data(event.position)
        yield
    end = layer.world_to_data(event.position)
    count = math.ceil(4 * math.dist(last, end) / layer.brush_size)
    for point in np.linspace(end, last, count, endpoint=False):
        layer.paint(point, layer.selected_label if str(layer.mode) == "paint" else 0, refresh=False)
    if count:
        layer.refresh()
