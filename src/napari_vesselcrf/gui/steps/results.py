"""Step 5: read, correct and export the measures."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from qtpy.QtWidgets import QLineEdit, QMenu, QPushButton, QTabWidget

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.case.analysis import refreshed
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.by_hand import write_by_hand
from napari_vesselcrf.export.headline import headline
from napari_vesselcrf.export.pages import write_report
from napari_vesselcrf.export.rows import region_rows, write_calipers, write_segments, write_summary
from napari_vesselcrf.gui.overlays.classes import CLASSES, ClassLines
from napari_vesselcrf.gui.steps.by_hand import HAND, HandTab
from napari_vesselcrf.gui.steps.scale_box import ScaleBox
from napari_vesselcrf.gui.steps.segments import SELECTED, SegmentTable
from napari_vesselcrf.gui.steps.sites import SITES, SiteTab
from napari_vesselcrf.gui.steps.step import Bench, Step
from napari_vesselcrf.gui.steps.summary import SummaryTab
from napari_vesselcrf.gui.steps.visits import VisitTab
from napari_vesselcrf.gui.widgets import row, sentence
from napari_vesselcrf.io.tables import write_sheet
from napari_vesselcrf.morphometry.classes import ClassEdit, VesselClass
from napari_vesselcrf.morphometry.regional import REGION_COLUMNS
from napari_vesselcrf.morphometry.trees import segment_at

ONE_SEGMENT = "Its branches follow; hold Shift for one segment only."
CLICK_SLACK = 1 / 15  # DD
HEADLINE_LETTERS = 50


class ResultsStep(Step):
    """The figures, the vessels behind them, and the exports."""

    TITLE = "5  Results"
    LAYERS = (CLASSES, SITES, SELECTED, HAND)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._classes = ClassLines(self.canvas, CLASSES, self._clicked)
        self._headline = sentence()
        self._headline.setObjectName("headline")
        self._summary = SummaryTab(bench)
        self._sites, self._segments = SiteTab(bench), SegmentTable(self.canvas)
        self._by_hand, self._visits, self._tabs = HandTab(bench), VisitTab(bench), QTabWidget()
        for widget, title in (
            (self._sites, "Vessels"),
            (self._summary, "Summary"),
            (self._by_hand, "By hand"),
            (self._segments, "Segments"),
            (self._visits, "Visits"),
        ):
            self._tabs.addTab(widget, title)
        self._tabs.currentChanged.connect(self._change_tab)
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
        self._scale = ScaleBox(bench)
        self._note = QLineEdit(placeholderText="Note")
        self._note.textEdited.connect(bench.guarded(self._set_note))
        self._note.returnPressed.connect(self._note.clearFocus)
        tables, menu = QPushButton("CSV"), QMenu(self)
        tables.setMenu(menu)
        tables.setMinimumWidth(62)
        for title, export in {
            "Summary…": lambda: self._export("_summary.csv", write_summary),
            "Segments…": lambda: self._export("_segments.csv", write_segments),
            "Regions…": lambda: self._export("_regions.csv", _write_regions),
            "Everything by hand…": lambda: self._export_drawn("_by_hand.csv", write_by_hand),
            "Calipers…": self._export_calipers,
        }.items():
            menu.addAction(title, bench.guarded(export))
        self.assemble(
            bench.button("Export report…", lambda: self._export("_report.html", write_report)),
            self._headline,
            row(*self._class_tools.values()),
            self._tabs,
            row(self._note, self._scale, tables),
        )
        self.session.findings.measured.connect(self._show_measures)

    @property
    def done(self) -> bool:
        """Once the photograph is marked as done."""
        return self.session.case is not None and self.session.case.record.mark == "done"

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        """Those of the tab that compares two visits."""
        return self._visits.shortcuts()

    def refresh(self) -> None:
        """Show what a person entered, and the latest measures."""
        if (case := self.session.case) is None:
            self.advice.setText("Open a photograph first.")
            return
        self._show_measures()
        self._by_hand.refresh()
        if self._note.text() != case.record.note:
            self._note.setText(case.record.note)
        self._scale.refresh()

    def _show_measures(self) -> None:
        case, measures = self.session.case, self.session.findings.measures
        if not self.active or case is None:
            return
        self._classes.show(measures)
        self._sites.show_measures(measures)
        tab = self._tabs.currentWidget()  # this long table is filled only while it is in sight
        self._segments.show_measures(measures if tab is self._segments else None)
        self._summary.show_measures(measures)
        figures, remark = headline(measures.summary) if measures else ([], "")
        texts = [f"{name} {text}" for name, text in figures]
        # Two equivalents share a line, unless their names are the long ones.
        beside = "   " if len(" ".join(texts[1:])) < HEADLINE_LETTERS else "\n"
        lines = ["".join(texts[:1]), beside.join(texts[1:])]
        self._headline.setText("\n".join(filter(None, lines)))
        self._headline.setVisible(bool(texts))
        if measures is None:
            self.advice.setText("Press Segment first." if case.segmented is None else "Measuring…")
        else:
            self.advice.setText("Arteries red, veins blue. " * (not self._is_bare) + remark)
        for role in (CLASSES, SITES):
            self.canvas.set_shown(role, not self._is_bare)
        if not self._is_bare and self.bench.tools.checkedButton() is None:
            self._classes.listen()

    @property
    def _is_bare(self) -> bool:
        """Whether the tab is one in which our lines would hide what a person is judging."""
        return self._tabs.currentWidget() in (self._by_hand, self._visits)

    def _change_tab(self) -> None:
        if self._is_bare or self.bench.tools.checkedButton() not in self._class_tools.values():
            self.bench.put_tools_down()  # its button, or what it works on, has gone out of sight
            self.session.say("")
        self._show_measures()

    def _listen(self) -> None:
        self.session.require(segmented=True)
        if self._is_bare:
            self._tabs.setCurrentWidget(self._sites)
        self._show_measures()
        self._classes.listen()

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
        elif self._sites.select_at(point, CLICK_SLACK * measures.retina.disc_diameter):
            self._tabs.setCurrentWidget(self._sites)
        else:
            self._tabs.setCurrentWidget(self._segments)
            self._segments.select(index)

    def _set_note(self) -> None:
        self.session.commit(self.session.require().noting(note=self._note.text()), undoable=False)

    def _export(self, ending: str, write: Callable[[Path, Measures], None]) -> None:
        case, previous = self.session.require(segmented=True), self.session.findings.measures
        models = self.session.models_for(case)
        self.enter()
        self.export(
            ending,
            f"*{Path(ending).suffix}",
            lambda path: write(path, measure(refreshed(case, models), previous)),
        )

    def _export_drawn(self, ending: str, write: Callable[[Path, Case], None]) -> None:
        case = self.session.require()
        self.export(ending, "*.csv", lambda path: write(path, case))

    def _export_calipers(self) -> None:
        self._export_drawn("_calipers.csv", write_calipers)


def _write_regions(path: Path, measures: Measures) -> None:
    write_sheet(path, REGION_COLUMNS, region_rows(measures))
