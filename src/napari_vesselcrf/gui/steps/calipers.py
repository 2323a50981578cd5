"""Named manual measurements of single vessels."""

from itertools import count

from qtpy.QtWidgets import QLineEdit, QWidget

from napari_vesselcrf.anatomy.calibre.calipers import measure_calibre
from napari_vesselcrf.anatomy.lines import midpoint
from napari_vesselcrf.case.record import Caliper
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.rows import caliper_rows
from napari_vesselcrf.gui.overlays.shapes import Curve, CurveOverlay
from napari_vesselcrf.gui.plots import CalibreProfile
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.widgets import Lazy, Table, row, stack

CALIPERS = "Calipers"
COLUMNS = {"name": "Name", "width_px": "px", "width_um": "µm", "drawn_length_px": "Drawn px"}


class CaliperTab(QWidget):
    """Draw, rename and delete them."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._session = bench, bench.session
        self._overlay = CurveOverlay(bench.canvas, CALIPERS)
        self._table = Table(list(COLUMNS.values()), 64, self._choose)
        self._profile = Lazy(CalibreProfile)
        self._name = QLineEdit()
        self._name.setPlaceholderText("Rename the selected one")
        self._name.editingFinished.connect(self._rename)
        draw = bench.tool("Measure a vessel", self._pick_up, "Drag roughly across any vessel.")
        controls = row(draw, self._name, bench.button("Delete", self._delete))
        stack(self, controls, self._table, self._profile)
        self._session.opened.connect(self._profile.hide)

    def refresh(self) -> None:
        """List and draw the case's calipers."""
        case = self._session.require()
        self._table.show_rows([[row[column] for column in COLUMNS] for row in caliper_rows(case)])
        width = case.record.measurements.disc_diameter / 150
        self._overlay.show([Curve(c.line, "#00ff66", width, c.name) for c in case.record.calipers])

    def _pick_up(self) -> None:
        width = self._session.require().record.measurements.disc_diameter / 150
        self._bench.pen.pick_up("add_line", "#00ff66", width, self._add)

    def _add(self, points: Array) -> None:
        case = self._session.require()
        calibre = measure_calibre(
            case.photograph.pixels, points[0], points[-1], optics=self._session.findings.optics
        )
        taken = {caliper.name for caliper in case.record.calipers}
        name = next(name for number in count(1) if (name := f"Vessel {number}") not in taken)
        self._set(
            [
                *case.record.calipers,
                Caliper(name=name, line=calibre.edges, drawn_length=calibre.drawn_length),
            ]
        )
        self._profile.chart().show_calibre(calibre)
        self._table.select(len(case.record.calipers))

    def _choose(self, index: int) -> None:
        record = self._session.require().record
        self._bench.canvas.zoom_to(
            midpoint(record.calipers[index].line), record.measurements.disc_diameter
        )

    def _rename(self) -> None:
        index, name = self._table.selected, self._name.text().strip()
        if index is not None and name:
            self._name.clear()
            calipers = list(self._session.require().record.calipers)
            calipers[index] = calipers[index].model_copy(update={"name": name})
            self._set(calipers)

    def _delete(self) -> None:
        if (index := self._table.selected) is None:
            raise VesselError("Select a measurement in the table first.")
        calipers = self._session.require().record.calipers
        self._profile.hide()
        self._set([*calipers[:index], *calipers[index + 1 :]])

    def _set(self, calipers: list[Caliper]) -> None:
        self._session.commit(self._session.require().noting(calipers=calipers))
