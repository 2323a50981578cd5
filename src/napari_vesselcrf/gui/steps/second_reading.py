"""The menu that starts a masked regrading, or the settling of disagreements."""

from pathlib import Path

from qtpy.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QMenu, QPushButton, QSpinBox

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.widgets import ask_for_folder, sentence
from napari_vesselcrf.gui.worklist import Worklist
from napari_vesselcrf.study.listing import list_disputes, list_regrading, results_of
from napari_vesselcrf.study.regrading import plan_regrading, unfinished_regrading

_LARGEST_SEED = 999_999_999


class SecondReadingButton(QPushButton):
    """With no folder open it asks for one, so that a masked grader never sees a first reading."""

    def __init__(self, bench: Bench, worklist: Worklist) -> None:
        super().__init__("Regrade")
        self.setToolTip("Read a folder again, masked, or settle where readings differ")
        self._session, self._worklist = bench.session, worklist
        menu = QMenu(self)
        menu.addAction("Regrade, masked…", bench.guarded(self._regrade))
        menu.addAction("Settle disagreements", bench.guarded(self._settle))
        whole = menu.addAction("Back to the whole folder", self._leave)
        menu.aboutToShow.connect(
            lambda: whole.setVisible(bool(worklist.listing.regrading or worklist.listing.disputes))
        )
        self.setMenu(menu)

    def _folder(self, title: str) -> Path | None:
        if not self._session.grader:
            raise VesselError("Type your name first, so that this reading is kept as yours.")
        if self._worklist.listing.entries:
            return self._worklist.listing.folder
        chosen = ask_for_folder(self, title)
        return results_of(chosen) if chosen else None

    def _regrade(self) -> None:
        if not (folder := self._folder("The folder to regrade")):
            return
        grader, take_up = self._session.grader, self._worklist.take_up

        def go_on(unfinished: Path | None) -> None:
            if unfinished:
                take_up(lambda: list_regrading(unfinished))
                return
            dialog = _ShareDialog(self)

            def start() -> None:
                share = (dialog.percent.value(), dialog.seed.value())
                take_up(lambda: list_regrading(plan_regrading(folder, grader, *share)))

            dialog.accepted.connect(start)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

        self._session.disk.submit(lambda _: unfinished_regrading(folder, grader), go_on)

    def _settle(self) -> None:
        if folder := self._folder("The folder whose readings differ"):
            self._worklist.take_up(lambda: list_disputes(folder))

    def _leave(self) -> None:
        folder = self._worklist.listing.folder
        self._worklist.open(folder, folder)


class _ShareDialog(QDialog):
    def __init__(self, parent: QPushButton) -> None:
        super().__init__(parent)
        self.setWindowTitle("Regrade, masked")
        self.setMinimumWidth(360)
        self.percent = QSpinBox(minimum=1, maximum=100, value=100, suffix="%")
        self.seed = QSpinBox(maximum=_LARGEST_SEED, value=1)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(
            sentence(
                "You start from the automatic result, and see no other reading. "
                "The same share and seed give every grader the same photographs."
            )
        )
        form.addRow("Share of the folder", self.percent)
        form.addRow("Random seed", self.seed)
        form.addRow(buttons)
