"""The disc line and the calibre lines, as shapes that the user draws and moves."""

from collections.abc import Sequence

import numpy as np

from napari_vesselcrf.anatomy.fov import fov_width
from napari_vesselcrf.anatomy.lines import Line, as_line, check_inside, is_inside, length, midpoint
from napari_vesselcrf.anatomy.measurements import MAX_CALIBRE_LINES, Measurements, check_disc
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.overlays.shapes import Curve, CurveOverlay
from napari_vesselcrf.gui.session import Session

ROLE = "Measurements"
PROPOSED, SETTLED = "#00b0ff", "#00ff66"


class MeasurementLines:
    """Turns the user's lines into edits of the measurements."""

    def __init__(self, session: Session, canvas: Canvas) -> None:
        self._session, self._canvas = session, canvas
        self._overlay = CurveOverlay(canvas, ROLE, self._edited)
        self._drawing_disc = True
        self._disc: Line | None = None  # as it was drawn, which need not be level

    def refresh(self) -> None:
        """Draw the case's lines."""
        measured = self._session.require().record.measurements
        width, curves = measured.disc_diameter / 100, []
        if (disc := self._disc_line(measured)) is not None:
            proposed = measured.disc_source == "proposed"
            label = f"disc {length(disc):.0f} px" + " (proposed)" * proposed
            curves.append(Curve(disc, PROPOSED if proposed else SETTLED, width, label, "navy"))
        colour = PROPOSED if measured.calibre_source == "proposed" else SETTLED
        curves += [
            Curve(line, colour, width / 1.5, f"{length(line):.1f}")
            for line in measured.calibre_lines
        ]
        self._overlay.show(curves)

    def draw_disc(self) -> None:
        """Zoom to the disc, and take the next line as its diameter."""
        measured = self._pick_up("add_line")
        self._drawing_disc = True
        if measured.disc_centre:
            self._canvas.zoom_to(measured.disc_centre, 3.5 * measured.disc_diameter)
        else:
            self._canvas.fit()

    def draw_calibre(self) -> None:
        """Zoom to a wide vessel, and take the next lines as its calibre."""
        measured = self._pick_up("add_line")
        self._drawing_disc = False
        rows, columns = self._session.require().fov.shape
        places = [
            *map(midpoint, measured.calibre_lines),
            measured.disc_centre,
            (rows / 2, columns / 2),
        ]
        self._canvas.zoom_to(next(filter(None, places)), 1.8 * measured.disc_diameter)

    def move(self) -> None:
        """Let the user drag lines and their ends."""
        measured = self._pick_up("direct")
        if measured.disc_centre:
            self._canvas.zoom_to(measured.disc_centre, 3.5 * measured.disc_diameter)
        layer = self._canvas.get(ROLE)
        layer.selected_data = {0} if layer.data else set()  # shows the handles

    def _pick_up(self, mode: str) -> Measurements:
        measured = self._session.require().record.measurements
        self.refresh()
        self._overlay.use(mode, SETTLED, measured.disc_diameter / 150)
        return measured

    def _disc_line(self, measured: Measurements) -> Line | None:
        own = self._disc
        if own and (midpoint(own), length(own)) == (measured.disc_centre, measured.disc_diameter):
            return own
        return measured.disc_line

    def _edited(self, action: str, indices: Sequence[int], shapes: list[Array]) -> None:
        case = self._session.require()
        before = measured = case.record.measurements
        if any(len(shape) != 2 for shape in shapes):
            raise VesselError(
                "Only straight lines are measured here; use the buttons to draw them."
            )
        lines, disc = [as_line(shape) for shape in shapes], self._disc_line(before)
        if action == "added":
            own = before.calibre_lines if before.calibre_source == "drawn" else ()
            new_disc = lines[-1] if self._drawing_disc else disc
            calibres = before.calibre_lines if self._drawing_disc else (*own, lines[-1])
        else:
            new_disc = lines.pop(0) if disc and not (action == "removed" and 0 in indices) else None
            calibres = tuple(lines)
        if not _same([new_disc], [disc]):
            if new_disc:
                # A disc at the edge of the picture may run a little way off it.
                if action == "added" or not is_inside(midpoint(new_disc), case.fov.shape):
                    check_inside(new_disc, case.fov.shape)
                if not case.fov[tuple(np.round(midpoint(new_disc)).astype(int))]:
                    raise VesselError(
                        "That line is outside the field of view; draw it across the disc."
                    )
                check_disc(length(new_disc), fov_width(case.fov))
            measured = measured.with_disc_line(new_disc)
            self._disc = new_disc
        if not _same(calibres, before.calibre_lines):
            for line in calibres:
                check_inside(line, case.fov.shape)
            measured = measured.with_calibre_lines(calibres[-MAX_CALIBRE_LINES:])
        if measured != before:
            self._session.commit(case.edited(measurements=measured))


def _same(first: Sequence[Line | None], second: Sequence[Line | None]) -> bool:
    """napari keeps shapes in single precision."""
    first, second = ([line for line in lines if line] for lines in (first, second))
    return len(first) == len(second) and np.allclose(np.array(first), np.array(second), atol=0.01)
