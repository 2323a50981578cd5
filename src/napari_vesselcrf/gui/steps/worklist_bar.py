"""Who is grading, and the controls for stepping through a folder."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from qtpy.QtCore import QEvent, QObject, Qt
from qtpy.QtGui import QKeySequence, QShortcut
from qtpy.QtWidgets import QComboBox, QLineEdit, QPushButton, QWidget

from napari_vesselcrf.batch.ledger import FILE_NAME
from napari_vesselcrf.batch.readings import folder_of_shelf
from napari_vesselcrf.gui.latch import Latch
from napari_vesselcrf.gui.steps.second_reading import SecondReadingButton
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.steps.ungradable import UngradableButton
from napari_vesselcrf.gui.widgets import ask_for_folder, row, sentence, stack
from napari_vesselcrf.gui.worklist import Worklist
from napari_vesselcrf.io.names import person
from napari_vesselcrf.study.disputes import caption
from napari_vesselcrf.study.listing import RESULTS_FOLDER, list_regrading

SHORTEST_LOOK = 0.3  # seconds; a key that comes sooner was meant for the photograph before


class WorklistBar(QWidget):
    """All but its first row is hidden until a folder is opened."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session = session = bench.session
        self.worklist = worklist = Worklist(session)
        self._d_key = Latch(Qt.Key.Key_D, self)
        self._listed: object = None
        self._marks: list[str] = []
        self.grader = QLineEdit(session.grader, placeholderText="Grader's name")
        self.grader.setToolTip("Your work is kept under this name")
        self.grader.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # or it would take the first keys
        self.grader.textEdited.connect(session.set_grader)
        self.grader.editingFinished.connect(session.sign_unnamed_work)
        self.grader.returnPressed.connect(self.grader.clearFocus)
        self.ungradable = UngradableButton(bench)
        self.second_reading = SecondReadingButton(bench, worklist)
        self.names, self.readings, self.state = _narrow_box(), _narrow_box(), sentence()
        self.names.setPlaceholderText("Not from the folder")
        self.names.activated.connect(self._choose)
        self.readings.activated.connect(
            bench.guarded(lambda: worklist.show_reading(self.readings.currentData()))
        )
        self._controls = row(
            bench.button("◀", partial(worklist.step, -1), "Save, and go back (Page Up)"),
            self.names,
            bench.button("▶", partial(worklist.step, 1), "Save, and go on (Page Down)"),
            bench.button(
                "Flag", partial(worklist.mark, "flagged"), "Flag for a second look, and go on"
            ),
            bench.button("Done", partial(worklist.mark, "done"), "Mark as done, and go on (D)"),
        )
        self._controls.layout().setStretch(1, 1)
        for button in self._controls.findChildren(QPushButton):
            button.installEventFilter(self)
        always = row(self.grader, self.ungradable, self.second_reading)
        stack(self, always, self._controls, self.state, self.readings)
        # Our own tables and boxes would take these keys before napari heard of them.
        for key, action in self.shortcuts().items():
            shortcut = QShortcut(QKeySequence(key.replace("Page", "Pg")), self)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(bench.guarded(action))
        worklist.changed.connect(self._refresh)
        session.grader_changed.connect(self._refresh)
        session.folder_chosen.connect(self._open)
        self._refresh()

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        """Its shortcuts, by napari's names for the keys."""
        return {
            "D": self._done,
            "U": self.ungradable.offer,
            "PageUp": partial(self.worklist.step, -1),
            "PageDown": partial(self.worklist.step, 1),
        }

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A double click would mark the next photograph before anyone had seen it."""
        return event.type() == QEvent.Type.MouseButtonDblClick

    def _done(self) -> None:
        if self._d_key.is_new_press() and self.worklist.seconds_on_show >= SHORTEST_LOOK:
            self.worklist.mark("done")

    def _open(self, folder: Path) -> None:
        if folder_of_shelf(folder.resolve()):
            self.worklist.take_up(partial(list_regrading, folder.resolve()))
            return
        results: Path | None = folder if (folder / FILE_NAME).exists() else folder / RESULTS_FOLDER
        if results != folder and not os.access(folder, os.W_OK):
            results = ask_for_folder(self, "That folder is read-only. Where should the results go?")
        if results:
            self.worklist.open(folder, results)

    def _choose(self, index: int) -> None:
        self._refresh()  # the name changes only once its photograph is on show
        self.worklist.go(index)

    def _refresh(self) -> None:
        worklist, session = self.worklist, self._session
        if self.grader.text().split() != session.grader.split():
            self.grader.setText(session.grader)
        self.grader.setEnabled(not (worklist.listing.regrading and worklist.showing_current))
        self._controls.setVisible(bool(worklist.listing.entries))
        self._list_names()
        self.state.setText(self._state())
        self.state.setVisible(bool(self.state.text()))
        self.readings.clear()
        self.readings.setVisible(worklist.dispute is not None)
        if dispute := worklist.dispute:
            for shelf, reading in dispute.readings.items():
                self.readings.addItem(caption(reading), shelf)
            self.readings.setCurrentIndex(self.readings.findData(session.settling))

    def _state(self) -> str:
        worklist, case = self.worklist, self._session.case
        if dispute := worklist.dispute:
            return f"{dispute.extent} Choose one below, correct it if need be, and press Done."
        if (plan := worklist.listing.regrading) and worklist.showing_current:
            return f"Masked regrading, round {plan.round}: no other reading is shown."
        earlier = case.record.grader if case else ""
        if earlier and person(earlier) != person(self._session.grader):
            return f"Read by {earlier}. If you change it, both readings are kept."
        return ""

    def _list_names(self) -> None:
        worklist = self.worklist
        entries, marks = worklist.listing.entries, worklist.listing.marks
        if entries is not self._listed:
            self.names.clear()
            self.names.addItems([self._title(index) for index in range(len(entries))])
        elif marks != self._marks:
            for index in (i for i, mark in enumerate(marks) if mark != self._marks[i]):
                self.names.setItemText(index, self._title(index))
        self._listed, self._marks = entries, list(marks)
        self.names.setCurrentIndex(worklist.index if worklist.showing_current else -1)

    def _title(self, index: int) -> str:
        entries, mark = self.worklist.listing.entries, self.worklist.listing.marks[index]
        return f"{index + 1}/{len(entries)} {entries[index].label}" + f" ({mark})" * bool(mark)


def _narrow_box() -> QComboBox:
    """One that long names do not widen."""
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box
