"""Named measurements by hand: vessel widths, rulers, angles, areas, and the disc and its cup."""

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from qtpy.QtWidgets import QLineEdit, QWidget

from napari_vesselcrf.anatomy.calibre.calipers import Calibre, measure_calibre
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.drawings import ROUNDED, Drawing, Kind, drawn, handles_of, outline_of
from napari_vesselcrf.case.record import Caliper
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.annotations import BY_HAND, hand_marks
from napari_vesselcrf.export.art import Art, Stroke
from napari_vesselcrf.export.by_hand import hand_lines, hand_rows
from napari_vesselcrf.gui.overlays.pen import Mode, Movable
from napari_vesselcrf.gui.overlays.sketch import Sketch
from napari_vesselcrf.gui.plots import CalibreProfile
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.widgets import Lazy, Table, row, stack

HAND = "By hand"
TRACING = 1.5  # screen pixels by which an area's corners may cut the traced path
ROUND_IT = "Trace round the {0}, or drag across it for a circle. Adjust then reshapes it."
Item = Caliper | Drawing


class HandTab(QWidget):
    """Draw, adjust, rename and delete them."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session, self._canvas, self._pen = bench.session, bench.canvas, bench.pen
        self._sketch = Sketch(bench.canvas, HAND)
        self._table = Table(("Name", "Measures"), 50, self._choose)
        self._table.horizontalHeader().hide()
        self._table.fix_columns(70)
        self._table.wrap_rows()
        self._profile = Lazy(CalibreProfile)
        self._name = QLineEdit(placeholderText="Rename the selected one")
        self._name.editingFinished.connect(self._rename)
        vessel = partial(self._pen.pick_up, "add_line", BY_HAND, 0, self._measure_vessel)
        tools: dict[str, tuple[Callable[[], object], str]] = {
            "Measure a vessel": (vessel, "Drag a short line across one vessel."),
            "Ruler": (partial(self._draw, "ruler", "add_line"), "Drag from one end to the other."),
            "Angle": (self._begin_angle, "Drag from the corner along one arm; click the other."),
            "Area": (partial(self._draw, "area", "add_path"), "Trace once round the area."),
            "Disc": (partial(self._draw, "disc", "add_path"), ROUND_IT.format("optic disc")),
            "Cup": (partial(self._draw, "cup", "add_path"), ROUND_IT.format("cup")),
            "Adjust": (partial(self._pen.move, self._movables), "Drag a handle, or a whole line."),
        }
        *drawing, adjust = (bench.tool(text, *tool) for text, tool in tools.items())
        editing = row(adjust, self._name, bench.button("Delete", self._delete))
        stack(self, row(*drawing), editing, self._table, self._profile)

    def refresh(self) -> None:
        """List and draw them."""
        case = self._session.require()
        self._profile.hide()
        self._table.show_rows(
            [
                (line["name"], "\n".join(f"{name} {text}" for name, text in hand_lines(line)))
                for line in hand_rows(case)
            ]
        )
        self._sketch.show(hand_marks(case.record))

    @property
    def _items(self) -> list[Item]:
        """In the order of the table."""
        record = self._session.require().record
        return [*record.calipers, *record.drawings]

    def _draw(self, kind: Kind, mode: Mode) -> None:
        def add(path: Array) -> None:
            tolerance = TRACING * self._canvas.screen_pixel
            self._add(kind, path if kind == "ruler" else handles_of(kind, path, tolerance))

        disc = self._session.require().record.measurements.disc
        if kind in ROUNDED and disc:
            self._canvas.zoom_to(disc.centre, 2 * disc.diameter)
        self._pen.pick_up(mode, BY_HAND, 0, add)

    def _begin_angle(self) -> None:
        def first_arm(arm: Array) -> None:
            self._pen.pick_up("add_point", BY_HAND, 0, partial(second_arm, arm))
            self._pen.keep(Art([Stroke(arm, BY_HAND)]))
            self._session.say("Now click on the other arm.")

        def second_arm(arm: Array, point: Array) -> None:
            self._begin_angle()
            self._add("angle", np.vstack([arm[::-1], point]))

        self._pen.pick_up("add_line", BY_HAND, 0, first_arm)

    def _add(self, kind: Kind, handles: Array) -> None:
        rounded = (d for d in self._session.require().record.drawings if d.kind in ROUNDED)
        old = next((drawing for drawing in rounded if drawing.kind == kind), None)
        name = kind.capitalize() if kind in ROUNDED else self._free_name(kind.capitalize())
        shape = self._session.require().fov.shape
        self._replace(old, drawn(old.name if old else name, kind, handles, shape))

    def _measure_vessel(self, ends: Array, old: Caliper | None = None) -> None:
        optics = self._session.findings.optics

        def work(case: Case, _: object) -> Calibre:
            diameter = case.record.measurements.disc_diameter
            return measure_calibre(
                case.photograph.pixels, *ends, optics=optics, disc_diameter=diameter
            )

        def done(_: Case, calibre: Calibre) -> None:
            name = old.name if old else self._free_name("Vessel")
            self._replace(
                old, Caliper(name=name, line=calibre.edges, drawn_length=calibre.drawn_length)
            )
            self._profile.chart().show_calibre(calibre)

        self._session.compute(work, done)

    def _movables(self) -> list[Movable]:
        def reshape(old: Drawing, handles: Array) -> None:
            self._replace(old, drawn(old.name, old.kind, handles, case.fov.shape))

        case = self._session.require()
        return [
            Movable(np.array(item.line), partial(self._measure_vessel, old=item))
            if isinstance(item, Caliper)
            else Movable(
                np.array(item.points), partial(reshape, item), partial(outline_of, item.kind)
            )
            for item in self._items
        ]

    def _free_name(self, stem: str) -> str:
        taken = {item.name for item in self._items}
        return next(name for number in count(1) if (name := f"{stem} {number}") not in taken)

    def _choose(self, index: int) -> None:
        item, measured = self._items[index], self._session.require().record.measurements
        points = np.array(item.line if isinstance(item, Caliper) else item.points)
        row, column = (points.min(axis=0) + points.max(axis=0)) / 2
        span = max(measured.disc_diameter, 2 * np.ptp(points, axis=0).max())
        self._canvas.zoom_to((row, column), span)

    def _rename(self) -> None:
        index, name = self._table.selected, self._name.text().strip()
        if index is not None and name:
            self._name.clear()
            self._name.clearFocus()  # gives the keys back to the panel
            item = self._items[index]
            self._replace(item, item.model_copy(update={"name": name}))

    def _delete(self) -> None:
        if (index := self._table.selected) is None:
            raise VesselError("Select a measurement in the table first.")
        self._replace(self._items[index], None)

    def _replace(self, old: Item | None, new: Item | None) -> None:
        items = self._items
        place = items.index(old) if old in items else len(items)
        items[place : place + 1] = [new] if new else []
        self._session.commit(
            self._session.require().noting(
                calipers=[item for item in items if isinstance(item, Caliper)],
                drawings=[item for item in items if isinstance(item, Drawing)],
            )
        )
        if new:
            self._table.select(self._items.index(new))
