"""Compare the current vessels with another result, as an agreement layer with its metrics."""

from collections.abc import Callable

import numpy as np
from qtpy.QtWidgets import QComboBox, QWidget

from napari_vesselcrf.case.analysis import segmented
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.metrics import Scores, score
from napari_vesselcrf.gui.overlays.masks import LabelOverlay
from napari_vesselcrf.gui.steps.open import IMAGES
from napari_vesselcrf.gui.steps.step import VESSELS, Bench
from napari_vesselcrf.gui.widgets import ask_to_open, row, sentence, stack
from napari_vesselcrf.io.images import read_mask
from napari_vesselcrf.model.file import SHIPPED_MODELS, load_models
from napari_vesselcrf.pipeline import Progress

AGREEMENT = "Agreement"
PREVIOUS, FILE = "the previous run", "a mask file"


class Comparison(QWidget):
    """With the other model, the previous run or a mask file."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session, self._canvas = bench.session, bench.canvas
        self._overlay = LabelOverlay(bench.canvas, AGREEMENT, ["#00e5ff", "#ff00ff", "white"], 0.8)
        self._other, self._scores = QComboBox(), sentence()
        self._other.addItems([*reversed(SHIPPED_MODELS), PREVIOUS, FILE])
        buttons = bench.button("Compare", self._compare), bench.button("Close", self._close)
        stack(self, row(self._other, *buttons), self._scores)
        self._session.changed.connect(self._close)  # the figures would be out of date

    def _compare(self) -> None:
        if (other := self._source(self._session.require(segmented=True))) is None:
            return

        def work(case: Case, progress: Progress) -> tuple[Array, Scores]:
            ours, theirs = case.vessels, other(case, progress) & case.fov
            return ours + theirs * np.uint8(2), score(ours, theirs, case.fov)

        self._session.compute(
            work, lambda _, outcome: self._show(*outcome), key="compare", label="Comparing"
        )

    def _source(self, current: Case) -> Callable[[Case, Progress], Mask] | None:
        choice = self._other.currentText()
        if choice == PREVIOUS:
            masks = (case.segmented for case in reversed(self._session.past))
            earlier = next((m for m in masks if m is not None and m is not current.segmented), None)
            if earlier is None:
                raise VesselError(
                    "There is no previous run: change a setting and press Segment first."
                )
            return lambda *_: earlier
        if choice == FILE:
            path = ask_to_open(self, "Choose a reference mask", IMAGES, current.photograph.path)
            return (
                (lambda case, _: read_mask(path, case.fov.shape, kind="vessels")) if path else None
            )
        return lambda case, progress: np.asarray(
            segmented(case, load_models(choice), "builtin", progress).segmented
        )

    def _show(self, labels: Array, scores: Scores) -> None:
        self._overlay.show(labels)
        self._canvas.set_shown(AGREEMENT)
        self._canvas.set_shown(VESSELS, False)
        figures = ", ".join(
            f"{name} {v:.3f}" for name, v in scores.by_column().items() if v is not None
        )
        self._scores.setText(
            f"White: both. Cyan: only this. Magenta: only the other, taken as the truth. {figures}"
        )

    def _close(self) -> None:
        self._scores.clear()
        if self._canvas.wants(AGREEMENT):
            self._canvas.set_shown(AGREEMENT, False)
            self._canvas.set_shown(VESSELS)
        self._overlay.show(None)
