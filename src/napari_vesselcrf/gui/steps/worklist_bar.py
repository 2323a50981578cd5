"""The controls for stepping through a folder."""

import os
from pathlib import Path

from qtpy.QtWidgets import QComboBox, QVBoxLayout, QWidget

from napari_vesselcrf.batch.ledger import FILE_NAME
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.widgets import ask_for_folder, row
from napari_vesselcrf.gui.worklist import RESULTS_FOLDER, Worklist

MARKS = {"": "", "done": "  (done)", "flagged": "  (flagged)"}


class WorklistBar(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.worklist = worklist = Worklist(bench.session)
        self._listed: object = None
        self._names = QComboBox()
        self._names.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._names.activated.connect(worklist.go)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        controls = row(
            bench.button(
                "◀",
                lambda: worklist.go(worklist.index - 1),
                "Save, and go to the previous photograph",
            ),
            self._names,
            bench.button(
                "▶", lambda: worklist.go(worklist.index + 1), "Save, and go to the next photograph"
            ),
            bench.button(
                "Flag", lambda: worklist.mark("flagged"), "Flag for a second look, and go on"
            ),
            bench.button("Done", lambda: worklist.mark("done"), "Mark as done, and go on"),
        )
        controls.layout().setStretch(1, 1)
        layout.addWidget(controls)
        self.hide()
        worklist.changed.connect(self._refresh)
        bench.session.folder_chosen.connect(self._open)

    def _open(self, folder: Path) -> None:
        results: Path | None = folder if (folder / FILE_NAME).exists() else folder / RESULTS_FOLDER
        if results != folder and not os.access(folder, os.W_OK):
            results = ask_for_folder(self, "That folder is read-only. Where should the results go?")
        if results:
            self.worklist.open(folder, results)

    def _refresh(self) -> None:
        entries, index = self.worklist.entries, self.worklist.index
        self.setVisible(bool(entries))
        if entries is not self._listed:
            self._listed = entries
            self._names.clear()
            self._names.addItems([self._title(number) for number in range(len(entries))])
        if entries:
            self._names.setItemText(index, self._title(index))
            self._names.setCurrentIndex(index)

    def _title(self, index: int) -> str:
        entries = self.worklist.entries
        mark = MARKS[self.worklist.marks[index]]
        return f"{index + 1}/{len(entries)} {entries[index].source.name}{mark}"
