"""The dock: five steps read from top to bottom, one of them open at a time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import napari
from napari.layers import Vectors
from qtpy.QtCore import QSize, Qt
from qtpy.QtWidgets import (
    QApplication,
    QButtonGroup,
    QFrame,
    QOpenGLWidget,
    QProgressBar,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from napari_vesselcrf.case.archive import SUFFIX
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.inputs import WheelGuard
from napari_vesselcrf.gui.keys import Held
from napari_vesselcrf.gui.overlays.masks import PaintedMask
from napari_vesselcrf.gui.overlays.pen import Pen
from napari_vesselcrf.gui.session import Session
from napari_vesselcrf.gui.steps.measure import MeasureStep
from napari_vesselcrf.gui.steps.open import OpenStep
from napari_vesselcrf.gui.steps.results import ResultsStep
from napari_vesselcrf.gui.steps.review import ReviewStep
from napari_vesselcrf.gui.steps.segment import SegmentStep
from napari_vesselcrf.gui.steps.step import VESSELS, Bench, Step
from napari_vesselcrf.gui.steps.worklist_bar import WorklistBar
from napari_vesselcrf.gui.storage import case_beside
from napari_vesselcrf.gui.view_bar import ViewBar
from napari_vesselcrf.gui.widgets import ask_to_save, column, row, sentence
from napari_vesselcrf.model.file import SHIPPED_MODELS, load_model
from napari_vesselcrf.review.corrections import Corrections
from napari_vesselcrf.warm_up import warm_up

HINT = "V: next view  ·  hold H: hide the lines  ·  hold Space: pan  ·  scroll: zoom"
STYLE = """
QPushButton#heading { text-align: left; font-weight: bold; }
QPushButton#next { background: #1565c0; color: white; }
QPushButton#next:hover { background: #1e88e5; }
QLabel#tick { color: #69f0ae; background: transparent; font-weight: bold; }
QLabel#headline { font-weight: bold; }
QLabel#problem { background: #ffe0b2; color: #4e2600; padding: 3px; }
QLabel#news { background: #bbdefb; color: #002147; padding: 3px; }
"""


class VesselPanel(QWidget):
    """The plugin's widget."""

    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        self.session = session = Session()
        self.canvas = canvas = Canvas(napari_viewer, session.complain)
        self._bench = bench = Bench(
            session, canvas, Pen(canvas), QButtonGroup(self, exclusive=False)
        )
        self._vessels = PaintedMask(session, canvas, VESSELS, "#00e5ff", 0.7, self._vessels_painted)
        self.steps = (
            OpenStep(bench),
            MeasureStep(bench),
            SegmentStep(bench),
            ReviewStep(bench),
            ResultsStep(bench),
        )
        self._open, self._measure, self._segment, self._review, self._results = self.steps
        self.worklist_bar, self._view_bar = WorklistBar(bench), ViewBar(bench)
        self._interrupted: Step | None = None  # by a photograph that had no mask
        self._lay_out()
        WheelGuard(self)
        for step in self.steps:
            step.entered.connect(self._choose)
            step.progressed.connect(self._mark_steps)
        self._review.disc_refused.connect(self._measure.redraw_disc)
        session.opened.connect(self._show_photograph)
        session.changed.connect(self._refresh)
        session.segmented.connect(self._show_vessels)
        session.said.connect(self._say)
        session.alerted.connect(self._show_alert)
        for queue in (session.jobs, session.disk):
            queue.activity.connect(self._show_activity)
        self._listen_to(napari_viewer)
        self._enter(self._open)
        # napari loads several libraries for its first layer, which would stall the window.
        session.findings.jobs.submit(lambda _: Vectors(ndim=2))
        for name in SHIPPED_MODELS:
            session.findings.jobs.submit(partial(_warm_up, name))

    def _lay_out(self) -> None:
        button = self._bench.button
        self.message, self._progress = sentence(), QProgressBar()
        self.warnings, self.alert = sentence(), sentence()
        self._alert = row(self.alert, button("OK", lambda: self._show_alert("")))
        self._alert.layout().setStretch(0, 1)
        for label in (self.warnings, self.alert):
            label.setObjectName("problem")
        self._activity = row(self._progress, button("Cancel", self._cancel))
        self._undo, self._redo = (
            button("Undo", self.session.undo),
            button("Redo", self.session.redo),
        )
        self._save = button(
            "Save case", self._save_case, "Everything about this photograph, in one file"
        )
        save_as = button("Save as…", lambda: self._save_case(ask=True))
        steps = column(*self.steps)
        steps.layout().setAlignment(Qt.AlignmentFlag.AlignTop)  # unless a table wants the room
        scroll = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(steps)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 2)
        layout.setSpacing(3)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        footer = row(self._undo, self._redo, self._save, save_as)
        notices = (self._alert, self.warnings, self.message, self._activity)
        for widget in (self.worklist_bar, scroll, *notices, self._view_bar, footer):
            layout.addWidget(widget)
        for notice in notices:
            notice.hide()
        self.setMinimumWidth(380)
        self.setStyleSheet(STYLE)

    def sizeHint(self) -> QSize:
        """As tall as the dock allows."""
        return QSize(380, 2000)

    def _listen_to(self, viewer: Any) -> None:
        session, canvas = self.session, self.canvas
        self._peek = Held(canvas.hide_overlays)
        keys: dict[str, Callable[..., object]] = {
            **{
                key: self._bench.guarded(action)
                for part in (*self.steps, self.worklist_bar, self._view_bar)
                for key, action in part.shortcuts().items()
            },
            "H": self._peek.binding(),
            "Control-Z": self._bench.guarded(session.undo),
            "Control-Shift-Z": self._bench.guarded(session.redo),
        }
        canvas.keys.bind(keys, HINT)
        events = viewer.layers.events
        handlers = {events.inserted: self._layer_added, events.removing: self._layer_going}
        for event, handler in handlers.items():
            event.connect(handler)

        def let_go() -> None:
            if not canvas.closed:
                canvas.close()
                session.close()
                for event, handler in handlers.items():
                    event.disconnect(handler)

        self.destroyed.connect(let_go)
        QApplication.instance().aboutToQuit.connect(session.close)
        # The release of a held key goes to whichever window has the focus by then.
        QApplication.instance().focusWindowChanged.connect(self._let_go_of_keys)
        canvas.soon(self._take_up_what_is_open)

    def _take_up_what_is_open(self) -> None:
        layers, last_shown = self.canvas.viewer.layers, self.canvas.clear_leftovers()
        if self.session.disk.busy:
            return
        for layer in [*layers, layers.selection.active]:
            self._open.layer_added(layer)  # the last one to be opened wins
        if last_shown:
            self.session.open(last_shown)

    def _layer_added(self, event: Any) -> None:
        self._open.layer_added(event.value)
        self._open.refresh_if_active()

    def _layer_going(self) -> None:
        for tool in self._bench.tools.buttons():
            tool.setChecked(False)
        self._bench.pen.put_down()
        # napari frees the layer's graphics in whichever OpenGL context is current, and crashes
        # later if that is not its canvas's.
        top: QWidget = self
        while top.parentWidget():
            top = top.parentWidget()
        for surface in top.findChildren(QOpenGLWidget):
            surface.makeCurrent()

    def _let_go_of_keys(self, _: object) -> None:
        self._peek.let_go()

    def _choose(self, step: Step) -> None:
        if step not in (self._open, self._measure):
            self._interrupted = None
        self._enter(step)

    def _enter(self, chosen: Step) -> None:
        self._bench.put_tools_down()
        for step in self.steps:
            step.heading.setChecked(step is chosen)
            step.body.setVisible(step is chosen)
        if self.session.case:
            self.canvas.restore_photograph()
        self.canvas.show_only(chosen.LAYERS)
        self._say("", False)
        self._refresh()

    def _show_photograph(self, layer: Any) -> None:
        case = self.session.require()
        self.canvas.show_photograph(case.photograph, layer)
        later = [step for step in self.steps[1:] if step.active] or [self._review]
        resumed = self._interrupted or later[0]
        self._interrupted = resumed if case.segmented is None else None
        self._enter(self._measure if case.segmented is None else resumed)
        self._view_bar.refresh()

    def _show_vessels(self) -> None:
        if not (self._review.active or self._results.active):
            self._enter(self._segment)
            self.canvas.fit()

    def _refresh(self) -> None:
        session, case = self.session, self.session.case
        self._vessels.show_mask(case.vessels if case and case.segmented is not None else None)
        for step in self.steps:
            step.refresh_if_active()
        self._bench.pen.refresh()
        if self._review.active or self._results.active:
            session.refresh_mask()
        self.warnings.setText(" ".join(case.cautions) if case else "")
        self.warnings.setVisible(bool(self.warnings.text()))
        self._undo.setEnabled(bool(session.past))
        self._redo.setEnabled(bool(session.future))
        self._save.setEnabled(session.unsaved)

    def _mark_steps(self) -> None:
        done = [self.session.case is not None, *(step.done for step in self.steps[1:])]
        here = next((i for i, step in enumerate(self.steps) if step.active), 0)
        # Nothing can be done without a photograph, nor after Segment without a mask.
        start = 0 if not done[0] else here if self._segment.done else min(here, 2)
        ahead = [
            step
            for step, is_done in zip(self.steps[start:], done[start:], strict=True)
            if not is_done
        ]
        for step, is_done in zip(self.steps, done, strict=True):
            step.mark(done=is_done, is_next=step in ahead[:1])

    def _vessels_painted(self, added: Array, removed: Array) -> None:
        self.session.commit(self.session.require().corrected(Corrections(added, removed)))

    def _say(self, text: str, is_problem: bool) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))
        self.message.setObjectName("problem" if is_problem else "news")
        self.message.style().polish(self.message)

    def _show_alert(self, text: str) -> None:
        self.alert.setText(text)
        self._alert.setVisible(bool(text))

    def _show_activity(self, stage: str, done: float) -> None:
        self._activity.setVisible(self.session.jobs.announced or self.session.disk.announced)
        if stage:
            self._progress.setFormat(f"{stage}…")
            self._progress.setValue(round(100 * done))

    def _cancel(self) -> None:
        for key in ("segment", "compare", "map"):
            self.session.jobs.cancel(key)
        self.session.disk.cancel("open")
        self.session.say("Cancelled.")

    def _save_case(self, ask: bool = False) -> None:
        photograph, path = self.session.require().photograph, self.session.home
        if ask or path is None:
            suggestion = path or case_beside(photograph.path or Path.home() / "photograph")
            path = ask_to_save(self, "Save the case", suggestion, f"Cases (*{SUFFIX})")
        if path:
            path = path if path.suffix == SUFFIX else path.with_name(path.name + SUFFIX)
            # A folder's case stays the folder's, or its row would stop following the edits.
            in_folder = self.worklist_bar.worklist.showing_current and path != self.session.home
            self.session.save(path, as_copy=in_folder)


def _warm_up(model: str, _: object) -> None:
    warm_up(load_model(model))
