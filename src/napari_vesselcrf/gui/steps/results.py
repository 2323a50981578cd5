"""Step 5: read, correct and export the measures."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from qtpy.QtCore import QSignalBlocker
from qtpy.QtWidgets import QDoubleSpinBox, QLineEdit, QMenu, QPushButton, QTabWidget

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.case.analysis import refreshed
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.pages import write_report
from napari_vesselcrf.export.rows import segment_rows, write_calipers, write_segments, write_summary
from napari_vesselcrf.gui.overlays.results import CLASSES, SELECTED, ZONES, ResultLayers
from napari_vesselcrf.gui.steps.calipers import CALIPERS, CaliperTab
from napari_vesselcrf.gui.steps.step import Bench, Step
from napari_vesselcrf.gui.widgets import Table, row, sentence
from napari_vesselcrf.morphometry.classes import ClassEdit, VesselClass
from napari_vesselcrf.morphometry.figures import used_trunks
from napari_vesselcrf.morphometry.summary import Summary
from napari_vesselcrf.morphometry.trees import segment_at

ONE_SEGMENT = "Its branches follow; hold Shift for one segment only."
CLICK_SLACK = 1 / 15  # DD
SEGMENT_COLUMNS = {
    "segment": "No.",
    "class": "Class",
    "length_px": "Length px",
    "calibre_px": "Calibre px",
    "arc_over_chord": "Arc/chord",
}


class ResultsStep(Step):
    """The figures, the vessels behind them, and the exports."""

    TITLE = "5  Results"
    LAYERS = (CLASSES, ZONES, SELECTED, CALIPERS)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._layers = ResultLayers(self.canvas, self.session.findings, self._clicked)
        self._headline = sentence()
        self._headline.setObjectName("headline")
        self._summary = Table(("Measure", "Value"), 240)
        self._summary.horizontalHeader().hide()
        self._segments = Table(list(SEGMENT_COLUMNS.values()), 120, self._show_segment)
        self._calipers, self._tabs = CaliperTab(bench), QTabWidget()
        for widget, title in (
            (self._summary, "Summary"),
            (self._segments, "Segments"),
            (self._calipers, "Calipers"),
        ):
            self._tabs.addTab(widget, title)
        self._class_tools: dict[VesselClass, QPushButton] = {
            "artery": bench.tool(
                "Make artery", self._listen, f"Click a vessel to make it an artery. {ONE_SEGMENT}"
            ),
            "vein": bench.tool(
                "Make vein", self._listen, f"Click a vessel to make it a vein. {ONE_SEGMENT}"
            ),
            "excluded": bench.tool(
                "Exclude",
                self._listen,
                f"Click a vessel to leave it out of CRAE and CRVE. {ONE_SEGMENT}",
            ),
        }
        self._scale = QDoubleSpinBox(
            decimals=3, maximum=200, suffix=" µm/px", keyboardTracking=False
        )
        self._scale.setSpecialValueText("Scale: automatic")
        self._scale.setToolTip("Type the camera's microns per pixel; 0 for automatic")
        self._scale.valueChanged.connect(bench.guarded(self._set_scale))
        self._grader, self._note = (
            QLineEdit(placeholderText="Grader"),
            QLineEdit(placeholderText="Note"),
        )
        for box in (self._grader, self._note):
            box.textEdited.connect(bench.guarded(self._set_notes))
        tables, menu = QPushButton("Export CSV"), QMenu(self)
        tables.setMenu(menu)
        menu.addAction(
            "Summary…", bench.guarded(lambda: self._export("_summary.csv", write_summary))
        )
        menu.addAction(
            "Segments…", bench.guarded(lambda: self._export("_segments.csv", write_segments))
        )
        menu.addAction("Calipers…", bench.guarded(self._export_calipers))
        self.assemble(
            bench.button("Export report…", lambda: self._export("_report.html", write_report)),
            self._headline,
            row(*self._class_tools.values()),
            self._tabs,
            row(self._grader, self._note),
            row(self._scale, tables),
        )
        self.session.findings.measured.connect(self.refresh_if_active)

    def refresh(self) -> None:
        """Show the latest measures."""
        case, measures = self.session.case, self.session.findings.measures
        if case is None:
            self.advice.setText("Open a photograph first.")
            return
        self._layers.refresh()
        self._calipers.refresh()
        for box, text in (
            (self._grader, case.record.grader or self.session.grader),
            (self._note, case.record.note),
        ):
            if box.text() != text:
                box.setText(text)
        with QSignalBlocker(self._scale):
            self._scale.setValue(case.record.microns_per_pixel or 0)
        if measures is None:
            self.advice.setText("Press Segment first." if case.segmented is None else "Measuring…")
        elif used_trunks(measures.retina):
            self.advice.setText(
                "Check the yellow vessels, which give the AVR: arteries red, veins blue."
            )
        else:
            self.advice.setText("Arteries are red and veins blue.")
        self._headline.setText(_headline(measures.summary) if measures else "")
        self._summary.show_rows([line[1:] for line in measures.summary.lines()] if measures else [])
        self._summary.resizeRowsToContents()
        rows = segment_rows(measures) if measures else []
        self._segments.show_rows([[row[column] for column in SEGMENT_COLUMNS] for row in rows])
        self._layers.select(self._segments.selected)
        if self.bench.tools.checkedButton() is None:
            self._layers.listen()

    def _listen(self) -> None:
        self.session.require(segmented=True)
        self._layers.refresh()
        self._layers.listen()

    def _clicked(self, point: Point, only_segment: bool) -> None:
        case, measures = self.session.require(), self.session.findings.measures
        kind = next((kind for kind, tool in self._class_tools.items() if tool.isChecked()), None)
        index = segment_at(measures.graph, point, CLICK_SLACK) if measures else None
        if measures is None or index is None:
            if kind:
                raise VesselError("There is no vessel there; click on one.")
        elif kind:
            points = measures.graph.segments[index].points
            scope: Literal["segment", "vessel"] = "segment" if only_segment else "vessel"
            edit = ClassEdit(point=points[len(points) // 2].tolist(), kind=kind, scope=scope)
            self.session.commit(case.edited(class_edits=(*case.record.class_edits, edit)))
        else:
            self._tabs.setCurrentWidget(self._segments)
            self._segments.select(index)
            self._layers.select(index)

    def _show_segment(self, index: int) -> None:
        if measures := self.session.findings.measures:
            segment, diameter = (
                measures.graph.segments[index],
                measures.case.record.measurements.disc_diameter,
            )
            self._layers.select(index)
            self.canvas.zoom_to(
                segment.points[len(segment.points) // 2], max(1.3 * segment.length, 2 * diameter)
            )

    def _set_scale(self) -> None:
        try:
            case = self.session.require().with_scale(self._scale.value() or None)
        except VesselError:
            self.refresh()
            raise
        self.session.commit(case.edited())

    def _set_notes(self) -> None:
        self.session.grader = self._grader.text()
        case = self.session.require().noting(grader=self._grader.text(), note=self._note.text())
        self.session.commit(case, undoable=False)

    def _export(self, ending: str, write: Callable[[Path, Measures], None]) -> None:
        case, previous = self.session.require(segmented=True), self.session.findings.measures
        models = self.session.models_for(case)
        self.enter()
        self.export(
            ending,
            f"*{Path(ending).suffix}",
            lambda path: write(path, measure(refreshed(case, models), previous)),
        )

    def _export_calipers(self) -> None:
        case = self.session.require()
        self.export("_calipers.csv", "*.csv", lambda path: write_calipers(path, case))


def _headline(summary: Summary) -> str:
    if "avr" not in summary.reasons:
        avr, crae, crve = map(summary.text, ("avr", "crae_um", "crve_um"))
        return (
            f"AVR {avr}\nCRAE {crae} µm   CRVE {crve} µm\nScale: {summary.values['scale_source']}"
        )
    temporal = "" if "avr_temporal" in summary.reasons else summary.text("avr_temporal")
    return (
        f"Temporal AVR {temporal}\n" * bool(temporal)
        + f"No standard AVR: {summary.reasons['avr']}."
    )
