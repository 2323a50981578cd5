"""The disc line and the calibre lines, which the user draws and moves."""

from functools import partial

import numpy as np

from napari_vesselcrf.anatomy.fov import fov_width
from napari_vesselcrf.anatomy.lines import Line, as_line, check_inside, is_inside, length, midpoint
from napari_vesselcrf.anatomy.measurements import MAX_CALIBRE_LINES, Measurements, check_disc
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.annotations import width_marks
from napari_vesselcrf.export.art import Art, Stroke, Tag
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.overlays.pen import Movable, Pen
from napari_vesselcrf.gui.overlays.sketch import Sketch
from napari_vesselcrf.gui.session import Session
from napari_vesselcrf.morphometry.regions import DISC_RADIUS, circle

ROLE = "Measurements"
PROPOSED, SETTLED = "#40d8ff", "#00ff66"


class MeasurementLines:
    """Turns the user's lines into edits of the measurements."""

    def __init__(self, session: Session, canvas: Canvas, pen: Pen) -> None:
        self._session, self._canvas, self._pen = session, canvas, pen
        self._sketch = Sketch(canvas, ROLE)
        self._disc: Line | None = None  # as it was drawn, which need not be level

    def refresh(self) -> None:
        """Draw the case's lines, and the disc that its line gives."""
        measured, art = self._measured, Art()
        if (disc := measured.disc) and (line := self._disc_line):
            colour = PROPOSED if measured.disc_source == "proposed" else SETTLED
            outline = circle(disc, DISC_RADIUS)
            ends = [midpoint(own)[0] for own in measured.calibre_lines]
            side = 1 if np.mean(ends or 0) < disc.centre[0] else -1  # away from the calibre lines
            edge = np.add(disc.centre, (side * disc.diameter / 2, 0))
            art = Art(
                [Stroke(outline, colour), Stroke(np.array(line), colour)],
                [Tag(edge, f"Disc {disc.diameter:.0f} px", colour, (side, 0))],
            )
        colour = PROPOSED if measured.calibre_source == "proposed" else SETTLED
        for line in measured.calibre_lines:
            art += width_marks(line, f"{length(line):.1f} px", colour)
        self._sketch.show(art)

    def draw_disc(self) -> None:
        """Zoom to the disc, and take the next line as its diameter."""
        self._zoom_to_disc()
        self._pen.pick_up("add_line", SETTLED, 0, self._disc_drawn)

    def draw_calibre(self) -> None:
        """Zoom to a wide vessel, and take the next lines as its calibre."""
        measured, (rows, columns) = self._measured, self._session.require().fov.shape
        places = [
            *map(midpoint, measured.calibre_lines),
            measured.disc_centre,
            (rows / 2, columns / 2),
        ]
        self._canvas.zoom_to(next(filter(None, places)), 1.8 * measured.disc_diameter)
        self._pen.pick_up("add_line", SETTLED, 0, self._calibre_drawn)

    def move(self) -> None:
        """Let the user drag lines and their ends."""
        self._zoom_to_disc()
        self._pen.move(self._movables)

    @property
    def _measured(self) -> Measurements:
        return self._session.require().record.measurements

    @property
    def _disc_line(self) -> Line | None:
        own, measured = self._disc, self._measured
        if own and (midpoint(own), length(own)) == (measured.disc_centre, measured.disc_diameter):
            return own
        return measured.disc_line

    def _zoom_to_disc(self) -> None:
        if disc := self._measured.disc:
            self._canvas.zoom_to(disc.centre, 3.5 * disc.diameter)
        else:
            self._canvas.fit()

    def _movables(self) -> list[Movable]:
        movables = [
            Movable(np.array(line), partial(self._calibre_moved, index))
            for index, line in enumerate(self._measured.calibre_lines)
        ]
        if line := self._disc_line:
            movables.append(Movable(np.array(line), self._set_disc))
        return movables

    def _disc_drawn(self, ends: Array) -> None:
        check_inside(as_line(ends), self._session.require().fov.shape)
        self._set_disc(ends)

    def _set_disc(self, ends: Array) -> None:
        line, fov = as_line(ends), self._session.require().fov
        # A disc at the edge of the picture may be moved a little way off it.
        if not is_inside(midpoint(line), fov.shape):
            check_inside(line, fov.shape)
        if not fov[tuple(np.round(midpoint(line)).astype(int))]:
            raise VesselError("That line is outside the field of view; draw it across the disc.")
        check_disc(length(line), fov_width(fov))
        measured, self._disc = self._measured.with_disc_line(line), line
        self._session.commit(self._session.require().edited(measurements=measured))

    def _calibre_drawn(self, ends: Array) -> None:
        measured = self._measured
        own = measured.calibre_lines if measured.calibre_source == "drawn" else ()
        self._set_calibres([*own, as_line(ends)][-MAX_CALIBRE_LINES:])

    def _calibre_moved(self, index: int, ends: Array) -> None:
        lines = list(self._measured.calibre_lines)
        lines[index] = as_line(ends)
        self._set_calibres(lines)

    def _set_calibres(self, lines: list[Line]) -> None:
        case = self._session.require()
        for line in lines:
            check_inside(line, case.fov.shape)
        measured = self._measured.with_calibre_lines(tuple(lines))
        self._session.commit(case.edited(measurements=measured))
