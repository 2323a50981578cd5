"""Tell a click on a layer from a drag, which pans."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.gui.canvas import Canvas

STEADY = 4  # screen pixels


class Clicks:
    """``clicked`` gets the point, and whether Shift was held."""

    def __init__(self, canvas: Canvas, clicked: Callable[[Point, bool], None]) -> None:
        self._canvas, self._clicked = canvas, clicked

    def listen_on(self, layer: Any) -> None:
        """Hear the clicks made while ``layer`` is the active one."""
        if self._on_press not in layer.mouse_drag_callbacks:
            layer.mouse_drag_callbacks.append(self._on_press)

    def _on_press(self, layer: Any, event: Any) -> Iterator[None]:
        start, (row, column) = np.array(event.pos), layer.world_to_data(event.position)
        shift, moved = "Shift" in event.modifiers, 0.0
        yield
        while True:  # the release counts too: a quick drag may have no move before it
            moved = max(moved, float(np.abs(event.pos - start).max()))
            if event.type != "mouse_move":
                break
            yield
        if moved < STEADY:
            self._canvas.soon(lambda: self._clicked((float(row), float(column)), shift))
