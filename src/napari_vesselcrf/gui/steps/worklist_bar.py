"""The controls for stepping through a folder."""

import os
from collections.abc import Callable
from pathlib import Path

from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QComboBox, QPushButton, QWidget

from napari_vesselcrf.batch.ledger import FILE_NAME
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.storage import RESULTS_FOLDER
from napari_vesselcrf.gui.widgets import ask_for_folder, row, stack
from napari_vesselcrf.gui.worklist import Worklist


class WorklistBar(QWidget):
    """Hidden until a folder is opened."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.worklist = worklist = Worklist(bench.session)
        self._listed: object = None
        self._names = QComboBox()
        self._names.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._names.setPlaceholderText("Not from the folder")
        self._names.activated.connect(self._choose)
        self._marks: list[str] = []
        controls = row(
            bench.button(
                "◀",
                lambda: worklist.step(-1),
                "Save, and go to the previous photograph",
            ),
            self._names,
            bench.button("▶", lambda: worklist.step(1), "Save, and go to the next photograph"),
            bench.button(
                "Flag", lambda: worklist.mark("flagged"), "Flag for a second look, and go on"
            ),
            bench.button("Done", lambda: worklist.mark("done"), "Mark as done, and go on"),
        )
        controls.layout().setStretch(1, 1)
        for button in controls.findChildren(QPushButton):
            button.installEventFilter(self)
        stack(self, controls)
        self.hide()
        worklist.changed.connect(self._refresh)
        bench.session.folder_chosen.connect(self._open)

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        """Its shortcuts, by napari's names for the keys."""
        return {"D": lambda: self.worklist.mark("done")}

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A double click would mark the next photograph before anyone had seen it."""
        return event.type() == QEvent.Type.MouseButtonDblClick

    def _open(self, folder: Path) -> None:
        results: Path | None = folder if (folder / FILE_NAME).exists() else folder / RESULTS_FOLDER
        if results != folder and not os.access(folder, os.W_OK):
            results = ask_for_folder(self, "That folder is read-only. Where should the results go?")
        if results:
            self.worklist.open(folder, results)

    def _choose(self, index: int) -> None:
        self._refresh()  # the name changes only once its photograph is on show
        self.worklist.go(index)

    def _refresh(self) -> None:
        entries, marks = self.worklist.entries, self.worklist.marks
        self.setVisible(bool(entries))
        if entries is not self._listed:
            self._names.clear()
            self._names.addItems([self._title(index) for index in range(len(entries))])
        elif marks != self._marks:
            for index in (i for i, mark in enumerate(marks) if mark != self._marks[i]):
                self._names.setItemText(index, self._title(index))
        self._listed, self._marks = entries, list(marks)
        self._names.setCurrentIndex(self.worklist.index if self.worklist.showing_current else -1)

    def _title(self, index: int) -> str:
        entries, mark = self.worklist.entries, self.worklist.marks[index]
        return f"{index + 1}/{len(entries)} {entries[index].label}" + f" ({mark})" * bool(mark)
