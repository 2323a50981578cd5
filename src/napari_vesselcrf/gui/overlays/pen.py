"""Every drag that draws or moves a line.

napari's own tools end at the last move that they heard of, and it drops moves when it is busy.
These end where the button was released.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.curves import evenly_spaced
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.art import Art, Stroke
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.keys import Held
from napari_vesselcrf.gui.overlays.clicks import STEADY
from napari_vesselcrf.gui.overlays.sketch import LINE_WIDTH, Sketch

ROLE = "Drawing"
SHORTEST_DRAG = GRIP = 8  # screen pixels
MOVING = "#ffee00"
Mode = Literal["add_line", "add_path", "add_point"]


@dataclass(frozen=True, eq=False)
class Movable:
    """Something that is dragged by one of its handles, or as a whole by its outline."""

    handles: Array
    moved: Callable[[Array], None]  # gets the new handles
    outline: Callable[[Array], Array] = np.asarray  # the curve that handles give


@dataclass(frozen=True)
class _Gesture:
    """Both get the points that the mouse has passed through."""

    preview: Callable[[Array], Art]
    finish: Callable[[Array], None]


class Pen:
    """One gesture after another goes to whichever tool was picked up last."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._sketch = canvas, Sketch(canvas, ROLE)
        self._begin: Callable[[Array], _Gesture | None] | None = None
        self._movables: Callable[[], Sequence[Movable]] = list
        self._kept = Art()
        self._panning = False
        self._space = Held(lambda down: setattr(self, "_panning", down))

    def pick_up(self, mode: Mode, colour: str, width: float, tool: Callable[[Array], None]) -> None:
        """Send each later gesture to ``tool``: a line's ends, a path's points, or the last point.

        ``width`` is the least at which it is drawn meanwhile, in pixels of the photograph.
        """

        def shaped(path: Array) -> Array:
            return {"add_path": path, "add_line": path[[0, -1]], "add_point": path[-1:]}[mode]

        def finish(path: Array) -> None:
            if mode != "add_point" and self._canvas.on_screen(shaped(path)) < SHORTEST_DRAG:
                raise VesselError(
                    "That was a click, not a line. Hold the button and drag; zoom in if need be."
                )
            try:
                tool(shaped(path))
            except VesselError as error:  # or a person would undo it, and lose the edit before
                raise VesselError(f"{error} Nothing was changed.") from error

        gesture = _Gesture(lambda path: Art([Stroke(shaped(path), colour)]), finish)
        self._take(lambda _: gesture, list, "cross")
        self._sketch.width = max(LINE_WIDTH, width / self._canvas.screen_pixel)

    def move(self, movables: Callable[[], Sequence[Movable]]) -> None:
        """Show their handles, and let the user drag them. A drag anywhere else pans."""
        self._take(self._grab, movables, "standard")

    def keep(self, art: Art) -> None:
        """Show the finished part of a drawing that takes two gestures."""
        self._kept = art
        self.refresh()

    def refresh(self) -> None:
        """Show the handles where they now are."""
        if self._begin:
            handles = [point for movable in self._movables() for point in movable.handles]
            self._sketch.show(self._kept + Art(handles=handles))

    def put_down(self) -> None:
        """Take no more gestures."""
        self._begin = None
        self._canvas.set_shown(ROLE, False)

    def _take(
        self,
        begin: Callable[[Array], _Gesture | None],
        movables: Callable[[], Sequence[Movable]],
        cursor: str,
    ) -> None:
        self._begin, self._movables, self._kept, self._panning = begin, movables, Art(), False
        layer, self._sketch.width = self._sketch.layer, LINE_WIDTH
        if self._on_press not in layer.mouse_drag_callbacks:
            layer.mouse_drag_callbacks.append(self._on_press)
            layer.bind_key("Space", self._space.binding())
        layer.cursor = cursor
        self.refresh()
        self._sketch.bring_to_front()
        self._canvas.use(ROLE, "pan_zoom")

    def _on_press(self, layer: Any, event: Any) -> Iterator[None]:
        path = [np.array(layer.world_to_data(event.position))]
        wanted = event.button == 1 and not self._panning
        if not (wanted and self._begin and (gesture := self._begin(path[0]))):
            return
        event.handled = True  # or the view would pan too
        while event.type != "mouse_release":
            yield
            path.append(np.array(layer.world_to_data(event.position)))
            if event.type == "mouse_move":
                self._sketch.show(self._kept + gesture.preview(np.array(path)))

        def finish() -> None:
            try:
                gesture.finish(np.array(path))
            finally:
                self.refresh()

        self._canvas.soon(finish)

    def _grab(self, start: Array) -> _Gesture | None:
        if (grip := _nearest(self._movables(), start, self._canvas.screen_pixel)) is None:
            return None
        movable, held = grip

        def handles(path: Array) -> Array:
            return movable.handles + held[:, None] * (path[-1] - start)

        def finish(path: Array) -> None:
            if self._canvas.on_screen(path) >= STEADY / 2:
                movable.moved(handles(path))

        return _Gesture(lambda path: Art([Stroke(movable.outline(handles(path)), MOVING)]), finish)


def _nearest(
    movables: Sequence[Movable], point: Array, pixel: float
) -> tuple[Movable, Array] | None:
    """What is within reach, and which of its handles move: the one that is held, or else all."""
    grips: list[tuple[bool, float, Movable, Array]] = []
    for movable in movables:
        away = np.linalg.norm(movable.handles - point, axis=1)
        body = evenly_spaced(movable.outline(movable.handles), pixel)
        to_body = float(np.linalg.norm(body - point, axis=1).min())
        grips.append((False, away.min(), movable, np.arange(len(away)) == away.argmin()))
        grips.append((True, to_body, movable, np.ones(len(away), bool)))
    within = (grip for grip in grips if grip[1] < GRIP * pixel)
    best = min(within, key=lambda grip: grip[:2], default=None)
    return None if best is None else best[2:]
