"""How the photograph is shown: its colours, its brightness, and all of it."""

from collections.abc import Callable

from napari.layers import Image
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QComboBox, QLabel, QSlider, QWidget

from napari_vesselcrf.core.arrays import Rgb
from napari_vesselcrf.gui.canvas import BACKDROP
from napari_vesselcrf.gui.renderings import RENDERINGS
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.widgets import row, stack

NOTCHES = 5  # of the slider, for each halving of gamma


class ViewBar(QWidget):
    """Its settings carry over to the next photograph."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session, self._canvas = bench.session, bench.canvas
        self._views = QComboBox(toolTip="V goes to the next view")
        self._views.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # it would take letters as a search
        self._views.addItems(list(RENDERINGS))
        self._views.currentIndexChanged.connect(self.refresh)
        self._brightness = QSlider(Qt.Orientation.Horizontal, toolTip="Brightness")
        self._brightness.setRange(-NOTCHES, 2 * NOTCHES)
        self._brightness.setPageStep(1)
        self._brightness.valueChanged.connect(self._brighten)
        controls = row(
            self._views,
            QLabel("Brightness"),
            self._brightness,
            bench.button("Whole view", self._show_whole),
        )
        controls.layout().setStretch(2, 1)
        stack(self, controls)

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        """Its shortcuts, by napari's names for the keys."""
        views = self._views
        return {"V": lambda: views.setCurrentIndex((views.currentIndex() + 1) % views.count())}

    def refresh(self, *_: object) -> None:
        """Show the photograph as chosen."""
        if self._session.case is None:
            return
        self._session.jobs.cancel("view")
        if render := RENDERINGS[self._views.currentText()]:
            self._session.compute(
                lambda case, _: render(case.photograph.pixels, case.fov),
                lambda _, pixels: self._show(pixels),
                key="view",
            )
        else:
            self._canvas.put_away(BACKDROP)
        self._brighten()

    def _show(self, pixels: Rgb) -> None:
        layer = self._canvas.layer(BACKDROP, lambda: Image(pixels, name=BACKDROP))
        if layer.data is not pixels:
            layer.data = pixels
        self._brighten()

    def _brighten(self, *_: object) -> None:
        for layer in (self._canvas.image, self._canvas.get(BACKDROP)):
            if layer is not None:  # gamma lifts the shadows and does not burn out the disc
                layer.gamma = 0.5 ** (self._brightness.value() / NOTCHES)

    def _show_whole(self) -> None:
        self._session.require()
        self._canvas.fit()
